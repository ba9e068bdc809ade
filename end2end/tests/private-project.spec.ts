import { expect, test } from '../support/fixtures';
import { answer, button, choose, dialog, follow, goToSection, heading, row, submit } from '../support/pages';
import { canRead, closePanel, openPanel, panel, readers, reasons, shareWith } from '../support/sharing';
import { createTask, taskRows } from '../support/tasks';

test('a member reads a private project and its tasks until they are removed', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await goToSection(olivia, 'Projects');
  await button(olivia, 'New project').click();
  await choose(dialog(olivia, 'New project'), 'Visibility', 'Private');
  await submit(dialog(olivia, 'New project'), 'Create project', { Name: 'Fundraising' });
  await expect(heading(olivia)).toHaveText('Fundraising');
  await openPanel(olivia);
  await expect(readers(olivia)).toHaveText([/Olivia Owner/]);
  await closePanel(olivia);
  const task = await createTask(olivia, 'Draft the pitch');
  expect(await canRead(maya, task.path)).toBe(false);

  await openPanel(olivia);
  await expect(panel(olivia)).toContainText('It cannot be open while its project is private.');
  await reasons(olivia, 'Olivia Owner').getByRole('link', { name: 'Fundraising' }).click();
  await expect(heading(olivia)).toHaveText('Fundraising');
  await shareWith(olivia, 'Maya Member');
  await follow(olivia, 'Draft the pitch');
  await openPanel(olivia);
  await expect(reasons(olivia, 'Maya Member')).toHaveText(['Project member · from Fundraising']);

  await goToSection(maya, 'Projects');
  await follow(maya, 'Fundraising');
  await expect(taskRows(maya)).toHaveText([/Draft the pitch/]);
  await openPanel(maya);
  await expect(readers(maya)).toHaveCount(2);
  await expect(panel(maya).getByRole('button')).toHaveCount(0);

  await reasons(olivia, 'Maya Member').getByRole('link').click();
  await expect(heading(olivia)).toHaveText('Fundraising');
  await openPanel(olivia);
  await button(olivia, 'Remove Maya Member').click();
  await answer(olivia, 'Remove');
  await expect(readers(olivia)).toHaveText([/Olivia Owner/]);

  await expect(heading(maya)).toHaveText('Project not found');
  expect(await canRead(maya, task.path)).toBe(false);
  await goToSection(maya, 'Projects');
  await expect(row(maya.getByRole('main'), 'Website')).toBeVisible();
  await expect(maya.getByText('Fundraising')).toHaveCount(0);
});
