// Making and finding tasks.

import { expect, type APIRequestContext, type Locator, type Page } from '@playwright/test';

import { field, follow, goToSection, heading, section, submit, unfold } from './pages';

export interface Task {
  identifier: string;
  path: string;
}

function currentTask(page: Page): Task {
  const path = new URL(page.url()).pathname;
  return { identifier: path.replace('/issues/', ''), path };
}

async function saveTask(page: Page, title: string): Promise<Task> {
  await submit(page, 'Create task', { Title: title });
  await expect(heading(page)).toHaveText(title);
  await expect(page).toHaveURL(/\/issues\/[A-Z]+-\d+$/);
  return currentTask(page);
}

/** From the task list or a project. Ends on the new task. */
export async function createTask(page: Page, title: string, visibility: 'Open' | 'Private' = 'Open'): Promise<Task> {
  await page.getByRole('link', { name: 'New task' }).click();
  await page.getByRole('radio', { name: new RegExp(`^${visibility}`) }).check();
  return saveTask(page, title);
}

/** From the parent. Ends on the new task. */
export async function createSubtask(page: Page, title: string): Promise<Task> {
  await page.getByRole('link', { name: 'Add subtask' }).click();
  await expect(heading(page)).toHaveText('New subtask');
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
  return scope.locator('.task').filter({ hasText: title });
}

export async function search(page: Page, text: string): Promise<void> {
  await field(page, 'Search').fill(text);
  await field(page, 'Search').press('Enter');
  await expect(page).toHaveURL((url) => url.searchParams.get('q') === text);
}

/** From a task. Ends on the new document. */
export async function createDocument(page: Page, key: string, title: string, text: string): Promise<void> {
  await unfold(page, 'New document');
  await submit(page, 'Create document', { 'Document title': title, Key: key, Text: text });
  await follow(page, title);
}

/** A task's blockers and mentions. */
export function relatedWork(page: Page): Locator {
  return section(page, 'Related work').getByRole('listitem');
}

export function comments(page: Page): Locator {
  return section(page, 'Thread').getByRole('listitem');
}

/** A task's questions and confirmations. */
export function interactions(page: Page): Locator {
  return section(page, 'Questions').getByRole('listitem');
}

/** Has an agent put a question or a confirmation on a task. */
export async function ask(agent: APIRequestContext, task: Task, interaction: object): Promise<void> {
  await expect(await agent.post(`/api${task.path}/interactions`, { data: interaction })).toBeOK();
}
