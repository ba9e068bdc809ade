import { expect, test } from '../support/fixtures';
import { answer, button, chosen, field, unfold } from '../support/pages';
import { openTask } from '../support/tasks';

const [LAUNCH, TABLE] = ['Launch the new pricing page', 'Build the plan comparison table'];

test('a tree is paused, resumed, cancelled and restored, each after a preview', async ({ signIn }) => {
  const maya = await signIn('maya');
  const [aside, dialog, notice] = [maya.getByRole('complementary'), maya.getByRole('dialog'), maya.getByRole('note')];
  await openTask(maya, LAUNCH);

  async function preview(verb: string, why = '', count = 2): Promise<void> {
    await unfold(maya, 'Tree control');
    await field(aside, 'Why').fill(why);
    await button(aside, verb).click();
    await expect(dialog.getByRole('heading')).toHaveText(`${verb} ${count} tasks?`);
    await expect(dialog.getByRole('listitem')).toContainText([LAUNCH, TABLE]);
  }

  await test.step('a pause reaches the subtask', async () => {
    await preview('Pause', 'Prices may change');
    await answer(maya, 'Pause tasks');
    await expect(notice).toHaveText('Paused. No agent starts on it. Reason: Prices may change');
    await openTask(maya, TABLE);
    await expect(notice).toContainText('Paused with the work above it');
    await openTask(maya, LAUNCH);
    // The finished subtask was held too, in case it was reopened.
    await preview('Resume', '', 3);
    await answer(maya, 'Resume tasks');
    await expect(notice).toHaveCount(0);
  });

  await test.step('a restore undoes a cancellation', async () => {
    await preview('Cancel');
    await answer(maya, 'Cancel tasks');
    await expect(chosen(maya, 'Status')).toHaveText('Cancelled');
    await preview('Restore');
    await answer(maya, 'Restore tasks');
    await expect(chosen(maya, 'Status')).toHaveText('To do');
    await openTask(maya, TABLE);
    await expect(chosen(maya, 'Status')).toHaveText('In review');
  });
});
