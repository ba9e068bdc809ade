import { call, failNext, holdBack } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, choose, chosen, dialog, field, follow, fromMenu, goToSection, heading, row, section, submit, toast, visit } from '../support/pages';

test('progress counts the tasks that the reader can read, and each count links to them', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await goToSection(maya, 'Projects');
  const { id: projectId } = await call(olivia, 'POST', '~/projects', { name: 'Office' });
  await call(olivia, 'POST', '~/issues', { title: 'Order chairs', status: 'done', projectId });
  await call(olivia, 'POST', '~/issues', { title: 'Haggle over the rent', status: 'done', visibility: 'private', projectId });
  const desks = await call(olivia, 'POST', '~/issues', { title: 'Order desks', status: 'todo', projectId });
  const main = maya.getByRole('main');
  await expect(row(main, 'Office')).toContainText('1 of 2 done');
  await expect(main).not.toContainText('People');

  await follow(maya, 'Office');
  const tasks = main.locator('li > a[href^="/issues/"]');
  await expect(section(maya, 'Progress')).toContainText('50% done');
  await expect(tasks).toHaveText([/Order desks/]);
  await section(maya, 'Progress').getByRole('link', { name: '1 done' }).click();
  await expect(tasks).toHaveText([/Order chairs/]);
  await call(olivia, 'PATCH', `/issues/${desks.id}`, { status: 'done' });
  await expect(section(maya, 'Progress')).toContainText('100% done');
  await expect(tasks).toHaveCount(2);

  await test.step('the page clears when the project turns private', async () => {
    await call(olivia, 'PATCH', `/projects/${projectId}`, { visibility: 'private' });
    await expect(heading(maya)).toHaveText('Project not found');
    await expect(maya.locator('body')).not.toContainText(/Office|Order/);
  });

  await test.step('a page that was opened by name outlasts a new name', async () => {
    await visit(olivia, '/projects/office');
    await expect(section(olivia, 'Progress').getByRole('link')).toHaveText(['3 done']);
    await call(olivia, 'PATCH', `/projects/${projectId}`, { name: 'Studio' });
    await expect(heading(olivia)).toHaveText('Studio');
  });
});

test('a project is created, edited, archived and deleted', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await goToSection(olivia, 'Projects');
  await button(olivia, 'New project').click();
  await choose(dialog(olivia, 'New project'), 'Visibility', 'Private');
  await submit(dialog(olivia, 'New project'), 'Create project', { Name: 'Office', Description: 'A nicer place' });
  await expect(heading(olivia)).toHaveText('Office');

  await test.step('a property shows at once, and rolls back if it is not saved', async () => {
    const release = await holdBack(olivia, 'update_project');
    await choose(olivia, 'Project status', 'In progress');
    await expect(chosen(olivia, 'Project status')).toHaveText('In progress');
    const saved = olivia.waitForResponse('**/rpc/update_project*');
    release();
    await saved;
    await failNext(olivia, 'update_project');
    await choose(olivia, 'Project status', 'Completed');
    await expect(toast(olivia)).toContainText('Cannot reach the server');
    await expect(chosen(olivia, 'Project status')).toHaveText('In progress');
    await choose(olivia, 'Lead', 'Forge');
  });

  await test.step('an edit keeps what was changed elsewhere meanwhile', async () => {
    await fromMenu(olivia, 'Project actions', 'Edit project');
    const form = dialog(olivia, 'Edit project');
    await field(form, 'Name').fill('New office');
    await call(olivia, 'PATCH', '/projects/office', { description: 'A bigger place' });
    await expect(field(form, 'Description')).toHaveValue('A bigger place');
    await submit(form, 'Save', { 'Target date': '2031-03-09' });
    await expect(heading(olivia)).toHaveText('New office');
    await expect(button(olivia, 'Due Mar 9, 2031')).toBeVisible();
  });
  expect(await call(olivia, 'GET', olivia.url().replace(/.*(?=\/projects)/, ''))).toMatchObject({
    visibility: 'private',
    description: 'A bigger place',
    status: 'in_progress',
    leadAgentId: expect.any(String),
  });

  await fromMenu(olivia, 'Project actions', 'Archive');
  await goToSection(olivia, 'Projects');
  await expect(row(olivia.getByRole('main'), 'New office')).toContainText('Archived');
  await follow(olivia, 'New office');
  await fromMenu(olivia, 'Project actions', 'Delete project');
  await answer(olivia, 'Delete');
  await expect(row(olivia.getByRole('main'), 'Website')).toBeVisible();
  await expect(olivia.getByRole('main')).not.toContainText('New office');
});
