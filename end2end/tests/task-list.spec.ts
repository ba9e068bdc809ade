import type { Locator } from '@playwright/test';

import { call, failNext, holdBack, recordCalls } from '../support/api';
import { expect, test } from '../support/fixtures';
import { filterBy, groupHeading, showAs } from '../support/list';
import { answer, button, choose, chosen, dialog, field, find, heading, reload, section, toast, visit } from '../support/pages';
import { previewed } from '../support/sharing';
import { search, taskItem, taskRows } from '../support/tasks';

test('the list starts with unfinished work in groups, and its filters live in the URL', async ({ signIn }) => {
  const victor = await signIn('victor');
  const rows = taskRows(victor);
  await expect(victor.getByRole('main').getByRole('heading', { level: 2 })).toHaveText([
    /In progress\s*1/,
    /In review\s*1/,
    /To do\s*1/,
    /Backlog\s*1/,
  ]);
  await expect(button(victor, 'Priority of ACM-5: Low')).toBeDisabled();
  await expect(button(victor, 'New task')).toHaveCount(0);

  await filterBy(victor, 'Assignee', 'Forge', 'Nobody');
  await expect(rows).toHaveText([/comparison table/, /TLS certificates/, /changelog/]);
  await filterBy(victor, 'Status', 'Done');
  await expect(rows).toHaveText([/Redirect the old pricing URLs/]);
  await expect(victor).toHaveURL(/assignee=agent.*none&status=done/);

  await victor.goBack();
  await expect(rows).toHaveCount(3);
  await expect(chosen(victor, 'Status')).toHaveText('Unfinished');
  await choose(victor, 'Order', 'Oldest first');
  await search(victor, 'comparison table');
  await reload(victor);
  await expect(rows).toHaveText([/Build the plan comparison table/]);
  await expect(chosen(victor, 'Assignee')).toHaveText('Forge, Nobody');
  await expect(chosen(victor, 'Order')).toHaveText('Oldest first');
  await expect(field(victor, 'Search')).toHaveValue('comparison table');

  await button(victor, 'Clear filters').click();
  await expect(rows).toHaveCount(4);
  await expect(field(victor, 'Search')).toHaveValue('');

  expect(await visit(victor, '/ACM/issues?priority=soon')).toBe(400);
  await expect(heading(victor)).toHaveText('Priority: must be one of critical, high, medium, low');
});

test('a second filter that is set while the first loads keeps both', async ({ signIn }) => {
  const maya = await signIn('maya');
  const release = await holdBack(maya, 'get_task_list');
  await filterBy(maya, 'Priority', 'High', 'Low');
  await filterBy(maya, 'Assignee', 'Maya Member');
  await expect(chosen(maya, 'Priority')).toHaveText('High, Low');
  release();
  await expect(taskRows(maya)).toHaveText([/Launch the new pricing page/]);
  await expect(maya).toHaveURL(/priority=high%2Clow&assignee=me/);
  await expect(heading(maya)).toHaveText('My tasks');

  await maya.keyboard.press('c');
  await expect(chosen(dialog(maya, 'New task'), 'Assignee')).toHaveText('Maya Member');
});

test('a row shows its parent, its progress and what it waits for, as far as you can read them', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const victor = await signIn('victor');
  await call(olivia, 'POST', '~/issues', { title: 'Price the merger', parentId: 'ACM-1', visibility: 'private' });
  await call(olivia, 'PATCH', '/issues/ACM-4', { blockedByIssueIds: ['ACM-5', 'ACM-7'] });
  await expect(taskItem(olivia, 'Launch the new').getByRole('link', { name: '1 of 3 subtasks finished' })).toBeVisible();

  const waiting = taskItem(victor, 'TLS certificates');
  await expect(waiting).toContainText('Waits for ACM-5 and more');
  await expect(taskItem(victor, 'Launch the new').getByRole('link', { name: '1 of 2 subtasks finished' })).toBeVisible();
  await expect(taskItem(victor, 'comparison table')).toContainText('Subtask of ACM-1: Launch the new pricing page');

  await call(olivia, 'PATCH', '/issues/ACM-5', { status: 'done' });
  await expect(waiting.getByTitle('ACM-7, which is not shared with you', { exact: true })).toHaveText('Waits for ACM-7');

  await victor.getByRole('link', { name: '1 of 2 subtasks finished' }).click();
  await expect(taskRows(victor)).toHaveCount(2);
  await expect(victor).toHaveURL(/parent=ACM-1/);
});

test('the tree nests subtasks under their parents, and folds them away', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await showAs(olivia, 'Tree');
  await expect(button(olivia, 'Subtasks of ACM-6')).toBeVisible();
  const branch = taskRows(olivia).filter({ hasText: /Globex|offer price|diligence|licences/ });
  await expect(branch).toHaveText([/Acquire Globex/, /Settle the offer price/, /Technical due diligence/, /open-source licences/]);
  const [top, child, , grandchild] = await branch.evaluateAll((links) => links.map((link) => link.getBoundingClientRect().left));
  expect([top < child, child < grandchild]).toEqual([true, true]);

  await call(olivia, 'POST', '~/issues', { title: 'List the copyleft licences', parentId: 'ACM-9' });
  await expect(branch).toHaveCount(5);
  await button(olivia, 'Subtasks of ACM-6').click();
  await expect(branch).toHaveText([/Acquire Globex/]);
});

