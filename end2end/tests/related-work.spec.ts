import { call, holdBack } from '../support/api';
import { expect, test } from '../support/fixtures';
import { button, find, follow, fromMenu, reload, section, submit, toast, visit } from '../support/pages';
import { relatedWork } from '../support/tasks';

test('a blocker is added and removed, and a private one shows only its identifier', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await visit(olivia, '/issues/ACM-5');
  await fromMenu(olivia, 'Task actions', 'Add blocker');
  await find(olivia, 'acm-6', 'Acquire Globex');
  await expect(relatedWork(olivia)).toHaveText([/Waits for\s*ACM-6 Acquire Globex/]);

  await visit(maya, '/issues/ACM-5');
  await expect(relatedWork(maya)).toHaveText([/Waits for\s*ACM-6 is private/]);
  await expect(relatedWork(maya).locator('a')).toHaveCount(0);
  // The source, because it also carries the data for hydration.
  expect(await maya.content()).not.toContain('Globex');

  await button(olivia, 'Remove blocker ACM-6').click();
  await expect(section(olivia, 'Related work')).toHaveCount(0);
  expect(await reload(maya)).toBe(200);
  await expect(relatedWork(maya)).toHaveCount(0);
});

test('two blockers that are removed on a slow link both go, and a circle is refused', async ({ signIn }) => {
  const maya = await signIn('maya');
  await call(maya, 'PATCH', '/issues/ACM-5', { blockedByIssueIds: ['ACM-4', 'ACM-12', 'ACM-13'] });
  await visit(maya, '/issues/ACM-5');
  const release = await holdBack(maya, 'update_issue');
  await button(maya, 'Remove blocker ACM-12').click();
  await button(maya, 'Remove blocker ACM-13').click();
  await expect(relatedWork(maya)).toHaveText([/ACM-4/]);
  release();
  const blockers = async (): Promise<unknown> => (await call<{ blockedBy: unknown }>(maya, 'GET', '/issues/ACM-5')).blockedBy;
  await expect.poll(blockers).toMatchObject([{ identifier: 'ACM-4' }]);

  await follow(maya, 'Renew the TLS certificates');
  await fromMenu(maya, 'Task actions', 'Add blocker');
  await find(maya, 'tidy the change', 'Tidy the changelog');
  await expect(toast(maya)).toContainText('wait');
  await expect(relatedWork(maya)).toHaveText([/Holds up\s*ACM-5/]);
});

test('a comment that names a task shows on both tasks', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/issues/ACM-5');
  await submit(maya, 'Add comment', { Comment: 'Note ACM-4 in it.' });
  await expect(relatedWork(maya)).toHaveText([/Mentions\s*ACM-4 Renew the TLS certificates/]);
  await follow(maya, 'Renew the TLS certificates');
  await expect(relatedWork(maya)).toHaveText([/Mentioned in\s*ACM-5 Tidy the changelog/]);
});
