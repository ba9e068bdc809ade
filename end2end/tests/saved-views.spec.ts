import { call } from '../support/api';
import { expect, test } from '../support/fixtures';
import { filterBy } from '../support/list';
import { answer, button, dialog, fromMenu, heading, submit, visit } from '../support/pages';
import { taskRows } from '../support/tasks';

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
