import { call, failNext, recordCalls, setVisibility } from '../support/api';
import { expect, test } from '../support/fixtures';
import { groupHeading, showAs } from '../support/list';
import { button, follow, section, visit } from '../support/pages';
import { taskItem, taskRows } from '../support/tasks';

test('a comment costs a list one small request at most, and a hidden tab none', async ({ signIn }) => {
  const maya = await signIn('maya');
  const olivia = await signIn('olivia');
  // A comment on a task that she follows would also raise the count of her inbox.
  for (const task of ['ACM-3', 'ACM-4']) await call(maya, 'DELETE', `/issues/${task}/follow`);
  await showAs(maya, 'Board');
  const calls = await recordCalls(maya);

  // ACM-3 is finished, and so not on the board. The socket keeps the order, so its frame is handled first.
  await call(olivia, 'POST', '/issues/ACM-3/comments', { body: 'Thanks' });
  const reply = maya.waitForResponse('**/rpc/check_tasks*');
  await call(olivia, 'POST', '/issues/ACM-4/comments', { body: 'On it' });
  const response = await reply;
  expect(response.request().postDataJSON()).toMatchObject({ ids: [expect.any(String)], edited: false });
  expect((await response.body()).length).toBeLessThan(1500);
  expect(calls).toEqual(['check_tasks']);

  await setVisibility(maya, 'hidden');
  await call(olivia, 'POST', '~/issues', { title: 'Water the plants', status: 'todo' });
  await call(olivia, 'PATCH', '/issues/ACM-5', { status: 'in_review' });
  await expect(taskItem(section(olivia, 'In review'), 'changelog')).toBeVisible();
  await recordCalls(maya);
  expect(calls).toEqual(['check_tasks']);

  await setVisibility(maya, 'visible');
  await expect(taskItem(section(maya, 'To do'), 'Water the plants')).toBeVisible();
  await expect(taskItem(section(maya, 'In review'), 'changelog')).toBeVisible();
  expect(calls.filter((name) => name.includes('task'))).toEqual(['check_tasks', 'check_tasks']);
});

test('a long list loads as it is scrolled, stays small, is found again by Back, and loses what turns private', async ({ signIn, scout }) => {
  const { companyId } = (await (await scout.get('/api/agents/me')).json()) as { companyId: string };
  for (let number = 1; number <= 300; number++) {
    await expect(await scout.post(`/api/companies/${companyId}/issues`, { data: { title: `Sample ${number}.` } })).toBeOK();
  }
  const maya = await signIn('maya');
  await visit(maya, '/ACM/issues?sort=oldest&status=backlog&visibility=open');
  await expect(groupHeading(maya, 'Backlog')).toHaveText(/301$/);
  await recordCalls(maya);
  await expect(taskRows(maya)).toHaveCount(30);

  await failNext(maya, 'list_task_group');
  await maya.mouse.wheel(0, 100_000);
  await button(maya, 'Could not load more. Try again').click();
  const last = taskItem(maya, 'Sample 300.');
  await expect(async () => {
    await maya.mouse.wheel(0, 100_000);
    await expect(last).toBeInViewport({ timeout: 500 });
  }).toPass();
  expect(await taskRows(maya).count()).toBeLessThan(100);

  await maya.evaluate(() => scrollTo(0, 7400));
  const middle = taskItem(maya, 'Sample 200.');
  await expect(middle).toBeInViewport();
  const place = await middle.boundingBox();
  await follow(maya, 'Sample 200.');
  await maya.goBack();
  await expect(middle).toBeInViewport();
  expect(await middle.boundingBox()).toEqual(place);

  const olivia = await signIn('olivia');
  await call(olivia, 'PATCH', '/issues/ACM-220', { visibility: 'private' });
  await expect(middle).toHaveCount(0);
  await expect(groupHeading(maya, 'Backlog')).toHaveText(/300$/);
  await expect(taskItem(maya, 'Sample 201.')).toBeInViewport();
});
