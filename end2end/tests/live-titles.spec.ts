import { call, grant, userId } from '../support/api';
import { expect, test } from '../support/fixtures';
import { statusCard } from '../support/overview';
import { heading, options, visit } from '../support/pages';

const PAGES = ['activity', 'dashboard', 'inbox', 'search?q=Initech', 'access-review', 'issues'];

test("every open page drops a revoked task's title", async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  const task = await call(olivia, 'POST', '~/issues', { title: 'Sue Initech', visibility: 'private' });
  const request = { type: 'request_board_approval', payload: { title: 'Hire lawyers' }, issueIds: [task.id] };
  await call(olivia, 'POST', '~/approvals', request);

  for (const path of PAGES) {
    await test.step(path, async () => {
      const revoke = await grant(olivia, task.identifier, 'Adam Admin');
      const secret = path === 'inbox' ? 'Hire lawyers' : 'Sue Initech';
      await visit(adam, `/ACM/${path}`);
      await expect(adam.getByRole('main')).toContainText(secret);
      // A page looks again when its socket opens. Only once that is over does the test depend on the watch.
      await adam.waitForLoadState('networkidle');
      await revoke();
      await expect(adam.getByRole('main')).not.toContainText(secret);
    });
  }
});

test("an open palette drops a revoked task's title", async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  const task = await call(olivia, 'POST', '~/issues', { title: 'Sue Initech', visibility: 'private' });
  const revoke = await grant(olivia, task.identifier, 'Adam Admin');
  await visit(adam, '/ACM/members');
  await expect(adam.locator('[data-connected]')).toBeAttached();
  await adam.keyboard.press('Control+k');
  await adam.keyboard.type('initech');
  const found = options(adam).filter({ hasText: 'Sue Initech' });
  await expect(found).toBeVisible();

  await revoke();
  await expect(found).toHaveCount(0);
});

test('a saved view that is opened from the dashboard drops a revoked task', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const task = await call(olivia, 'POST', '~/issues', { title: 'Sue Initech', visibility: 'private', priority: 'critical' });
  const revoke = await grant(olivia, task.identifier, 'Maya Member');
  // Enough to push it off the dashboard's card, and out of the latest changes.
  for (let number = 1; number <= 8; number++) await call(olivia, 'POST', '~/issues', { title: `Fire ${number}`, priority: 'critical' });
  await visit(maya, '/ACM/dashboard');
  await maya.waitForLoadState('networkidle');
  await expect(maya.getByRole('main')).not.toContainText('Initech');
  await statusCard(maya, 'Urgent').getByRole('link', { name: /\d+ tasks/ }).click();
  await expect(heading(maya)).toHaveText('Urgent');
  await expect(maya.getByRole('main')).toContainText('Sue Initech');

  await revoke();
  await expect(maya.getByRole('main')).not.toContainText('Initech');
});

test('the list of runs locks the run of a revoked task', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const agent = await call(olivia, 'GET', '/agents/demo-script');
  const task = await call(olivia, 'POST', '~/issues', { title: 'Sue Initech', visibility: 'private', assigneeAgentId: agent.id });
  await expect.poll(() => call(olivia, 'GET', `/issues/${task.id}/runs`)).toMatchObject([{ finishedAt: expect.any(String) as string }]);
  await grant(olivia, task.identifier, 'Maya Member');
  await visit(maya, '/ACM/runs');
  await maya.waitForLoadState('networkidle');
  await expect(maya.getByRole('main')).toContainText(task.identifier);

  await call(olivia, 'POST', `/issues/${task.id}/remove-access`, { subjectType: 'user', subjectId: await userId(olivia, 'Maya Member') });
  await expect(maya.getByRole('main')).not.toContainText(task.identifier);
  await expect(maya.getByRole('main')).toContainText('Private run');
});
