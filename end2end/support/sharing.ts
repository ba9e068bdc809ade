// The sharing panel of a task or a project.

import { expect, type Locator, type Page } from '@playwright/test';

import { answer, button, choose, section } from './pages';

export function panel(page: Page): Locator {
  return section(page, 'Sharing');
}

export function readers(page: Page): Locator {
  return panel(page).getByRole('list', { name: 'Readers' }).locator('> li');
}

export function reader(page: Page, name: string): Locator {
  return panel(page).getByRole('listitem', { name, exact: true });
}

export function reasons(page: Page, name: string): Locator {
  return reader(page, name).getByRole('listitem');
}

/** Submits the form, and leaves the preview open. */
export async function offerTo(page: Page, option: string): Promise<void> {
  await choose(panel(page), 'Add a person or agent', option);
  await button(panel(page), 'Share').click();
}

export async function shareWith(page: Page, name: string): Promise<void> {
  await offerTo(page, name);
  await answer(page, 'Share');
  await expect(reasons(page, name).getByRole('button')).not.toHaveCount(0);
}

export function revokeButton(page: Page, name: string): Locator {
  return button(panel(page), `Revoke from ${name}: Shared`);
}

export async function revoke(page: Page, name: string): Promise<void> {
  await revokeButton(page, name).click();
  await answer(page, 'Revoke');
  await expect(revokeButton(page, name)).toHaveCount(0);
}

export async function changeVisibility(page: Page, verb: 'Make private' | 'Publish'): Promise<void> {
  await button(panel(page), verb).click();
  await answer(page, verb);
  await expect(panel(page).getByRole('heading')).toHaveText(verb === 'Publish' ? 'Open' : 'Private');
}

/** The people and agents that the open preview names on one side. */
export function previewed(page: Page, side: 'Gains access' | 'Loses access'): Locator {
  return page.getByRole('dialog').getByRole('list', { name: side }).getByRole('listitem');
}

/** The checkbox with which the open preview offers a further step. */
export function extraStep(page: Page, label: string): Locator {
  return page.getByRole('dialog').getByRole('checkbox', { name: label });
}
