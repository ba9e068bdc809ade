import { expect, SAMPLE_PASSWORD, test } from '../support/fixtures';
import {
  button,
  choose,
  chosen,
  field,
  goToSection,
  heading,
  reload,
  submit,
  submitSignIn,
  toast,
  visit,
} from '../support/pages';
import { createTask, openTask, taskRows } from '../support/tasks';

test('after signing out, a task asks for the right password and then opens', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const task = await openTask(olivia, 'Acquire Globex');
  await button(olivia, 'Sign out').click();
  await expect(heading(olivia)).toHaveText('Sign in');
  await olivia.goBack();
  await expect(olivia.getByText('Your session has ended.')).toBeVisible();

  await visit(olivia, task.path);
  await submitSignIn(olivia, 'olivia@example.com', 'not-her-password');
  await expect(olivia.getByRole('alert')).toHaveText('Wrong email or password', { useInnerText: true });
  await expect(field(olivia, 'Email')).toHaveValue('olivia@example.com');
  await submitSignIn(olivia, 'olivia@example.com', SAMPLE_PASSWORD);
  await expect(heading(olivia)).toHaveText('Acquire Globex');
});

test('changing the password signs out other browsers and retires the old one', async ({ signIn }) => {
  const [here, elsewhere] = [await signIn('maya'), await signIn('maya')];
  await goToSection(here, 'Account and keys');
  await submit(here, 'Change password', { 'Current password': 'not-her-password', 'New password': 'a-new-password' });
  await expect(here.getByRole('alert')).toHaveText('The current password is wrong', { useInnerText: true });
  await submit(here, 'Change password', { 'Current password': SAMPLE_PASSWORD });
  await expect(toast(here)).toContainText('Password changed.');
  await goToSection(here, 'Tasks');

  await reload(elsewhere);
  await submitSignIn(elsewhere, 'maya@example.com', SAMPLE_PASSWORD);
  await expect(elsewhere.getByRole('alert')).toHaveText('Wrong email or password', { useInnerText: true });
  await submitSignIn(elsewhere, 'maya@example.com', 'a-new-password');
  await expect(heading(elsewhere)).toHaveText('Tasks');
});

test('a second company shares nothing with the first', async ({ signIn }) => {
  const [maya, olivia] = [await signIn('maya'), await signIn('olivia')];
  await choose(maya, 'Company', 'New company…');
  await submit(maya, 'Create company', { 'Company name': 'Zenith' });
  await expect(chosen(maya, 'Company')).toHaveText('Zenith');
  await expect(maya.getByText('No tasks yet.')).toBeVisible();
  const task = await createTask(maya, 'Register the name');
  expect(task.identifier).toBe('ZEN-1');
  expect(await visit(olivia, task.path)).toBe(404);

  await choose(maya, 'Company', 'Acme (sample)');
  await expect(taskRows(maya).filter({ hasText: 'Tidy the changelog' })).toBeVisible();
  await expect(taskRows(maya).filter({ hasText: 'Register the name' })).toHaveCount(0);
  await choose(maya, 'Company', 'Zenith');
  await expect(taskRows(maya)).toHaveText([/Register the name/]);
});