test('an edit in a row shows before it is saved, and is taken back visibly if that fails', async ({ signIn }) => {
  const maya = await signIn('maya');
  const calls = await recordCalls(maya);
  const release = await holdBack(maya, 'update_issue');
  await button(maya, 'Status of ACM-5: Backlog').click();
  await find(maya, 'review', 'In review');
  await expect(taskItem(section(maya, 'In review'), 'changelog')).toBeVisible();
  await expect(groupHeading(maya, 'In review')).toHaveText(/2$/);
  await button(maya, 'Assignee of ACM-4: Nobody').click();
  await find(maya, 'adam', 'Adam Admin');
  await expect(button(maya, 'Assignee of ACM-4: Adam Admin')).toBeVisible();
  await expect.poll(() => calls).toEqual(['update_issue', 'update_issue']);
  release();
  await expect.poll(() => calls).toContain('check_tasks');

  await failNext(maya, 'update_issue');
  await button(maya, 'Status of ACM-4: To do').click();
  await find(maya, 'done', 'Done');
  await expect(taskItem(section(maya, 'To do'), 'TLS certificates')).toHaveClass(/refused/);
  await expect(toast(maya)).toContainText('Cannot reach the server');
});

test('several rows are changed at once, and a change of access asks first', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const bar = olivia.getByRole('toolbar');
  for (const task of ['ACM-4', 'ACM-7']) await field(olivia, `Select ${task}`).check();
  await button(bar, 'Status').click();
  await find(olivia, 'In progress');
  await expect(toast(olivia)).toHaveText('Changed 0 of 2 tasks, but not ACM-4, ACM-7. ACM-4: A task in progress needs an assignee');

  const assigned = olivia.getByRole('button', { name: /Assignee of ACM-[47]: Adam Admin/ });
  await button(bar, 'Assignee').click();
  await find(olivia, 'adam', 'Adam Admin');
  await expect(previewed(olivia, 'Gains access')).toHaveText([/Adam Admin.*1 task/]);
  await expect(assigned).toHaveCount(0);
  await answer(olivia, 'Change');
  await expect(assigned).toHaveCount(2);
  await expect(toast(olivia)).toHaveText('Changed 2 tasks');
  await button(bar, 'Clear selection').click();
  await expect(bar).toHaveCount(0);

  await field(olivia, 'Select ACM-5').check();
  await button(bar, 'Project').click();
  await find(olivia, 'Relocation');
  await expect(previewed(olivia, 'Loses access')).not.toHaveCount(0);
  await answer(olivia, 'Cancel');
  await expect(taskItem(olivia, 'changelog')).toContainText('Website');
});

test('the keys move, select and edit, and the focus follows its task', async ({ signIn }) => {
  const maya = await signIn('maya');
  const link = (title: string): Locator => taskRows(maya).filter({ hasText: title });
  await visit(maya, '/ACM/issues?visibility=open');
  await maya.mouse.move(0, 0);
  for (const key of ['j', 'j', 'j', 'j', 'k']) await maya.keyboard.press(key);
  await expect(link('TLS certificates')).toBeFocused();
  await maya.keyboard.press('s');
  await find(maya, 'back', 'Backlog');
  await expect(taskItem(section(maya, 'Backlog'), 'TLS certificates')).toBeVisible();
  await expect(link('TLS certificates')).toBeFocused();

  for (const key of ['x', 'j', 'x']) await maya.keyboard.press(key);
  await expect(maya.getByRole('toolbar')).toContainText('2 selected');
  for (const [status, rows] of [['Done', 2], ['To do', 4]] as const) {
    await maya.keyboard.press('s');
    await find(maya, status);
    await expect(taskRows(maya)).toHaveCount(rows);
  }
  await maya.keyboard.press('Escape');
  await expect(maya.getByRole('toolbar')).toHaveCount(0);

  await link('changelog').press('p');
  await find(maya, 'crit', 'Critical');
  await expect(section(maya, 'To do').getByRole('link')).toHaveText([/changelog/, /TLS certificates/]);
  await expect(link('changelog')).toBeFocused();
  await maya.keyboard.press('a');
  await find(maya, 'maya', 'Maya Member');
  await expect(button(maya, 'Assignee of ACM-5: Maya Member')).toBeVisible();
});

test('a card is dragged to another column, or moved by the keyboard', async ({ signIn }) => {
  const maya = await signIn('maya');
  await showAs(maya, 'Board');
  await expect(maya.getByRole('group', { name: 'Board' })).toBeVisible();
  await taskItem(section(maya, 'Backlog'), 'changelog').dragTo(section(maya, 'To do'));
  await taskItem(section(maya, 'To do'), 'changelog').getByRole('link').press('s');
  await find(maya, 'blo', 'Blocked');
  await section(maya, 'Cancelled').scrollIntoViewIfNeeded();
  await taskItem(section(maya, 'Blocked'), 'changelog').dragTo(section(maya, 'Cancelled'));
  await expect(taskItem(maya, 'changelog')).toHaveCount(0);

  await maya.getByRole('button', { name: /^Cancelled\s*1$/ }).click();
  await expect(taskItem(section(maya, 'Cancelled'), 'changelog')).toBeVisible();
  await reload(maya);
  await expect(taskItem(section(maya, 'Cancelled'), 'changelog')).toBeVisible();
});

test('on a phone, a long title wraps and nothing overflows', async ({ signIn }) => {
  const maya = await signIn('maya');
  const title = 'Write down every step that the night shift takes before it hands over to the morning';
  await call(maya, 'POST', '~/issues', { title, parentId: 'ACM-1' });
  await maya.setViewportSize({ width: 390, height: 800 });
  const link = taskRows(maya).filter({ hasText: title });
  await expect(link).toBeVisible();
  expect((await link.boundingBox())?.height).toBeGreaterThan(40);
  expect(await maya.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
});
