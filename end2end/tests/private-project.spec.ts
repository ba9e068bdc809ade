import { expect, test } from '../support/fixtures';
import { answer, button, follow, goToSection, heading, reload, row, submit, unfold, visit } from '../support/pages';
import { panel, readers, reasons, shareWith } from '../support/sharing';
import { createTask, taskRows } from '../support/tasks';

test('a member reads a private project and its tasks until they are removed', async ({ signIn }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  await goToSection(olivia, 'Projects');
  await unfold(olivia, 'New project');
  await olivia.getByRole('radio', { name: /^Private/ }).check();
  await submit(olivia, 'Create project', { Name: 'Fundraising' });
  await expect(heading(olivia)).toHaveText('Fundraising');
  await expect(readers(olivia)).toHaveText([/Olivia Owner/]);
  const task = await createTask(olivia, 'Draft the pitch');
  expect(await visit(maya, task.path)).toBe(404);

  await olivia.getByRole('navigation', { name: 'Breadcrumb' }).getByRole('link', { name: 'Fundraising' }).click();
  await expect(heading(olivia)).toHaveText('Fundraising');
  await shareWith(olivia, 'Maya Member');
  await follow(olivia, 'Draft the pitch');
  await expect(reasons(olivia, 'Maya Member')).toHaveText(['Project member · from Fundraising']);
  await expect(panel(olivia)).toContainText('It cannot be open while its project is private.');

  await goToSection(maya, 'Projects');
  await follow(maya, 'Fundraising');
  await expect(taskRows(maya)).toHaveText([/Draft the pitch/]);
  await expect(readers(maya)).toHaveCount(2);
  await expect(panel(maya).getByRole('button')).toHaveCount(0);

  await reasons(olivia, 'Maya Member').getByRole('link').click();
  await button(olivia, 'Remove Maya Member').click();
  await answer(olivia, 'Remove');
  await expect(readers(olivia)).toHaveText([/Olivia Owner/]);

  expect(await reload(maya)).toBe(404);
  await expect(heading(maya)).toHaveText('Project not found');
  expect(await visit(maya, task.path)).toBe(404);
  await goToSection(maya, 'Projects');
  await expect(row(maya, 'Website')).toBeVisible();
  await expect(row(maya, 'Fundraising')).toHaveCount(0);
});
