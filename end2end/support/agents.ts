// The org chart, and an agent's configuration and history.

import { expect, type Locator, type Page } from '@playwright/test';

import { follow, goToSection, section, submit, unfold } from './pages';

export async function openAgent(page: Page, name: string): Promise<void> {
  await goToSection(page, 'Agents');
  await follow(page, name);
  await expect(page).toHaveURL(/\/agents\/[\da-f-]{36}$/);
}

/** An agent's card on the org chart. With `manager`, only if it is drawn directly under that one. */
export function chartCard(page: Page, name: string, manager?: string): Locator {
  const chart = page.getByRole('list', { name: 'Org chart' });
  const cards = manager ? chart.locator(`a:has-text("${manager}") + ul > li > a`) : chart.getByRole('link');
  return cards.filter({ hasText: name });
}

export function configuration(page: Page): Locator {
  return section(page, 'Configuration');
}

export async function editConfiguration(page: Page, fields: Record<string, string>): Promise<void> {
  await unfold(page, 'Edit configuration');
  await submit(configuration(page), 'Save', fields);
}

export function revisions(page: Page): Locator {
  return section(page, 'History').getByRole('listitem');
}

export function revision(page: Page, number: number): Locator {
  return page.getByRole('listitem', { name: `Revision ${number}`, exact: true });
}

export async function openRevision(page: Page, number: number): Promise<void> {
  const link = revision(page, number).getByRole('link');
  await link.click();
  await expect(link).toHaveAttribute('aria-expanded', 'true');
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
