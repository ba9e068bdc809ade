import { call } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, follow, heading, toast, visit } from '../support/pages';
import { changeVisibility, extraStep, panel, previewed } from '../support/sharing';
import { createSubtask, createTask, taskRows } from '../support/tasks';

const RESTORE = 'Also open the tasks that turned private with it';

test('publishing a task can open the subtasks that were hidden with it', async ({ signIn }) => {
  const maya = await signIn('maya');
  const victor = await signIn('victor');
  await createTask(maya, 'Plan the offsite');
  const child = await createSubtask(maya, 'Book the venue');
  await follow(maya, 'Plan the offsite');
  await changeVisibility(maya, 'Make private');
  expect(await visit(victor, child.path)).toBe(404);

  await button(panel(maya), 'Publish').click();
  const gain = previewed(maya, 'Gains access').filter({ hasText: 'Victor Viewer' });
  await expect(gain).toContainText('1 task');
  await extraStep(maya, RESTORE).check();
  await expect(gain).toContainText('2 tasks');
  await answer(maya, 'Publish');
  await expect(heading(victor)).toHaveText('Book the venue');
});

test('publishing a project can open its tasks again', async ({ signIn }) => {
  const adam = await signIn('adam');
  const victor = await signIn('victor');
  const listed = taskRows(victor).filter({ hasText: 'Tidy the changelog' });
  await visit(adam, '/projects/website');
  await changeVisibility(adam, 'Make private');
  await expect(listed).toHaveCount(0);

  await button(panel(adam), 'Publish').click();
  await expect(previewed(adam, 'Loses access')).not.toHaveCount(0);
  await expect(previewed(adam, 'Gains access')).toHaveCount(0);
  await extraStep(adam, RESTORE).check();
  await expect(previewed(adam, 'Gains access').filter({ hasText: 'Victor Viewer' })).toContainText('4 tasks');
  await answer(adam, 'Publish');
  await expect(listed).toHaveCount(1);
});

test("hiding other people's tasks is refused, and names them", async ({ signIn }) => {
  const maya = await signIn('maya');
  const project = await call(maya, 'POST', '~/projects', { name: 'Mine' });
  await call(maya, 'PATCH', '/issues/ACM-4', { projectId: project.id });
  await visit(maya, `/projects/${project.id}`);
  await button(panel(maya), 'Make private').click();
  await expect(toast(maya)).toContainText('This would hide ACM-4, which you do not manage');
  await expect(panel(maya).getByRole('heading')).toHaveText('Open');
});
