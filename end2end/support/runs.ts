// Runs in lists, and a run's page.

import { expect, type Locator, type Page } from '@playwright/test';

import { button, heading, section } from './pages';

/** On a task's page or an agent's. */
export function runs(page: Page): Locator {
  return section(page, 'Runs').getByRole('listitem');
}

export function log(page: Page): Locator {
  return page.getByRole('log');
}

/** From a task or an agent. Ends on the new run. */
export async function runNow(page: Page, agent: string): Promise<void> {
  await button(page, 'Run now').click();
  await expect(heading(page)).toHaveText(`Run of ${agent}`);
  await expect(page).toHaveURL(/\/runs\/[\da-f-]{36}$/);
}
