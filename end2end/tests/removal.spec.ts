import { call, failNext, grant, holdBack, userId } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, choose, chosen, heading, toast, unfold, visit } from '../support/pages';
import { extraStep, panel, previewed, readers, revokeButton } from '../support/sharing';

test('revoking offers to remove someone whom a subtask of their own would keep in', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const own = await call(maya, 'POST', '~/issues', { title: 'Call their lawyers', parentId: 'ACM-8' });
  await visit(maya, `/issues/${own.identifier}`);

  await visit(olivia, '/issues/ACM-8');
  await revokeButton(olivia, 'Maya Member').click();
  await expect(previewed(olivia, 'Loses access')).toHaveText([/Maya Member\s*2 tasks/]);
  await extraStep(olivia, 'Also remove Maya Member from this task and everything under it').check();
  await expect(previewed(olivia, 'Loses access')).toHaveText([/Maya Member\s*3 tasks/]);
  await answer(olivia, 'Revoke');
  await expect(heading(maya)).toHaveText('Task not found');

  await visit(olivia, `/issues/${own.identifier}`);
  await expect(chosen(olivia, 'Responsible')).toHaveText('Olivia Owner');
  await visit(olivia, '/ACM/activity');
  await expect(olivia.getByRole('main')).toContainText('Olivia Owner removed someone from ACM-8');
});

test('someone who only owns a task further down can be removed from the top', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const revoke = await grant(olivia, 'ACM-7', 'Maya Member');
  const own = await call(maya, 'POST', '~/issues', { title: 'Ask the bank', parentId: 'ACM-7' });
  await revoke();

  await visit(olivia, '/issues/ACM-7');
  await unfold(olivia, 'Remove someone');
  await choose(olivia, 'Person or agent to remove', 'Maya Member');
  await failNext(olivia, 'remove_access');
  await button(olivia, 'Preview removal').click();
  await expect(previewed(olivia, 'Loses access')).toHaveText([/Maya Member\s*1 task/]);
  await answer(olivia, 'Remove');
  await expect(olivia.getByRole('alert')).toContainText('Cannot reach the server');
  expect(await visit(maya, `/issues/${own.identifier}`)).toBe(200);

  const release = await holdBack(olivia, 'remove_access');
  await button(olivia, 'Preview removal').click();
  await answer(olivia, 'Remove');
  await expect(panel(olivia).locator('form[data-busy]')).toHaveCount(1);
  release();
  await expect(toast(olivia)).toHaveText('Removed Maya Member');
  await expect(heading(maya)).toHaveText('Task not found');
});

test('removing a project member offers to end their assignments too', async ({ signIn }) => {
  const adam = await signIn('adam');
  const maya = await signIn('maya');
  const mayaId = await userId(adam, 'Maya Member');
  const people = await call(adam, 'GET', '/projects/people');
  await call(adam, 'POST', '/projects/people/access-members', { subjectType: 'user', subjectId: mayaId });
  const task = await call(adam, 'POST', '~/issues', { title: 'Book appraisals', projectId: people.id, assigneeUserId: mayaId });
  await visit(maya, `/issues/${task.identifier}`);

  await visit(adam, '/projects/people');
  await button(adam, 'Remove Maya Member').click();
  await extraStep(adam, 'Also remove Maya Member from this project and all its tasks').check();
  await expect(previewed(adam, 'Loses access')).toHaveText([/Maya Member\s*2 tasks/]);
  await answer(adam, 'Remove');
  await expect(readers(adam)).toHaveCount(2);
  await expect(heading(maya)).toHaveText('Task not found');
});

test('the access review makes the same offer', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const own = await call(maya, 'POST', '~/issues', { title: 'Call their lawyers', parentId: 'ACM-8' });
  await visit(olivia, '/ACM/access-review');
  await olivia.getByRole('checkbox', { name: 'Maya Member: Shared on ACM-8' }).check();
  await button(olivia, 'Revoke ticked grants').click();
  await extraStep(olivia, 'Also remove Maya Member').check();
  await answer(olivia, 'Revoke');
  await expect(toast(olivia)).toHaveText('Removed Maya Member');
  expect(await visit(maya, `/issues/${own.identifier}`)).toBe(404);
});
