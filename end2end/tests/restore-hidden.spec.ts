import { call } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, heading, toast, visit } from '../support/pages';
import { addTask, changeVisibility, extraStep, openPanel, panel, previewed, visitPanel } from '../support/sharing';
import { taskRows } from '../support/tasks';

const RESTORE = 'Also open the tasks that turned private with it';
const OPEN = 'Open to the company';

test('opening a task can open the subtasks that were hidden with it', async ({ signIn }) => {
  const maya = await signIn('maya');
  const victor = await signIn('victor');
  const parent = await addTask(maya, { title: 'Plan the offsite' });
  const child = await addTask(maya, { title: 'Book the venue', parentId: parent.id });
  await visit(maya, parent.path);
  await changeVisibility(maya, 'Make private');
  expect(await visit(victor, child.path)).toBe(404);

  await openPanel(maya);
  await button(panel(maya), OPEN).click();
  const gain = previewed(maya, 'Gains access').filter({ hasText: 'Victor Viewer' });
  await expect(gain).toContainText('1 task');
  await extraStep(maya, RESTORE).check();
  await expect(gain).toContainText('2 tasks');
  await answer(maya, OPEN);
  await expect(heading(victor)).toHaveText('Book the venue');
});

test('opening a project can open its tasks again', async ({ signIn }) => {
  const adam = await signIn('adam');
  const victor = await signIn('victor');
  const website = await call(adam, 'GET', '/projects/website');
  await addTask(adam, { title: 'Check the footer', projectId: website.id, status: 'todo' });
  const listed = taskRows(victor).filter({ hasText: 'Check the footer' });
  await expect(listed).toHaveCount(1);

  await visitPanel(adam, '/projects/website');
  await button(panel(adam), 'Make private').click();
  await expect(previewed(adam, 'Loses access').filter({ hasText: 'Victor Viewer' })).toContainText(/\d+ tasks/);
  await answer(adam, 'Make private');
  await expect(listed).toHaveCount(0);

  await button(panel(adam), OPEN).click();
  await expect(previewed(adam, 'Loses access')).not.toHaveCount(0);
  await expect(previewed(adam, 'Gains access')).toHaveCount(0);
  await extraStep(adam, RESTORE).check();
  await expect(previewed(adam, 'Gains access').filter({ hasText: 'Victor Viewer' })).toContainText('5 tasks');
  await answer(adam, OPEN);
  await expect(listed).toHaveCount(1);
});

test("hiding other people's tasks is refused, and names them", async ({ signIn }) => {
  const maya = await signIn('maya');
  const project = await call(maya, 'POST', '~/projects', { name: 'Mine' });
  await call(maya, 'PATCH', '/issues/ACM-4', { projectId: project.id });
  await visitPanel(maya, `/projects/${project.id}`);
  await button(panel(maya), 'Make private').click();
  await expect(toast(maya)).toContainText('This would hide ACM-4, which you do not manage');
  await expect(panel(maya).getByRole('heading')).toHaveText('Open');
});
