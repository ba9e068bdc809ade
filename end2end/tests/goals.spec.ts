import { expectAccessible } from '../support/accessibility';
import { call, failNext, holdBack } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, choose, chosen, dialog, follow, fromMenu, goToSection, heading, options, property, question, row, section, submit, toast, visit } from '../support/pages';

test('a goal is made, edited and deleted while a colleague watches', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await goToSection(maya, 'Goals');
  await goToSection(olivia, 'Goals');
  await button(olivia, 'New goal').click();
  await expect(dialog(olivia, 'New goal')).toContainText('Everyone in the company can read a goal');
  await expectAccessible(olivia, 'a new goal', 'dark', 390);
  await expectAccessible(olivia, 'a new goal', 'light', 1280);
  await submit(dialog(olivia, 'New goal'), 'Create goal', { Title: 'Open an office', Description: 'By **June**' });
  await expect(heading(olivia)).toHaveText('Open an office');
  await expect(olivia.getByRole('main').locator('strong')).toHaveText('June');
  await expect(row(maya, 'Open an office')).toContainText('Planned');

  await test.step('a property shows at once, and rolls back if it is not saved', async () => {
    const release = await holdBack(olivia, 'update_goal');
    await choose(olivia, 'Goal status', 'Active');
    await expect(chosen(olivia, 'Goal status')).toHaveText('Active');
    release();
    await expect(row(maya, 'Open an office')).toContainText('Active');
    await failNext(olivia, 'update_goal');
    await choose(olivia, 'Goal status', 'Achieved');
    await expect(toast(olivia)).toContainText('Cannot reach the server');
    await expect(chosen(olivia, 'Goal status')).toHaveText('Active');
  });

  await follow(maya, 'Open an office');
  await choose(olivia, 'Owner', 'Forge');
  await expect(chosen(maya, 'Owner')).toContainText('Forge');
  await fromMenu(maya, 'Goal actions', 'Edit goal');
  await submit(dialog(maya, 'Edit goal'), 'Save', { Title: 'Open a studio' });
  await expect(heading(olivia)).toHaveText('Open a studio');

  await test.step('a subgoal is not offered as its parent’s parent', async () => {
    await fromMenu(maya, 'Goal actions', 'Add subgoal');
    await submit(dialog(maya, 'New subgoal'), 'Create goal', { Title: 'Sign a lease' });
    await expect(chosen(maya, 'Parent goal')).toHaveText('Open a studio');
    await expect(section(olivia, 'Subgoals')).toContainText('Sign a lease');
    await chosen(olivia, 'Parent goal').click();
    await expect(options(olivia).filter({ hasText: 'Keep the lights on' })).toBeVisible();
    await expect(options(olivia).filter({ hasText: /Sign a lease|Open a studio/ })).toHaveCount(0);
    await olivia.keyboard.press('Escape');
  });

  await fromMenu(olivia, 'Goal actions', 'Delete goal');
  await expect(question(olivia)).toContainText('Its subgoals stay');
  await answer(olivia, 'Delete');
  await expect(heading(olivia)).toHaveText('Goals');
  await expect(row(olivia, 'Sign a lease')).toHaveAttribute('aria-level', '1');
  await expect(chosen(maya, 'Parent goal')).toHaveText('No parent');
});

test('a goal shows each person the projects and the progress that they can read', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const { id: goalId } = await call(olivia, 'POST', '~/goals', { title: 'Open an office' });
  const { id: projectId } = await call(olivia, 'POST', '~/projects', { name: 'Fit-out' });
  await visit(maya, `/goals/${goalId}`);
  await visit(olivia, `/projects/${projectId}`);
  await choose(olivia, 'Goals', 'Open an office');
  await expect(chosen(olivia, 'Goals')).toHaveText('Open an office');
  await expect(section(maya, 'Projects')).toContainText('Fit-out');

  await call(olivia, 'POST', '~/issues', { title: 'Haggle over the rent', status: 'done', visibility: 'private', projectId });
  await call(olivia, 'POST', '~/issues', { title: 'Order desks', status: 'todo', projectId });
  await expect(section(maya, 'Progress')).toContainText('0 of 1 done');
  await expectAccessible(maya, 'a goal', 'dark', 390);
  await expectAccessible(maya, 'a goal', 'light', 1280);
  await visit(olivia, `/goals/${goalId}`);
  await expect(section(olivia, 'Progress')).toContainText('1 of 2 done');
  await olivia.getByRole('link', { name: 'View its 2 tasks' }).click();
  await expect(olivia.getByRole('main').locator('li > a[href^="/issues/"]')).toHaveText([/Order desks/, /Haggle/]);

  await call(olivia, 'PATCH', `/projects/${projectId}`, { visibility: 'private' });
  await expect(section(maya, 'Progress')).toContainText('No tasks');
  await expect(maya.locator('body')).not.toContainText('Fit-out');

  await call(olivia, 'DELETE', `/goals/${goalId}`);
  await expect(heading(maya)).toHaveText('Goal not found');
});

test('a routine is given a goal', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await visit(olivia, '/ACM/routines/new');
  await choose(olivia, 'Goal', 'Keep the lights on');
  await submit(olivia, 'Create routine', { Title: 'Check the backups' });
  await expect(heading(olivia)).toHaveText('Check the backups');
  await expect(property(olivia, 'Goal')).toHaveText('Keep the lights on');
});
