// Runs in lists, and a run's page.

import { expect, type Locator, type Page } from '@playwright/test';

import { button, heading, section } from './pages';

/** The rows of a list of runs, or the runs in a task's thread. */
export function runs(page: Page): Locator {
  return page.getByRole('main').locator('li:has([data-run-status]):not(:has(li))');
}

/** The badge on a run's page. */
export function runStatus(page: Page): Locator {
  return page.locator('.top-bar [data-run-status]');
}

export function log(page: Page): Locator {
  return page.getByRole('log', { name: 'Output' });
}

/** The entries of an engine's timeline. */
export function steps(page: Page): Locator {
  return section(page, 'Timeline').locator('.steps > li');
}

/** From a task or an agent. Ends on the new run. */
export async function runNow(page: Page, agent: string): Promise<void> {
  await button(page, 'Run now').click();
  await expect(heading(page)).toHaveText(`Run of ${agent}`);
  await expect(page).toHaveURL(/\/runs\/[\da-f-]{36}$/);
}
