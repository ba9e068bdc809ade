// The org chart, and an agent's configuration and history.

import { expect, type Locator, type Page } from '@playwright/test';

import { button, goToSection, heading, section, submit } from './pages';

type Tab = 'Overview' | 'Instructions' | 'Runs' | 'Settings' | 'History';

export async function openAgent(page: Page, name: string): Promise<void> {
  await goToSection(page, 'Agents');
  await chartCard(page, name).click();
  await expect(heading(page)).toHaveText(name);
  await expect(page).toHaveURL(/\/agents\/[\da-f-]{36}$/);
}

export async function openTab(page: Page, name: Tab): Promise<void> {
  const link = page.getByRole('navigation', { name: 'Agent', exact: true }).getByRole('link', { name });
  await link.click();
  await expect(link).toHaveAttribute('aria-current', 'page');
}

/** The badge beside an agent's heading. */
export function agentStatus(page: Page): Locator {
  return page.locator('h1 + [data-agent-status]');
}

/** An agent's row on the org chart. With `manager`, only if it is drawn directly under that one. */
export function chartCard(page: Page, name: string, manager?: string): Locator {
  const chart = page.getByRole('list', { name: 'Org chart' });
  const rows = manager ? chart.locator(`div:has-text("${manager}") + ul > li > div`) : chart.locator('li > div');
  return rows.locator('> a:first-child').filter({ hasText: name });
}

/** On the overview. */
export function configuration(page: Page): Locator {
  return section(page, 'Configuration');
}

/** What the Test button shows. */
export function testPanel(page: Page): Locator {
  return section(page, 'Test');
}

export function instructionsEditor(page: Page): Locator {
  return page.getByRole('textbox', { name: 'Instructions' });
}

/** Saves these settings, and ends on the overview. */
export async function editConfiguration(page: Page, fields: Record<string, string>): Promise<void> {
  await openTab(page, 'Settings');
  await submit(page, 'Save', fields);
  await expect(button(page, 'Save')).toBeHidden();
  await openTab(page, 'Overview');
}

export function revisions(page: Page): Locator {
  return section(page, 'History').getByRole('listitem');
}

export function revision(page: Page, number: number): Locator {
  return page.getByRole('listitem', { name: `Revision ${number}`, exact: true });
}

/** What the history shows of the chosen revision, or of two. */
export function comparison(page: Page): Locator {
  return section(page, 'Comparison');
}

export async function openRevision(page: Page, number: number): Promise<void> {
  await openTab(page, 'History');
  await revision(page, number).getByRole('link').click();
  await expect(comparison(page).getByRole('heading')).toHaveText(`Revision ${number}`);
}

/** Expects a diff of exactly these fields, in any order. */
export async function expectChangedFields(scope: Locator, names: string[]): Promise<void> {
  const shown = async (): Promise<string[]> => (await scope.getByRole('term').allTextContents()).sort();
  await expect.poll(shown).toEqual([...names].sort());
}

/** Expects exactly these words to be marked, however they are split into elements. */
export async function expectChange(value: Locator, removed: string, added: string): Promise<void> {
  const words = async (tag: string): Promise<string> =>
    (await value.locator(tag).allTextContents()).join(' ').replace(/\s+/g, ' ').trim();
  await expect.poll(async () => [await words('del'), await words('ins')]).toEqual([removed, added]);
}
