// The new-task dialog must create what its author chose, once, whatever happens meanwhile.

import type { Locator, Page } from '@playwright/test';

import { call, holdBack, loseNextReply } from '../support/api';
import { expect, test } from '../support/fixtures';
import { button, choose, chosen, dialog, field, goToSection, heading, reload, submit, visit } from '../support/pages';

interface Task {
  description: string | null;
  status: string;
  priority: string;
  visibility: string;
  projectId: string | null;
  parentId: string | null;
  assigneeUserId: string | null;
}

async function openDialog(page: Page): Promise<Locator> {
  await page.keyboard.press('c');
  const form = dialog(page, 'New task');
  await expect(field(form, 'Title')).toBeFocused();
  return form;
}

function tasksWith(page: Page, word: string): Promise<Task[]> {
  return call<Task[]>(page, 'GET', `~/issues?q=${word}`);
}

test('the chips set the properties, and "Create more" keeps them for the next task', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const form = await openDialog(olivia);
  await choose(form, 'Status', 'In progress');
  await choose(form, 'Priority', 'High');
  await choose(form, 'Project', 'Website');
  await field(form, 'Create more').check();
  await submit(form, 'Create task', { Title: 'Order chairs', Description: 'Twelve of them' });
  await expect(form.getByRole('alert')).toContainText('assignee');

  await choose(form, 'Assignee', 'Maya Member');
  await button(form, 'Create task').click();
  await expect(form.getByRole('link', { name: /^Created ACM-/ })).toBeVisible();
  await expect(field(form, 'Title')).toBeFocused();
  await expect(field(form, 'Description')).toHaveValue('');

  await field(form, 'Create more').uncheck();
  await field(form, 'Title').fill('Order lamps');
  await olivia.keyboard.press('Control+Enter');
  await expect(heading(olivia)).toHaveText('Order lamps');
  const shared = { status: 'in_progress', priority: 'high', visibility: 'open', projectId: expect.any(String), assigneeUserId: expect.any(String) };
  expect(await tasksWith(olivia, 'chairs')).toMatchObject([{ ...shared, description: 'Twelve of them' }]);
  expect(await tasksWith(olivia, 'lamps')).toMatchObject([{ ...shared, description: null }]);

  await expect(chosen(await openDialog(olivia), 'Project')).toHaveText('No project');
});

test('a second press makes no duplicate, even after a lost reply and a reload', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const form = await openDialog(olivia);
  const release = await holdBack(olivia, 'create_issue');
  await submit(form, 'Create task', { Title: 'Order chairs' });
  await button(form, 'Create task').click();
  await field(form, 'Title').press('Enter');
  release();
  await expect(heading(olivia)).toHaveText('Order chairs');
  expect(await tasksWith(olivia, 'chairs')).toHaveLength(1);

  await openDialog(olivia);
  await loseNextReply(olivia, 'create_issue');
  await submit(form, 'Create task', { Title: 'Order lamps' });
  await expect(form.getByRole('alert')).toBeVisible();
  await reload(olivia);
  await openDialog(olivia);
  await button(form, 'Create task').click();
  await expect(heading(olivia)).toHaveText('Order lamps');
  expect(await tasksWith(olivia, 'lamps')).toHaveLength(1);
});

test('a draft outlives the dialog, the page and its parent, and stays private', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const parent = await call(olivia, 'POST', '~/issues', { title: 'Reorganise the team', visibility: 'private' });
  await visit(olivia, `/issues/${parent.identifier}`);
  await button(olivia, 'Add subtask').click();
  const form = dialog(olivia, 'New task');
  await expect(form).toContainText('Its parent is private, so it is private too.');
  await field(form, 'Title').fill('Let Victor go');
  await field(form, 'Description').fill('Before the summer');
  await button(form, 'Close').click();

  await goToSection(olivia, 'Inbox');
  await openDialog(olivia);
  await expect(field(form, 'Description')).toHaveValue('Before the summer');
  await expect(form.getByRole('group', { name: 'Parent' })).toContainText('Reorganise the team');

  await call(olivia, 'DELETE', `/issues/${parent.id}`);
  await expect(form.getByRole('alert')).toContainText('The parent was deleted');
  await expect(form).not.toContainText('Reorganise');
  await button(form, 'Create task').click();
  await button(form, 'Remove the parent').click();
  await expect(chosen(form, 'Visibility')).toHaveText('Private');
  await button(form, 'Create task').click();
  await expect(heading(olivia)).toHaveText('Let Victor go');
  expect(await tasksWith(olivia, 'summer')).toMatchObject([{ visibility: 'private', parentId: null }]);

  await test.step('until it is discarded', async () => {
    await field(await openDialog(olivia), 'Title').fill('Second thoughts');
    await button(form, 'Discard').click();
    await reload(olivia);
    await expect(field(await openDialog(olivia), 'Title')).toHaveValue('');
  });
});

test('a new task goes to the chosen project and stays private, though colleagues change the projects', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  const form = await openDialog(olivia);
  await choose(form, 'Project', 'People');
  await expect(chosen(form, 'Visibility')).toHaveText('Private');
  await call(adam, 'POST', '~/projects', { name: 'Advertising' });
  const people = await call(adam, 'PATCH', '/projects/people', { name: 'Staff', visibility: 'open' });
  await expect(chosen(form, 'Project')).toHaveText('Staff');

  await submit(form, 'Create task', { Title: 'Let Victor go' });
  await expect(heading(olivia)).toHaveText('Let Victor go');
  expect(await tasksWith(olivia, 'Victor')).toMatchObject([{ visibility: 'private', projectId: people.id }]);
});

test('a task whose project is deleted or archived is not sent until its author chooses again', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const project = await call(olivia, 'POST', '~/projects', { name: 'Layoffs', visibility: 'private' });
  await visit(olivia, `/projects/${project.id}`);
  await button(olivia, 'New task').click();
  const form = dialog(olivia, 'New task');
  await field(form, 'Title').fill('Let Victor go');
  await call(olivia, 'DELETE', `/projects/${project.id}`);
  await expect(form.getByRole('alert')).toContainText('The project was deleted');
  await expect(form).not.toContainText('Layoffs');
  await button(form, 'Create task').click();

  await choose(form, 'Project', 'People');
  await call(olivia, 'PATCH', '/projects/people', { archivedAt: new Date().toISOString() });
  await expect(form.getByRole('alert')).toContainText('The project was archived');
  await button(form, 'Create task').click();

  await choose(form, 'Project', 'Website');
  await button(form, 'Create task').click();
  await expect(heading(olivia)).toHaveText('Let Victor go');
  const website = await call(olivia, 'GET', '/projects/website');
  expect(await tasksWith(olivia, 'Victor')).toMatchObject([{ visibility: 'private', projectId: website.id }]);
});
