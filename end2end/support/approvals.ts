// Approvals, and their links to tasks.

import { expect, type Locator, type Page } from '@playwright/test';

import { follow, goToSection, heading, section, submit, unfold } from './pages';

export async function openApproval(page: Page, title: string): Promise<void> {
  await goToSection(page, 'Approvals');
  await follow(page, title);
}

/** From a task or the inbox. Ends on the new approval, and returns its path. */
export async function requestApproval(page: Page, title: string): Promise<string> {
  await unfold(page, 'Request approval');
  await submit(page, 'Send request', { Request: title });
  await expect(heading(page)).toHaveText(title);
  await expect(page).toHaveURL(/\/approvals\/[\da-f-]{36}$/);
  return new URL(page.url()).pathname;
}

/** The links to approvals in the inbox. */
export function inboxRows(page: Page): Locator {
  return page.getByRole('main').locator('li > a[href^="/approvals/"]');
}

export function payload(page: Page): Locator {
  return section(page, 'What is asked');
}

export function decision(page: Page): Locator {
  return section(page, 'Decision');
}

/** On an approval's page. */
export function linkedTasks(page: Page): Locator {
  return section(page, 'Linked tasks').getByRole('listitem');
}

/** On a task's page. */
export function linkedApprovals(page: Page): Locator {
  return section(page, 'Approvals').getByRole('listitem');
}
