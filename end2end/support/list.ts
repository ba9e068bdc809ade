// The task list's filters and groups.

import type { Locator, Page } from '@playwright/test';

import { button, section, take } from './pages';

/** Adds a filter, and presses each of these values in its picker. */
export async function filterBy(page: Page, filter: string, ...values: string[]): Promise<void> {
  await button(page, 'Filter').click();
  await take(page, filter);
  for (const value of values) await take(page, value);
  await page.keyboard.press('Escape');
}

/** The heading of a status's group or column, which ends in its count. */
export function groupHeading(page: Page, status: string): Locator {
  return section(page, status).getByRole('heading');
}

export async function showAs(page: Page, layout: 'List' | 'Tree' | 'Board'): Promise<void> {
  await page.getByRole('navigation', { name: 'Layout' }).getByRole('link', { name: layout }).click();
}
