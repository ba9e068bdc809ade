// Labels, due dates and goals, wherever tasks are shown or edited.

import type { Page } from '@playwright/test';

import { expectAccessible } from '../support/accessibility';
import { call, failNext, holdBack } from '../support/api';
import { expect, test } from '../support/fixtures';
import { filterBy, showAs } from '../support/list';
import { button, choose, chosen, dialog, field, find, heading, options, reload, take, toast, visit } from '../support/pages';
import { happenings, taskItem, taskRows } from '../support/tasks';
import { createGoal, createLabel, dayFromToday, dueTag, labelTags, tracked } from '../support/tracking';

/** Returns a list that gains the batch of each edit that the page sends from now on. */
function recordBatches(page: Page): (string | undefined)[] {
  const batches: (string | undefined)[] = [];
  page.on('request', (request) => {
    if (request.url().includes('/rpc/update_issue')) batches.push(/"batchId":"([^"]+)"/.exec(request.postData() ?? '')?.[1]);
  });
  return batches;
}

test("a task's page sets all three by keyboard, and a colleague sees them and their history", async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  await createLabel(maya, 'Hardware');
  const goalId = await createGoal(maya, 'Move office');
  const task = await call(maya, 'POST', '~/issues', { title: 'Order chairs' });
  await visit(maya, `/issues/${task.identifier}`);
  await visit(adam, `/issues/${task.identifier}`);

  await maya.keyboard.press('l');
  await expect(maya.getByRole('dialog')).toContainText('Everyone in the company sees the names of labels');
  await find(maya, ' hardWARE ', 'Hardware');
  await expect(options(maya)).toHaveCount(1);
  await find(maya, 'Büro', 'Create label “Büro”');
  await expect(options(maya)).toHaveText(['Büro']);
  await expect(options(maya)).toHaveAttribute('aria-checked', 'true');
  await expectAccessible(maya, 'the picker of labels', 'light', 1280);
  await maya.keyboard.press('Escape');
  await maya.keyboard.press('d');
  await find(maya, 'tom', 'Tomorrow');
  await maya.keyboard.press('Shift+G');
  await find(maya, 'office', 'Move office');

  await expect(chosen(adam, 'Labels')).toHaveText('BüroHardware');
  await expect(chosen(adam, 'Due date')).toHaveText('Tomorrow');
  await expect(chosen(adam, 'Goal')).toHaveText('Move office');
  expect(await tracked(adam, task.id)).toMatchObject({ dueDate: await dayFromToday(maya, 1), goalId });

  await choose(adam, 'Labels', 'Hardware');
  await adam.keyboard.press('Escape');
  await choose(adam, 'Due date', 'No due date');
  await expect(happenings(maya)).toHaveText([
    /Maya Member added the label Hardware/,
    /Maya Member added the label Büro/,
    /Maya Member set the due date to \w{3} \d/,
    /Maya Member set the goal to Move office/,
    /Adam Admin removed the label Hardware/,
    /Adam Admin removed \w{3} .* as the due date/,
  ]);

  await call(maya, 'DELETE', `/goals/${goalId}`);
  await expect(chosen(adam, 'Goal')).toHaveText('No goal');
  const victor = await signIn('victor');
  await visit(victor, `/issues/${task.identifier}`);
  await expect(chosen(victor, 'Labels')).toBeDisabled();
  await expect(chosen(victor, 'Due date')).toBeDisabled();
});

test('any day can be typed, or taken from the calendar', async ({ signIn }) => {
  const maya = await signIn('maya');
  const task = await call(maya, 'POST', '~/issues', { title: 'Order chairs' });
  await visit(maya, `/issues/${task.identifier}`);

  await maya.keyboard.press('d');
  await maya.keyboard.type('3/4/2041');
  await expect(options(maya)).toHaveText(['Monday, Mar 4, 2041', 'Wednesday, Apr 3, 2041']);
  await options(maya).last().click();
  await expect.poll(() => tracked(maya, task.id)).toMatchObject({ dueDate: '2041-04-03' });

  await chosen(maya, 'Due date').click();
  await expectAccessible(maya, 'the picker of days', 'dark', 1280);
  await field(maya, 'Another day').fill('2042-02-28');
  await button(maya, 'Set').click();
  await expect(chosen(maya, 'Due date')).toHaveText('Feb 28, 2042');
  await expect.poll(() => tracked(maya, task.id)).toMatchObject({ dueDate: '2042-02-28' });
});

test('two people who label at once keep both labels, and a failed edit is taken back', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  const hardware = await createLabel(maya, 'Hardware');
  const rush = await createLabel(maya, 'Rush');
  const task = await call(maya, 'POST', '~/issues', { title: 'Order chairs' });
  await visit(maya, `/issues/${task.identifier}`);

  const release = await holdBack(maya, 'update_issue');
  await choose(maya, 'Labels', 'Hardware');
  await maya.keyboard.press('Escape');
  await expect(chosen(maya, 'Labels')).toHaveText('Hardware');
  await call(adam, 'PATCH', `/issues/${task.id}`, { addLabelIds: [rush] });
  release();
  await expect.poll(() => tracked(adam, task.id)).toMatchObject({ labelIds: [rush, hardware] });
  await expect(chosen(maya, 'Labels')).toHaveText('HardwareRush');

  await failNext(maya, 'update_issue');
  await choose(maya, 'Due date', 'Today');
  await expect(toast(maya)).toContainText('Cannot reach the server');
  await expect(chosen(maya, 'Due date')).toHaveText('No due date');
});

