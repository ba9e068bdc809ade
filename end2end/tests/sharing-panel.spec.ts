import { expect, test } from '../support/fixtures';
import { answer, button, choose, chosen, follow, pick, toast, visit } from '../support/pages';
import { changeVisibility, panel, reasons, revokeButton, shareWith } from '../support/sharing';
import { createSubtask, createTask, openTask } from '../support/tasks';

test('revoking says when another reason keeps the person in', async ({ signIn }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  const parent = await createTask(olivia, 'Move the office', 'Private');
  await shareWith(olivia, 'Maya Member');
  const child = await createSubtask(olivia, 'Sign the lease');
  await shareWith(olivia, 'Maya Member');
  await expect(reasons(olivia, 'Maya Member')).toHaveCount(2);

  await revokeButton(olivia, 'Maya Member').click();
  await expect(olivia.getByRole('dialog')).toContainText('Maya Member will still read this task');
  await expect(olivia.getByRole('dialog')).toContainText(`Shared, from ${parent.identifier}`);
  await answer(olivia, 'Revoke');
  await expect(toast(olivia)).toHaveText('Maya Member still reads this task');
  await expect(reasons(olivia, 'Maya Member')).toHaveText([`Shared · from ${parent.identifier}`]);
  expect(await visit(maya, child.path)).toBe(200);

  await follow(olivia, 'Move the office');
  await revokeButton(olivia, 'Maya Member').click();
  await expect(olivia.getByRole('dialog')).toContainText('Maya Member loses this task at once');
  await answer(olivia, 'Revoke');
  await expect(toast(olivia)).toHaveText('Maya Member no longer reads this task');
  expect(await visit(maya, child.path)).toBe(404);
});

test('publishing is blocked under a private parent, with the reason', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await openTask(olivia, 'Settle the offer price');
  await expect(button(panel(olivia), 'Publish')).toBeDisabled();
  await expect(panel(olivia)).toContainText('It cannot be open while its parent task is private.');

  await follow(olivia, 'Acquire Globex');
  await expect(button(panel(olivia), 'Publish')).toBeEnabled();
});

test('making a task private hides its subtasks, and publishing it leaves them private', async ({ signIn }) => {
  const [maya, adam] = [await signIn('maya'), await signIn('adam')];
  const parent = await createTask(maya, 'Plan the offsite');
  const child = await createSubtask(maya, 'Book the venue');
  const adamGets = async (): Promise<unknown[]> => [await visit(adam, parent.path), await visit(adam, child.path)];
  expect(await adamGets()).toEqual([200, 200]);

  await follow(maya, 'Plan the offsite');
  await changeVisibility(maya, 'Make private');
  expect(await adamGets()).toEqual([404, 404]);

  await changeVisibility(maya, 'Publish');
  expect(await adamGets()).toEqual([200, 404]);
});

test('someone chosen but not yet added stays chosen when a property changes', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await openTask(olivia, 'Acquire Globex');
  await choose(olivia, 'Add a person or agent', 'Maya Member');
  await pick(olivia, 'Priority', 'Low');
  await expect(chosen(olivia, 'Add a person or agent')).toHaveText('Maya Member');
});

test('a reason inherited from several tasks takes one line', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const deal = await openTask(olivia, 'Acquire Globex');
  await shareWith(olivia, 'Maya Member');
  const diligence = await openTask(olivia, 'Technical due diligence');
  await follow(olivia, 'Review their open-source licences');
  await expect(reasons(olivia, 'Maya Member')).toHaveText([
    `Shared · from ${diligence.identifier}, ${deal.identifier}`,
  ]);
});
