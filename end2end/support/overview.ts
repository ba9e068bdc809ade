// Search, the dashboard and the activity feed.

import type { Locator, Page } from '@playwright/test';

import { section } from './pages';

export function results(page: Page): Locator {
  return page.getByRole('list', { name: 'Results' }).getByRole('listitem');
}

export function changes(page: Page): Locator {
  return page.getByRole('list', { name: 'Changes' }).getByRole('listitem');
}

/** The rows of one of the dashboard's lists, such as "Stalled". */
export function panelRows(page: Page, title: string): Locator {
  return section(page, title).getByRole('listitem');
}

/** The dashboard's count of the tasks with this status, which is a link to them. */
export function total(page: Page, status: string): Locator {
  return section(page, 'Tasks you can read').getByRole('link', { name: status }).getByText(/^\d+$/);
}

/** A saved view on the dashboard. */
export function statusCard(page: Page, name: string): Locator {
  return section(page, 'Saved views').getByRole('region', { name, exact: true });
}