test('rows and cards say what is late, and fit ten labels on a phone', async ({ signIn }) => {
  const maya = await signIn('maya');
  const labelIds = [];
  for (let number = 0; number < 10; number += 1) labelIds.push(await createLabel(maya, `A label with a rather long name, number ${number}`));
  const yesterday = await dayFromToday(maya, -1);
  await call(maya, 'POST', '~/issues', { title: 'Order chairs', labelIds, dueDate: yesterday });
  await call(maya, 'POST', '~/issues', { title: 'Order lamps', dueDate: await dayFromToday(maya, 0) });
  await call(maya, 'POST', '~/issues', { title: 'Order desks', dueDate: yesterday, status: 'done' });
  await visit(maya, '/ACM/issues?q=order&status=all');

  for (const layout of ['List', 'Board'] as const) {
    await showAs(maya, layout);
    await expect(dueTag(taskItem(maya, 'chairs'))).toHaveAccessibleName(/: Yesterday, overdue$/);
    await expect(dueTag(taskItem(maya, 'lamps'))).toHaveAccessibleName(/: Today$/);
    await expect(dueTag(taskItem(maya, 'desks'))).toHaveAccessibleName(/: Yesterday$/);
    await expect(labelTags(taskItem(maya, 'chairs'))).toContainText('+8');
    await expect(labelTags(taskItem(maya, 'chairs'))).toHaveAccessibleName(/number 9$/);
    await expectAccessible(maya, layout, 'dark', 390);
    await expectAccessible(maya, layout, 'light', 1280);
  }
});

test('a day is the same in every time zone, with or without the WASM', async ({ signIn, browser, server }) => {
  const maya = await signIn('maya');
  const storageState = await maya.context().storageState();
  await call(maya, 'POST', '~/issues', { title: 'Order chairs', dueDate: '2041-03-01' });
  const lamps = await call(maya, 'POST', '~/issues', { title: 'Order lamps' });
  await maya.goto('about:blank');

  for (const timezoneId of ['Pacific/Kiritimati', 'Pacific/Pago_Pago']) {
    const page = await browser.newPage({ baseURL: server.url, storageState, timezoneId });
    await visit(page, '/ACM/issues?q=order');
    await call(page, 'PATCH', `/issues/${lamps.id}`, { dueDate: await dayFromToday(page, 0) });
    const plain = await browser.newPage({ baseURL: server.url, storageState, javaScriptEnabled: false });
    await expect(dueTag(taskItem(page, 'lamps'))).toHaveText('Today');
    await expect(dueTag(taskItem(page, 'chairs'))).toHaveText('Mar 1, 2041');

    await plain.goto('/ACM/issues?q=order&due=today');
    await expect(dueTag(taskItem(plain, 'lamps'))).toHaveText('Today');
    await plain.close();
    await page.close();
  }
});

test('filters and the order follow a colleague, and give a new task their values', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  const hardware = await createLabel(adam, 'Hardware');
  const goalId = await createGoal(adam, 'Move office');
  const shared = { labelIds: [hardware], goalId };
  const chairs = await call(adam, 'POST', '~/issues', { title: 'Order chairs', ...shared, dueDate: await dayFromToday(adam, 2) });
  await call(adam, 'POST', '~/issues', { title: 'Order lamps', ...shared, dueDate: await dayFromToday(adam, 3) });
  const desks = await call(adam, 'POST', '~/issues', { title: 'Order desks', goalId });
  await call(adam, 'POST', '~/issues', { title: 'Order a safe', ...shared, visibility: 'private' });

  await visit(maya, '/ACM/issues');
  await filterBy(maya, 'Label', 'Hardware');
  await filterBy(maya, 'Goal', 'Move office');
  await choose(maya, 'Order', 'Due soonest first');
  await expect(maya).toHaveURL(`/ACM/issues?label=${hardware}&goal=${goalId}&sort=due`);
  await expect(taskRows(maya)).toHaveText(['Order chairs', 'Order lamps']);

  await call(adam, 'PATCH', `/issues/${chairs.id}`, { dueDate: await dayFromToday(adam, 30) });
  await call(adam, 'PATCH', `/issues/${desks.id}`, { addLabelIds: [hardware] });
  await expect(taskRows(maya)).toHaveText(['Order lamps', 'Order chairs', 'Order desks']);
  await filterBy(maya, 'Due date', 'Due in the next 7 days', 'No due date');
  await showAs(maya, 'Board');
  await expect(taskRows(maya)).toHaveText(['Order lamps', 'Order desks']);
  await call(adam, 'PATCH', `/issues/${desks.id}`, { goalId: null });
  await expect(taskRows(maya)).toHaveText(['Order lamps']);

  await button(maya, 'New task').click();
  const form = dialog(maya, 'New task');
  await expect(chosen(form, 'Labels')).toHaveText('Hardware');
  await expect(chosen(form, 'Goal')).toHaveText('Move office');
  await choose(form, 'Due date', 'Tomorrow');
  await chosen(form, 'Labels').click();
  await find(maya, 'Rush', 'Create label');
  await expect(chosen(form, 'Labels')).toHaveText('Hardware, Rush');
  await take(maya, 'Rush');
  await maya.keyboard.press('Escape');
  await field(form, 'Title').fill('Order plants');
  await button(form, 'Create task').click();
  await expect(heading(maya)).toHaveText('Order plants');
  expect(await call(adam, 'GET', '~/issues?q=plants')).toMatchObject([{ ...shared, dueDate: await dayFromToday(maya, 1) }]);
});

