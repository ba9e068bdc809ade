import { expect, test } from '../support/fixtures';
import { button, follow, reload, submit, unfold, visit } from '../support/pages';
import { openTask, relatedWork } from '../support/tasks';

test('a blocker is added and removed, and a private one shows only its identifier', async ({ signIn }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  const deal = await openTask(olivia, 'Acquire Globex');
  const task = await openTask(olivia, 'Tidy the changelog');
  await unfold(olivia, 'Add blocker');
  await submit(olivia, 'Add', { Blocker: deal.identifier });
  await expect(relatedWork(olivia)).toHaveText([/Waits for\s*ACM-\d+ Acquire Globex/]);

  await visit(maya, task.path);
  await expect(relatedWork(maya)).toHaveText([new RegExp(`Waits for\\s*${deal.identifier} is private`)]);
  await expect(relatedWork(maya).locator('a')).toHaveCount(0);
  // The source, because it also carries the data for hydration.
  expect(await maya.content()).not.toContain('Globex');

  await button(olivia, `Remove blocker ${deal.identifier}`).click();
  await expect(relatedWork(olivia)).toHaveCount(0);
  expect(await reload(maya)).toBe(200);
  await expect(relatedWork(maya)).toHaveCount(0);
});

test('a comment that names a task shows on both tasks', async ({ signIn }) => {
  const maya = await signIn('maya');
  const named = await openTask(maya, 'Renew the TLS certificates');
  const task = await openTask(maya, 'Tidy the changelog');
  await submit(maya, 'Add comment', { Comment: `Note ${named.identifier} in it.` });
  await expect(relatedWork(maya)).toHaveText([/Mentions\s*ACM-\d+ Renew the TLS certificates/]);
  await follow(maya, 'Renew the TLS certificates');
  await expect(relatedWork(maya)).toHaveText([new RegExp(`Mentioned in\\s*${task.identifier} Tidy the changelog`)]);
});
