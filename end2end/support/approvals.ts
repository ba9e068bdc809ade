// Approvals, and their links to tasks.

import { expect, type Locator, type Page } from '@playwright/test';

import { answer, button, dialog, field, follow, goToSection, heading, section, submit } from './pages';

export async function openApproval(page: Page, title: string): Promise<void> {
  await goToSection(page, 'Approvals');
  await follow(page, title);
}

/** From a task or the list of approvals. Ends on the new approval, and returns its path. */
export async function requestApproval(page: Page, title: string): Promise<string> {
  await button(page, 'Request approval').click();
  await submit(dialog(page, 'Request approval'), 'Send request', { Request: title });
  await expect(heading(page)).toHaveText(title);
  await expect(page).toHaveURL(/\/approvals\/[\da-f-]{36}$/);
  return new URL(page.url()).pathname;
}

/** The links to approvals in their list. */
export function inboxRows(page: Page): Locator {
  return page.getByRole('main').locator('li > a[href^="/approvals/"]');
}

/** The badge under an approval's heading. */
export function approvalStatus(page: Page): Locator {
  return page.getByRole('main').locator('h1 + div > .badge[data-approval]');
}

export function payload(page: Page): Locator {
  return section(page, 'What is asked');
}

export function decision(page: Page): Locator {
  return section(page, 'Decision');
}

const OUTCOMES = { Approve: 'Approved', Reject: 'Rejected', 'Request revision': 'Revision requested' };

/** Answers the open approval, and waits until that shows. */
export async function decide(page: Page, verb: keyof typeof OUTCOMES, note?: string): Promise<void> {
  if (note !== undefined) await field(decision(page), 'Note').fill(note);
  await button(decision(page), verb).click();
  if (verb === 'Reject') await answer(page, 'Reject');
  await expect(approvalStatus(page)).toHaveText(OUTCOMES[verb]);
}

/** Resubmits the open approval with these fields changed. */
export async function revise(page: Page, fields: Record<string, string>): Promise<void> {
  await button(page, 'Revise').click();
  await submit(dialog(page, 'Revise the request'), 'Resubmit', fields);
  await expect(approvalStatus(page)).toHaveText('Pending');
}

/** On an approval's page. */
export function linkedTasks(page: Page): Locator {
  return section(page, 'Linked tasks').getByRole('listitem');
}

/** On a task's page. */
export function linkedApprovals(page: Page): Locator {
  return section(page, 'Approvals').getByRole('listitem');
}
