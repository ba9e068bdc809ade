import { call } from '../support/api';
import { expect, test } from '../support/fixtures';
import { filterBy, showAs } from '../support/list';
import { answer, button, choose, dialog, fromMenu, heading, submit, visit } from '../support/pages';
import { taskRows } from '../support/tasks';
import { createGoal, createLabel, dayFromToday } from '../support/tracking';

test('filters are saved as a view, which is renamed, shared and deleted', async ({ signIn }) => {
  const maya = await signIn('maya');
  await filterBy(maya, 'Assignee', 'Forge', 'Nobody');
  await filterBy(maya, 'Visibility', 'Open to the company');
  const titles = [/comparison table/, /TLS certificates/, /changelog/];
  await button(maya, 'Save view').click();
  await submit(dialog(maya, 'Save view'), 'Save', { Name: 'Loose ends' });
  await expect(heading(maya)).toHaveText('Loose ends');
  await expect(taskRows(maya)).toHaveText(titles);
  await expect(maya.getByRole('search')).toContainText('Status: Unfinished · Assignee: Forge · Visibility: Open');

  const victor = await signIn('victor');
  expect(await visit(victor, maya.url())).toBe(404);
  await fromMenu(maya, 'View actions', 'Share');
  await answer(maya, 'Share');
  await expect(maya.getByRole('main').getByText('Shared', { exact: true })).toBeVisible();
  await fromMenu(maya, 'View actions', 'Rename');
  await submit(dialog(maya, 'Rename view'), 'Save', { Name: 'Up for grabs' });
  await expect(heading(maya)).toHaveText('Up for grabs');

  await visit(victor, '/');
  await victor.getByRole('link', { name: 'Up for grabs' }).click();
  await expect(taskRows(victor)).toHaveText(titles);
  await expect(button(victor, 'View actions')).toHaveCount(0);
  await call(maya, 'PATCH', '/issues/ACM-5', { status: 'done' });
  await expect(taskRows(victor)).toHaveCount(2);

  await fromMenu(maya, 'View actions', 'Delete view');
  await answer(maya, 'Delete');
  await expect(heading(maya)).toHaveText('Tasks');
  await expect(heading(victor)).toContainText('not found');
  await expect(victor.getByRole('link', { name: 'Up for grabs' })).toHaveCount(0);
});

test('a view keeps its label, goal, due date, layout and order, and shows each person their own tasks', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  const hardware = await createLabel(maya, 'Hardware');
  const rush = await createLabel(maya, 'Rush');
  const goalId = await createGoal(maya, 'Move office');
  const create = async (title: string, label: string, days: number, visibility = 'open'): Promise<unknown> =>
    call(maya, 'POST', '~/issues', { title, labelIds: [label], goalId, dueDate: await dayFromToday(maya, days), visibility });
  await create('Order chairs', hardware, 1);
  await create('Order a safe', hardware, 2, 'private');
  await create('Order lamps', rush, 3);
  await create('Order desks', hardware, 30);

  await visit(maya, `/ACM/issues?label=${hardware},${rush}&goal=${goalId}&due=this_week&sort=due&view=board`);
  await button(maya, 'Save view').click();
  await submit(dialog(maya, 'Save view'), 'Save', { Name: 'This week' });
  await expect(heading(maya)).toHaveText('This week');
  await expect(taskRows(maya)).toHaveText([/chairs/, /safe/, /lamps/]);
  const link = adam.getByRole('link', { name: 'This week' });
  expect(await visit(adam, maya.url())).toBe(404);
  await expect(link).toHaveCount(0);

  await fromMenu(maya, 'View actions', 'Share');
  await answer(maya, 'Share');
  await visit(adam, '/ACM/issues');
  await link.click();
  await expect(adam.getByRole('group', { name: 'Board' })).toBeVisible();
  await expect(taskRows(adam)).toHaveText([/chairs/, /lamps/]);
  await expect(adam.getByRole('search')).toContainText('Label: Hardware, Rush · Due date: Due in the next 7 days · Goal: Move office');

  await test.step('its maker changes the layout and the order', async () => {
    await showAs(maya, 'List');
    await choose(maya, 'Order', 'Newest first');
    await button(maya, 'Save layout and order').click();
    await expect(button(maya, 'Save layout and order')).toBeHidden();
    await expect(link).toHaveAttribute('href', /card=[\w-]+&sort=created$/);
    await link.click();
    await expect(taskRows(adam)).toHaveText([/lamps/, /chairs/]);
  });

  await test.step('a deleted label or goal matches nothing, and the view says so', async () => {
    await call(maya, 'DELETE', `/labels/${rush}`);
    await expect(adam.getByRole('search')).toContainText('Label: Hardware, A deleted label');
    await expect(taskRows(adam)).toHaveText([/chairs/]);
    await call(maya, 'DELETE', `/goals/${goalId}`);
    await expect(adam.getByRole('search')).toContainText('Goal: A deleted goal');
    await expect(taskRows(adam)).toHaveCount(0);
  });
});

test("a tree's view keeps all that is below its parent", async ({ signIn }) => {
  const maya = await signIn('maya');
  const office = await call(maya, 'POST', '~/issues', { title: 'Move office' });
  const furniture = await call(maya, 'POST', '~/issues', { title: 'Buy furniture', parentId: office.id });
  await call(maya, 'POST', '~/issues', { title: 'Order chairs', parentId: furniture.id });
  await visit(maya, `/ACM/issues?parent=${office.identifier}&view=tree`);
  await button(maya, 'Save view').click();
  await submit(dialog(maya, 'Save view'), 'Save', { Name: 'The move' });
  await expect(heading(maya)).toHaveText('The move');
  await showAs(maya, 'List');
  await expect(taskRows(maya)).toHaveText([/chairs/, /furniture/]);
});
