import { expect, test } from '../support/fixtures';
import { chosen, dialog, submit, visit } from '../support/pages';
import { happenings, taskAction } from '../support/tasks';

const [LAUNCH, TABLE] = ['Launch the new pricing page', 'Build the plan comparison table'];

test('a tree is paused, resumed, cancelled and restored, each after a preview', async ({ signIn }) => {
  const maya = await signIn('maya');
  const notice = maya.getByRole('note');
  await visit(maya, '/issues/ACM-1');

  async function withSubtasks(verb: string, why = '', count = 2): Promise<void> {
    await taskAction(maya, `${verb} with subtasks`);
    const preview = dialog(maya, `${verb} with subtasks`);
    await expect(preview.getByRole('listitem')).toContainText([LAUNCH, TABLE]);
    await submit(preview, `${verb} ${count} tasks`, { Why: why });
    await expect(preview).toHaveCount(0);
  }

  await test.step('a pause reaches the subtask', async () => {
    await withSubtasks('Pause', 'Prices may change');
    await expect(notice).toHaveText('Paused. No agent starts on it. Reason: Prices may change');
    await visit(maya, '/issues/ACM-2');
    await expect(notice).toContainText('Paused with the work above it');
    await maya.getByRole('navigation', { name: 'Breadcrumb' }).getByRole('link', { name: LAUNCH }).click();
    await expect(notice).toContainText('Paused.');
    // The finished subtask was held too, in case it was reopened.
    await withSubtasks('Resume', '', 3);
    await expect(notice).toHaveCount(0);
  });

  await test.step('a restore undoes a cancellation', async () => {
    await withSubtasks('Cancel');
    await expect(chosen(maya, 'Status')).toHaveText('Cancelled');
    await withSubtasks('Restore');
    await expect(chosen(maya, 'Status')).toHaveText('To do');
    await visit(maya, '/issues/ACM-2');
    await expect(chosen(maya, 'Status')).toHaveText('In review');
    const changes = ['paused the task', 'resumed the task', 'from In review to Cancelled', 'from Cancelled to In review'];
    await expect(happenings(maya)).toContainText(changes);
  });
});
