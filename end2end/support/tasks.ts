// Making and finding tasks.

import { expect, type APIRequestContext, type Locator, type Page } from '@playwright/test';

import { button, choose, dialog, field, follow, fromMenu, goToSection, heading, section, submit } from './pages';

export interface Task {
  identifier: string;
  path: string;
}

function currentTask(page: Page): Task {
  const path = new URL(page.url()).pathname;
  return { identifier: path.replace('/issues/', ''), path };
}

async function saveTask(page: Page, title: string): Promise<Task> {
  await submit(dialog(page, 'New task'), 'Create task', { Title: title });
  await expect(heading(page)).toHaveText(title);
  await expect(page).toHaveURL(/\/issues\/[A-Z]+-\d+$/);
  return currentTask(page);
}

/** From the task list or a project. Ends on the new task. */
export async function createTask(page: Page, title: string, visibility: 'Open' | 'Private' = 'Open'): Promise<Task> {
  await button(page, 'New task').first().click();
  if (visibility === 'Private') await choose(dialog(page, 'New task'), 'Visibility', 'Private');
  return saveTask(page, title);
}

/** From the parent. Ends on the new task. */
export async function createSubtask(page: Page, title: string): Promise<Task> {
  await button(page, 'Add subtask').click();
  return saveTask(page, title);
}

export async function openTask(page: Page, title: string): Promise<Task> {
  await goToSection(page, 'Tasks');
  await follow(page, title);
  await expect(page).toHaveURL(/\/issues\/[A-Z]+-\d+$/);
  return currentTask(page);
}

/** The links to tasks in a list. */
export function taskRows(page: Page): Locator {
  return page.getByRole('main').locator('li > a[href^="/issues/"]');
}

/** A row of the list, or a card of the board. */
export function taskItem(scope: Page | Locator, title: string): Locator {
  // A subtask's row also names its parent, but not in its link.
  return scope.locator('.task > a').filter({ hasText: title }).locator('..');
}

export async function search(page: Page, text: string): Promise<void> {
  await field(page, 'Search').fill(text);
  await field(page, 'Search').press('Enter');
  await expect(page).toHaveURL((url) => url.searchParams.get('q') === text);
}

/** From a task. Ends on the new document. */
export async function createDocument(page: Page, key: string, title: string, text: string): Promise<void> {
  await fromMenu(page, 'Task actions', 'New document');
  await submit(page, 'Create document', { 'Document title': title, 'Short name': key, Text: text });
  await follow(page, title);
}

/** A task's blockers and mentions. */
export function relatedWork(page: Page): Locator {
  return section(page, 'Related work').getByRole('listitem');
}

/** The comments and notices of a thread, without its changes and runs. */
export function comments(page: Page): Locator {
  return section(page, 'Thread').locator('li:has(> .comment)');
}

/** The lines of a thread that tell of changes and runs. */
export function happenings(page: Page): Locator {
  return section(page, 'Thread').locator('.happening');
}

/** A task's rendered description. */
export function description(page: Page): Locator {
  return page.locator('.task-page > div').first().locator('.prose').first();
}

export function taskAction(page: Page, item: string): Promise<void> {
  return fromMenu(page, 'Task actions', item);
}

/** Opens the field `Description`. */
export async function editDescription(page: Page): Promise<void> {
  await taskAction(page, 'Edit description');
  await expect(field(page, 'Description')).toBeFocused();
}

/** From the page of a task that is not found. */
export async function breakGlass(admin: Page, reason: string): Promise<void> {
  await button(admin, 'Break-glass access').click();
  await submit(admin, 'Read the task', { Reason: reason });
}

/** A task's questions and confirmations. */
export function interactions(page: Page): Locator {
  return section(page, 'Questions').getByRole('listitem');
}

/** Has an agent put a question or a confirmation on a task. */
export async function ask(agent: APIRequestContext, task: Task, interaction: object): Promise<void> {
  await expect(await agent.post(`/api${task.path}/interactions`, { data: interaction })).toBeOK();
}
