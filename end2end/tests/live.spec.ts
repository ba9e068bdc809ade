import { call, recordCalls, setVisibility } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, chosen, field, goToSection, heading, section, submit, visit } from '../support/pages';
import { changeVisibility, revoke } from '../support/sharing';
import { comments, createTask, happenings, openTask, taskAction, taskRows } from '../support/tasks';

test('an open task asks only for the part that has changed, and a hidden tab waits', async ({ signIn }) => {
  const [maya, adam] = [await signIn('maya'), await signIn('adam')];
  await visit(maya, '/issues/ACM-5');
  const calls = await recordCalls(maya);
  // She follows the task, so its comments also reach her inbox.
  const ofTasks = (): string[] => calls.filter((name) => !['count_waiting', 'mark_issue_read'].includes(name));

  await call(adam, 'POST', '/issues/ACM-4/comments', { body: 'Elsewhere' });
  await recordCalls(maya);
  expect(calls).toEqual([]);

  await call(adam, 'POST', '~/issues', { title: 'Unrelated' });
  await call(adam, 'POST', '/issues/ACM-5/comments', { body: 'Here' });
  await expect(comments(maya)).toHaveText([/Here/]);
  await recordCalls(maya);
  expect(ofTasks()).toEqual(['get_thread']);

  calls.length = 0;
  await setVisibility(maya, 'hidden');
  await call(adam, 'PATCH', '/issues/ACM-5', { priority: 'critical' });
  await call(adam, 'POST', '~/issues', { title: 'A new part', parentId: 'ACM-5' });
  await recordCalls(maya);
  expect(calls).toEqual([]);
  await setVisibility(maya, 'visible');
  await expect(chosen(maya, 'Priority')).toHaveText('Critical');
  await expect(happenings(maya)).toContainText([/Adam Admin changed the priority from .+ to Critical/]);

  await call(adam, 'POST', '~/issues', { title: 'Another part', parentId: 'ACM-5' });
  await expect(section(maya, 'Subtasks').getByRole('listitem')).toContainText(['A new part', 'Another part']);
});

test('a thread stops naming a former parent that turns private', async ({ signIn }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  const parent = await call(olivia, 'POST', '~/issues', { title: 'Sue Initech' });
  const task = await call(olivia, 'POST', '~/issues', { title: 'Find a lawyer', parentId: parent.id });
  await call(olivia, 'PATCH', `/issues/${task.id}`, { parentId: null });
  await visit(maya, `/issues/${task.identifier}`);
  await expect(happenings(maya)).toContainText(['Sue Initech']);
  await recordCalls(maya);

  await call(olivia, 'PATCH', `/issues/${parent.id}`, { visibility: 'private' });
  await expect(happenings(maya)).toContainText(['removed a private or deleted task as the parent']);
});

test('a task and a list update by themselves, and keep what is half typed', async ({ signIn }) => {
  const [maya, adam] = [await signIn('maya'), await signIn('adam')];
  await openTask(maya, 'Tidy the changelog');
  await openTask(adam, 'Tidy the changelog');

  await test.step('a comment arrives while another is typed', async () => {
    await field(maya, 'Comment').pressSequentially('Half a');
    await submit(adam, 'Add comment', { Comment: 'Start with March' });
    await expect(comments(maya)).toHaveText([/Start with March/]);
    await maya.keyboard.type(' thought');
    await expect(field(maya, 'Comment')).toHaveValue('Half a thought');
  });

  await test.step('a task joins a list while a filter is typed', async () => {
    await goToSection(maya, 'Tasks');
    await field(maya, 'Search').pressSequentially('lap');
    await goToSection(adam, 'Tasks');
    await createTask(adam, 'Order new laptops');
    await expect(taskRows(maya).filter({ hasText: 'Order new laptops' })).toBeVisible();
    await expect(field(maya, 'Search')).toHaveValue('lap');
    await field(maya, 'Search').press('Enter');
    await expect(taskRows(maya)).toHaveText([/Order new laptops/]);
  });
});

test('a refusal, a preview and a confirmation outlast an update', async ({ signIn, scout }) => {
  const maya = await signIn('maya');
  const task = await createTask(maya, 'Order new laptops');
  // Deleting it then asks first.
  await call(maya, 'POST', `${task.path}/children`, { title: 'Compare prices' });
  await button(maya, 'Add comment').click();
  await expect(maya.getByRole('alert')).toContainText('must not be blank');
  await submit(maya, 'Preview', { Comment: 'Half a thought' });
  await expect(section(maya, 'Preview')).toHaveText('Half a thought');
  await taskAction(maya, 'Delete task');
  await expect(maya.getByRole('alertdialog')).toBeVisible();

  await expect(await scout.post(`/api${task.path}/comments`, { data: { body: 'How many?' } })).toBeOK();
  await expect(comments(maya)).toHaveText([/How many\?/]);
  await expect.soft(maya.getByRole('alert')).toBeVisible();
  await expect.soft(section(maya, 'Preview')).toHaveText('Half a thought');
  await answer(maya, 'Delete with subtasks');
  await expect(heading(maya)).toHaveText('Tasks');
});

test('an open page clears when its grant is revoked', async ({ signIn }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  await openTask(maya, 'Review their open-source licences');
  await openTask(olivia, 'Technical due diligence');
  await revoke(olivia, 'Maya Member');
  await expect(heading(maya)).toHaveText('Task not found');
  await expect(maya.locator('body')).not.toContainText(/licences|AGPL/);
  await expect(maya).toHaveTitle('Foldback');
});

test('a page and a list lose a task that is made private, and regain it when it is opened again', async ({ signIn }) => {
  const [maya, adam, victor] = [await signIn('maya'), await signIn('adam'), await signIn('victor')];
  await createTask(maya, 'Plan the offsite');
  const listed = taskRows(victor).filter({ hasText: 'Plan the offsite' });
  await expect(listed).toBeVisible();
  await openTask(adam, 'Plan the offsite');

  await changeVisibility(maya, 'Make private');
  await expect(heading(adam)).toHaveText('Task not found');
  await expect(listed).toHaveCount(0);

  await changeVisibility(maya, 'Open to the company');
  await expect(heading(adam)).toHaveText('Plan the offsite');
  await expect(listed).toBeVisible();

  await test.step('and lose it a second time', async () => {
    await changeVisibility(maya, 'Make private');
    await expect(heading(adam)).toHaveText('Task not found');
    await expect(listed).toHaveCount(0);
  });
});
