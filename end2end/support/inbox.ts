// The inbox's two panes, and its count in the sidebar.

import { expect, type Locator, type Page } from '@playwright/test';

import { section } from './pages';

/** The rows of the notifications that contain `text`. */
export function notifications(page: Page, text = ''): Locator {
  return page.getByRole('list', { name: 'Notifications' }).getByRole('link').filter({ hasText: text });
}

/** The rows of what waits for a decision. */
export function waiting(page: Page, text = ''): Locator {
  return page.getByRole('list', { name: 'Waiting for you' }).getByRole('link').filter({ hasText: text });
}

export function chosenRow(page: Page): Locator {
  return section(page, 'Items').locator('li > [aria-current]');
}

export function unreadMarks(rows: Locator): Locator {
  return rows.getByRole('img', { name: 'Unread' });
}

/** The top of the right pane, with the item's buttons. */
export function chosenItem(page: Page): Locator {
  return section(page, 'Chosen item');
}

/** The chosen item's task. */
export function preview(page: Page): Locator {
  return section(page, 'Task');
}

export function badge(page: Page): Locator {
  return page.getByRole('banner').getByRole('link', { name: 'Inbox' }).locator('.count');
}

export async function showTab(page: Page, name: string): Promise<void> {
  const tab = page.getByRole('navigation', { name: 'Inbox' }).getByRole('link', { name });
  await tab.click();
  await expect(tab).toHaveAttribute('aria-current', 'page');
}

/** Chooses what waits, and goes on to the page where it is settled. */
export async function openWaiting(page: Page, text: string): Promise<void> {
  await waiting(page, text).click();
  await chosenItem(page).getByRole('link', { name: 'Open', exact: true }).click();
}