test('a bulk edit sets all three, and each edit is one batch', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  const hardware = await createLabel(maya, 'Hardware');
  const goalId = await createGoal(maya, 'Move office');
  const chairs = await call(maya, 'POST', '~/issues', { title: 'Order chairs' });
  const lamps = await call(maya, 'POST', '~/issues', { title: 'Order lamps' });
  await visit(maya, '/ACM/issues?q=order');
  await visit(adam, '/ACM/issues?q=order');
  const batches = recordBatches(maya);
  const bar = maya.getByRole('toolbar', { name: 'Selected tasks' });
  await field(maya, `Select ${chairs.identifier}`).check();
  await field(maya, `Select ${lamps.identifier}`).check();

  for (const [property, value] of [['Due date', 'Today'], ['Goal', 'Move office'], ['Priority', 'High']]) {
    await button(bar, property).click();
    await take(maya, value);
  }
  await button(bar, 'Labels').click();
  await take(maya, 'Hardware');
  await maya.keyboard.press('Escape');
  for (const task of [chairs, lamps]) {
    await expect.poll(() => tracked(adam, task.id)).toMatchObject({ labelIds: [hardware], goalId, priority: 'high' });
  }
  await expect(labelTags(taskItem(adam, 'lamps'))).toHaveText('Hardware');
  await expect(dueTag(taskItem(adam, 'chairs'))).toHaveText('Today');
  expect(batches).toHaveLength(8);
  for (const batch of batches) expect(batches.filter((other) => other === batch)).toHaveLength(2);

  await test.step('a label that all of them have is taken off', async () => {
    await maya.keyboard.press('l');
    await take(maya, 'Hardware');
    await maya.keyboard.press('Escape');
    await expect(labelTags(adam.getByRole('main'))).toHaveCount(0);
  });
  await expectAccessible(maya, 'the selection', 'light', 390);
});

test('keys that are typed before the code of a dialog has come are kept', async ({ signIn }) => {
  const maya = await signIn('maya');
  const hardware = await createLabel(maya, 'Hardware');
  const task = await call(maya, 'POST', '~/issues', { title: 'Order chairs' });
  let release = (): void => undefined;
  let released = Promise.resolve();
  await maya.route('**/split_dialogs.wasm', async (route) => {
    await released;
    await route.continue();
  });

  released = new Promise((resolve) => (release = resolve));
  await visit(maya, `/issues/${task.identifier}`);
  await maya.keyboard.type('lhard\n');
  await expect(maya.getByText('Searching…')).toBeVisible();
  release();
  await expect.poll(() => tracked(maya, task.id)).toMatchObject({ labelIds: [hardware] });

  released = new Promise((resolve) => (release = resolve));
  await visit(maya, '/ACM/issues');
  await maya.keyboard.type('cOrder lamps');
  await maya.keyboard.press('Tab');
  await maya.keyboard.type('Twelve of');
  release();
  await expect(button(maya, 'Create task')).toBeVisible();
  await maya.keyboard.type(' them');
  await expect(field(maya, 'Title')).toHaveValue('Order lamps');
  await expect(field(maya, 'Description')).toHaveValue('Twelve of them');
  await button(maya, 'Discard').click();

  released = new Promise((resolve) => (release = resolve));
  await reload(maya);
  await maya.keyboard.type('cOrder desks\n');
  release();
  await expect(heading(maya)).toHaveText('Order desks');
});

test('a picker whose code cannot be fetched says so, whatever is typed', async ({ signIn }) => {
  const maya = await signIn('maya');
  const task = await call(maya, 'POST', '~/issues', { title: 'Order chairs' });
  await maya.route('**/split_dialogs.wasm', (route) => route.abort('internetdisconnected'));
  await visit(maya, `/issues/${task.identifier}`);
  const problem = maya.getByRole('dialog', { name: 'Find: Labels' }).getByText('Cannot reach the server. Try again.');

  await maya.keyboard.press('l');
  await expect(problem).toBeVisible();
  await maya.keyboard.type('hard');
  await expect(problem).toBeVisible();
});
