import { expect, test } from '../support/fixtures';
import { choose, chosen, field, heading, pick, reload, submit, toast, unfold } from '../support/pages';
import { openTask } from '../support/tasks';

test('the pickers and the editor save', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
  await pick(maya, 'Assignee', 'Forge (agent)');
  await pick(maya, 'Assignee', 'Adam Admin');
  await pick(maya, 'Status', 'In progress');
  await unfold(maya, 'Edit');
  await submit(maya, 'Save', { Title: 'Rewrite the changelog', Description: 'Newest *first*' });
  await expect(heading(maya)).toHaveText('Rewrite the changelog');
  await unfold(maya, 'Edit');
  await expect(field(maya, 'Title')).toHaveValue('Rewrite the changelog');
  await expect(field(maya, 'Description')).toHaveValue('Newest *first*');

  await reload(maya);
  await expect(chosen(maya, 'Assignee')).toHaveText('Adam Admin');
  await expect(chosen(maya, 'Status')).toHaveText('In progress');
  await expect(maya.getByRole('emphasis')).toHaveText('first');
});

test('a refused change says why, and the picker goes back', async ({ signIn }) => {
  const adam = await signIn('adam');
  await openTask(adam, 'Renew the TLS certificates');
  const before = await field(adam, 'Status').inputValue();
  await choose(adam, 'Status', 'In progress');
  await expect(toast(adam)).toHaveText('A task in progress needs an assignee');
  await expect(field(adam, 'Status')).toHaveValue(before);
});

test('a viewer reads a task and is offered no way to change it', async ({ signIn }) => {
  const victor = await signIn('victor');
  await expect(victor.getByRole('link', { name: 'New task' })).toHaveCount(0);
  await openTask(victor, 'Launch the new pricing page');
  const main = victor.getByRole('main');
  await expect(main).toContainText('The copy is final.');
  await expect(chosen(victor, 'Status')).toHaveText('In progress');
  await expect(main.locator('button, summary, textarea, select:enabled, input:enabled')).toHaveCount(0);
  await expect(main.getByRole('link', { name: 'Add subtask' })).toHaveCount(0);
});
