import type { Locator, Page } from '@playwright/test';

import { expectAccessible } from '../support/accessibility';
import { call, failNext, grant, holdBack, loseNextReply } from '../support/api';
import { attach, attachments } from '../support/files';
import { expect, test } from '../support/fixtures';
import { answer, button, field, fromMenu, goToSection, heading, question, reload, section, toast, visit } from '../support/pages';
import { comments, taskAction, taskItem } from '../support/tasks';

const CHANGELOG = 'Tidy the changelog';
const LAUNCH = 'Launch the new pricing page';
const TABLE = 'Build the plan comparison table';
const BROCHURE = 'Print a brochure';

function entries(page: Page): Locator {
  return page.getByRole('list', { name: 'Deleted' }).getByRole('listitem');
}

function undo(page: Page): Locator {
  return button(toast(page), 'Undo');
}

/** Loads a page, and waits until it hears of changes. */
async function watch(page: Page, path: string): Promise<void> {
  await visit(page, path);
  await expect(page.locator('[data-connected]')).toBeAttached();
}

test('a deleted task leaves and comes back for a second person, and a failed undo is tried again', async ({ signIn }) => {
  const maya = await signIn('maya');
  const victor = await signIn('victor');
  await call(maya, 'POST', '/issues/ACM-5/comments', { body: 'Start with March' });
  await visit(maya, '/issues/ACM-5');

  await test.step('a delete that fails changes nothing', async () => {
    await failNext(maya, 'delete_issue');
    await taskAction(maya, 'Delete task');
    await expect(toast(maya)).toContainText('Cannot reach the server');
    await expect(heading(maya)).toHaveText(CHANGELOG);
  });

  await field(maya, 'Comment').fill('Half a thought');
  await taskAction(maya, 'Delete task');
  await expect(heading(maya)).toHaveText('Tasks');
  await expect(toast(maya)).toContainText('Deleted ACM-5.');
  await undo(maya).hover();
  await expect(taskItem(victor, CHANGELOG)).toHaveCount(0);

  await failNext(maya, 'restore_from_bin');
  await undo(maya).click();
  await expect(toast(maya)).toContainText('Cannot reach the server');
  await expectAccessible(maya, 'a failed undo', 'light', 1280);

  const release = await holdBack(maya, 'restore_from_bin');
  await maya.keyboard.press('z');
  await expect(button(toast(maya), 'Try again')).toHaveAttribute('aria-busy', 'true');
  await maya.keyboard.press('z');
  release();
  await expect(toast(maya)).toContainText('Restored ACM-5 to Website.');
  await expect(taskItem(victor, CHANGELOG)).toBeVisible();
  await expect(taskItem(maya, CHANGELOG)).toBeVisible();

  await toast(maya).getByRole('link', { name: 'Open' }).click();
  await expect(comments(maya)).toHaveText([/Start with March/]);
  await expect(field(maya, 'Comment')).toHaveValue('Half a thought');
});

test('the offer to undo stays while it has the focus', async ({ signIn }) => {
  const maya = await signIn('maya');
  await maya.clock.install();
  await visit(maya, '/issues/ACM-5');
  await taskAction(maya, 'Delete task');
  await expect(heading(maya)).toHaveText('Tasks');
  await undo(maya).focus();
  await maya.clock.runFor(30_000);
  await expect(undo(maya)).toBeVisible();
  await undo(maya).blur();
  await maya.clock.runFor(30_000);
  await expect(toast(maya)).toBeEmpty();
});

test('a subtask leaves its parent and comes back, and so does a whole tree', async ({ signIn }) => {
  const adam = await signIn('adam');
  const olivia = await signIn('olivia');
  const subtask = section(olivia, 'Subtasks').getByRole('link', { name: TABLE });
  await watch(olivia, '/issues/ACM-1');
  await visit(adam, '/issues/ACM-2');
  await taskAction(adam, 'Delete task');
  await undo(adam).hover();
  await expect(subtask).toHaveCount(0);
  await undo(adam).click();
  await expect(toast(adam)).toContainText('Restored ACM-2 under its parent.');
  await expect(subtask).toBeVisible();

  await visit(adam, '/issues/ACM-1');
  await taskAction(adam, 'Delete task');
  await expect(question(adam)).toContainText('Delete ACM-1 and its subtasks?');
  await answer(adam, 'Delete with subtasks');
  await expect(heading(olivia)).toHaveText('Task not found');
  await expect(taskItem(adam, TABLE)).toHaveCount(0);
  await goToSection(adam, 'Bin');
  await expect(entries(adam)).toHaveText([/Launch.*ACM-1, with 2 subtasks · Deleted by Adam Admin.*30 days left/, /brochure/]);

  await test.step('its page offers it to someone else who may restore it', async () => {
    await button(olivia.getByRole('main'), 'Restore').click();
    await expect(toast(olivia)).toContainText('Restored ACM-1 and 2 subtasks to Website.');
    await expect(heading(olivia)).toHaveText(LAUNCH);
    await expect(subtask).toBeVisible();
    await expect(entries(adam)).toHaveText([/brochure/]);
  });
});

