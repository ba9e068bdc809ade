// Search, the dashboard and the activity feed.

import type { Locator, Page } from '@playwright/test';

import { row, section } from './pages';

export function results(page: Page): Locator {
  return page.getByRole('list', { name: 'Results' }).getByRole('listitem');
}

export function changes(page: Page): Locator {
  return page.getByRole('list', { name: 'Changes' }).getByRole('listitem');
}

export function total(page: Page, label: string): Locator {
  return row(section(page, 'Totals'), label).getByText(/^\d+$/);
}

export function statusCard(page: Page, name: string): Locator {
  return section(page, 'Status cards').getByRole('listitem', { name, exact: true });
}