test('a private task is in the bin for its manager alone, and is purged for good', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  const task = await call(olivia, 'POST', '~/issues', { title: 'Sound out <b>Initech</b>', visibility: 'private' });
  await grant(olivia, task.id, 'Maya Member');
  await watch(olivia, '/ACM/bin');
  await watch(adam, '/ACM/bin');

  await call(olivia, 'DELETE', `/issues/${task.id}`);
  await call(olivia, 'DELETE', '/issues/ACM-5');
  await expect(entries(olivia)).toHaveText([/changelog/, /Sound out <b>Initech<\/b>\s*Private/, /brochure/]);
  await expect(entries(adam)).toHaveText([/changelog/, /brochure/]);
  await expectAccessible(olivia, 'the bin', 'dark', 390);
  await expectAccessible(olivia, 'the bin', 'light', 1280);

  await test.step('a reader who did not manage it is offered nothing', async () => {
    const maya = await signIn('maya');
    await goToSection(maya, 'Bin');
    await expect(entries(maya)).toHaveText([/changelog/, /brochure/]);
  });

  await test.step('a purge asks first, and one that fails leaves its row', async () => {
    await failNext(olivia, 'purge_from_bin');
    await button(olivia, `Purge ${BROCHURE}`).click();
    await expect(question(olivia)).toContainText('removed for good');
    await answer(olivia, 'Purge');
    await expect(toast(olivia)).toContainText('Cannot reach the server');
    await expect(entries(olivia)).toHaveCount(3);
  });

  await button(olivia, `Purge ${BROCHURE}`).click();
  await answer(olivia, 'Purge');
  await expect(entries(olivia)).toHaveCount(2);
  await expect(entries(adam)).toHaveText([/changelog/]);

  await button(olivia, 'Restore Sound out <b>Initech</b>').click();
  await expect(toast(olivia)).toContainText(`Restored ${task.identifier}`);
  await expect(entries(olivia)).toHaveText([/changelog/]);
  expect(await visit(adam, `/issues/${task.identifier}`)).toBe(404);
});

test('a task whose parent was hidden meanwhile comes back private, and says so', async ({ signIn }) => {
  const maya = await signIn('maya');
  const victor = await signIn('victor');
  const parent = await call(maya, 'POST', '~/issues', { title: 'Plan the party' });
  const child = await call(maya, 'POST', '~/issues', { title: 'Order the cake', parentId: parent.id });
  await call(maya, 'DELETE', `/issues/${child.id}`);
  await call(maya, 'PATCH', `/issues/${parent.id}`, { visibility: 'private' });
  await goToSection(maya, 'Bin');
  await button(maya, 'Restore Order the cake').click();
  await expect(toast(maya)).toContainText('It is now private');
  await reload(victor);
  await expect(taskItem(victor, CHANGELOG)).toBeVisible();
  await expect(taskItem(victor, 'Order the cake')).toHaveCount(0);
});

test('selected tasks are deleted together and undone together', async ({ signIn }) => {
  const maya = await signIn('maya');
  const victor = await signIn('victor');
  const bar = maya.getByRole('toolbar', { name: 'Selected tasks' });
  const child = await call(maya, 'POST', '/issues/ACM-5/children', { title: 'Sort by date' });
  const titles = [TABLE, CHANGELOG, 'Sort by date'];
  // Maya does not manage ACM-4.
  for (const identifier of [child.identifier, 'ACM-2', 'ACM-4', 'ACM-5']) await field(maya, `Select ${identifier}`).check();
  await button(bar, 'Delete').click();
  await expect(question(maya)).toContainText('Delete 4 tasks?');
  await answer(maya, 'Delete');
  await expect(toast(maya)).toContainText('Deleted 3 of 4 tasks. ACM-4:');
  await undo(maya).hover();
  await expect(bar).toContainText('1 selected');
  for (const title of titles) await expect(taskItem(victor, title)).toHaveCount(0);

  await loseNextReply(maya, 'restore_from_bin');
  await undo(maya).click();
  await button(toast(maya), 'Try again').click();
  await expect(toast(maya)).toContainText('Restored');
  for (const title of titles) await expect(taskItem(victor, title)).toBeVisible();
});

test('a document and a file are undone from the toast, and restored from the bin', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  const plan = '/issues/ACM-5/documents/plan';
  await call(maya, 'PUT', plan, { title: 'The plan', body: 'By date' });
  await watch(adam, plan);
  await visit(maya, plan);

  await fromMenu(maya, 'Document actions', 'Delete document');
  await expect(heading(maya)).toHaveText(CHANGELOG);
  await undo(maya).hover();
  await expect(heading(adam)).toHaveText('Document not found');
  await undo(maya).click();
  await expect(section(maya, 'Documents')).toContainText('The plan');
  await expect(heading(adam)).toHaveText('The plan');

  await attach(maya, 'figures.txt', 'text/plain', 'The figures');
  await watch(adam, '/ACM/bin');
  await button(maya, 'Delete figures.txt').click();
  await undo(maya).click();
  await expect(toast(maya)).toContainText('Restored the file to ACM-5.');
  await expect(attachments(maya)).toHaveCount(1);

  await button(maya, 'Delete figures.txt').click();
  await undo(maya).hover();
  await expect(entries(adam).first()).toContainText(`figures.txtFile of ACM-5 ${CHANGELOG}`);
  await button(adam, 'Restore figures.txt').click();
  await expect(attachments(maya)).toHaveCount(1);
  await undo(maya).click();
  await expect(toast(maya)).toContainText('It is no longer in the bin.');
});

test('deleting a private task asks first if that cancels an approval', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const task = await call(olivia, 'POST', '~/issues', { title: 'Hire a lawyer', visibility: 'private' });
  await call(olivia, 'POST', '~/approvals', { type: 'request_board_approval', payload: { title: 'Fees' }, issueIds: [task.id] });
  await visit(olivia, `/issues/${task.identifier}`);
  await taskAction(olivia, 'Delete task');
  await expect(question(olivia)).toContainText('Its undecided approvals are cancelled');
  await answer(olivia, 'Cancel');
  await reload(olivia);
  await expect(heading(olivia)).toHaveText('Hire a lawyer');
});
