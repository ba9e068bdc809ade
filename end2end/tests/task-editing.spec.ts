import { call, failNext, holdBack } from '../support/api';
import { expect, test } from '../support/fixtures';
import { button, choose, chosen, field, find, follow, goToSection, heading, reload, section, submit, toast, visit } from '../support/pages';
import { description, editDescription, happenings, openTask, taskAction } from '../support/tasks';

const CONFLICT = 'Someone changed this while you typed';

test('properties, title and description are edited in place, and the thread tells of each change', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
  // Scout has no command, so no run changes the status meanwhile.
  await choose(maya, 'Assignee', 'Scout');
  await choose(maya, 'Assignee', 'Adam Admin');
  await choose(maya, 'Status', 'In progress');
  await chosen(maya, 'Parent').click();
  await find(maya, 'ACM-1', 'Launch the new pricing page');
  await expect(maya.getByRole('navigation', { name: 'Breadcrumb' })).toContainText('Launch the new pricing page');

  await test.step('E gives the title the focus, so typing fires no shortcut', async () => {
    await maya.keyboard.type('e, says Maya');
    await maya.keyboard.press('Enter');
    await expect(heading(maya)).toHaveText('Tidy the changelog, says Maya');
  });

  await test.step('a press edits, and Escape discards', async () => {
    await heading(maya).click();
    await field(maya, 'Title').fill('Never mind');
    await maya.keyboard.press('Escape');
    await expect(field(maya, 'Title')).toHaveCount(0);
    await editDescription(maya);
    await submit(maya, 'Save', { Description: 'Newest *first*' });
    await expect(field(maya, 'Description')).toHaveCount(0);
    await description(maya).click();
    await expect(field(maya, 'Description')).toHaveValue('Newest *first*');
  });

  await reload(maya);
  await expect(heading(maya)).toHaveText('Tidy the changelog, says Maya');
  await expect(chosen(maya, 'Assignee')).toHaveText('Adam Admin');
  await expect(chosen(maya, 'Status')).toHaveText('In progress');
  await expect(maya.getByRole('emphasis')).toHaveText('first');
  await expect(happenings(maya)).toContainText([
    'Maya Member changed the assignee from Scout to Adam Admin',
    /Maya Member changed the status from .+ to In progress/,
    'Maya Member set the parent to ACM-1 Launch the new pricing page',
    'Maya Member changed the title from Tidy the changelog to Tidy the changelog, says Maya',
    'Maya Member edited the description',
  ]);
});

test('an edit shows before it is saved, and goes back if it is refused or fails', async ({ signIn }) => {
  const adam = await signIn('adam');
  await openTask(adam, 'Renew the TLS certificates');
  const status = chosen(adam, 'Status');
  const before = await status.innerText();

  const release = await holdBack(adam, 'update_issue');
  await choose(adam, 'Status', 'In progress');
  await expect(status).toHaveText('In progress');
  release();
  await expect(adam.locator('aside .refused')).toBeVisible();
  await expect(toast(adam)).toHaveText('A task in progress needs an assignee');
  await expect(status).toHaveText(before);

  await failNext(adam, 'update_issue');
  await choose(adam, 'Status', 'Done');
  await expect(toast(adam)).toContainText('Cannot reach the server');
  await expect(status).toHaveText(before);

  await test.step('a title that fails comes back to its field', async () => {
    await failNext(adam, 'update_issue');
    await taskAction(adam, 'Edit title');
    await field(adam, 'Title').fill('Renew them all');
    await adam.keyboard.press('Enter');
    await expect(adam.getByRole('alert')).toContainText('Cannot reach the server');
    await expect(heading(adam)).toHaveText('Renew the TLS certificates');
    await field(adam, 'Title').press('Enter');
    await expect(heading(adam)).toHaveText('Renew them all');
    await expect(happenings(adam).last()).toContainText('changed the title');
  });
});

test('the later of two edits is refused and kept, even on a page that has not caught up', async ({ signIn }) => {
  const [maya, adam] = [await signIn('maya'), await signIn('adam')];
  await visit(maya, '/issues/ACM-5');
  await editDescription(maya);
  const release = await holdBack(maya, 'get_task_sections');
  await call(adam, 'PATCH', '/issues/ACM-5', { description: 'Start with April.' });
  await submit(maya, 'Save', { Description: 'Start with March.' });
  await expect(maya.getByRole('alert')).toContainText(CONFLICT);
  release();
  await expect(description(maya)).toHaveText('Start with April.');
  await expect(description(maya)).toBeVisible();
  await expect(field(maya, 'Description')).toHaveValue('Start with March.');

  await test.step('a save that fails keeps the text too', async () => {
    await failNext(maya, 'update_issue');
    await button(maya, 'Save').click();
    await expect(maya.getByRole('alert')).toContainText('Cannot reach the server');
  });

  await test.step("someone's new title is no conflict, and is not undone", async () => {
    await call(adam, 'PATCH', '/issues/ACM-5', { title: 'Rewrite the changelog' });
    await button(maya, 'Save').click();
    await expect(description(maya)).toHaveText('Start with March.');
    await expect(heading(maya)).toHaveText('Rewrite the changelog');
  });

  await test.step('a title is checked too', async () => {
    await taskAction(maya, 'Edit title');
    await field(maya, 'Title').fill("Maya's title");
    await call(adam, 'PATCH', '/issues/ACM-5', { title: "Adam's title" });
    await maya.keyboard.press('Enter');
    await expect(maya.getByRole('alert')).toContainText(CONFLICT);
    await expect(heading(maya)).toHaveText("Adam's title");
    await expect(field(maya, 'Title')).toHaveValue("Maya's title");
  });
});

test('unsent text outlasts leaving the page, a reload, and the task itself', async ({ signIn }) => {
  const [maya, adam] = [await signIn('maya'), await signIn('adam')];
  await openTask(maya, 'Tidy the changelog');
  await editDescription(maya);
  await field(maya, 'Description').fill('A long plan');
  await field(maya, 'Comment').fill('Half a thought');
  await choose(maya, 'Priority', 'High');
  await expect(happenings(maya)).toContainText(['changed the priority']);
  await expect(field(maya, 'Comment')).toHaveValue('Half a thought');
  await openTask(maya, 'Renew the TLS certificates');
  await expect(field(maya, 'Description')).toHaveCount(0);
  await expect(field(maya, 'Comment')).toHaveValue('');
  await openTask(maya, 'Tidy the changelog');
  await expect(field(maya, 'Description')).toHaveValue('A long plan');
  await reload(maya);
  await expect(field(maya, 'Comment')).toHaveValue('Half a thought');

  await visit(adam, '/issues/ACM-5');
  await taskAction(adam, 'Delete task');
  await expect(heading(adam)).toHaveText('Tasks');
  await expect(heading(maya)).toHaveText('Task not found');
  await expect(section(maya, 'Your unsent text')).toContainText(/A long plan\s*Half a thought/);
  await button(maya, 'Discard').click();
  await expect(section(maya, 'Your unsent text')).toHaveCount(0);
});

test('ticks hit their boxes, and one on a text that has changed is refused', async ({ signIn }) => {
  const maya = await signIn('maya');
  const saved = async (): Promise<string> => (await call<{ description: string }>(maya, 'GET', '/issues/ACM-5')).description;
  await call(maya, 'PATCH', '/issues/ACM-5', { description: '```\n- [ ] code\n```\n\n- [ ] one\n- [ ] two\n- [ ] three' });
  await visit(maya, '/issues/ACM-5');
  const boxes = description(maya).getByRole('checkbox');

  const release = await holdBack(maya, 'tick_checklist');
  await boxes.nth(0).check();
  await boxes.nth(2).check();
  release();
  await expect.poll(saved).toBe('```\n- [ ] code\n```\n\n- [x] one\n- [ ] two\n- [x] three');
  await expect(field(maya, 'Description')).toHaveCount(0);

  const catchUp = await holdBack(maya, 'get_task_sections');
  await call(maya, 'PATCH', '/issues/ACM-5', { description: '- [ ] Deploy\n- [ ] Delete the database' });
  await boxes.nth(1).click();
  await expect(toast(maya)).toContainText('Someone has changed this text');
  await expect(boxes.nth(1)).not.toBeChecked();
  catchUp();
  await expect(boxes).toHaveCount(2);
  expect(await saved()).not.toContain('[x]');
});

test('a second task opens while the first is still loading', async ({ signIn }) => {
  const maya = await signIn('maya');
  const release = await holdBack(maya, 'get_task_page');
  const asked = maya.waitForRequest('**/rpc/get_task_page*');
  await maya.getByRole('main').getByRole('link', { name: 'Tidy the changelog' }).click();
  await asked;
  await goToSection(maya, 'Tasks');
  await maya.getByRole('main').getByRole('link', { name: 'Launch the new pricing page' }).click();
  release();
  await expect(heading(maya)).toHaveText('Launch the new pricing page');
  await follow(maya, 'Redirect the old pricing URLs');
});

test('a double click on Run now starts one run, which joins the thread', async ({ signIn }) => {
  const maya = await signIn('maya');
  const agent = await call(maya, 'GET', '/agents/demo-script');
  const task = await call(maya, 'POST', '~/issues', { title: 'Count the stock', status: 'backlog', assigneeAgentId: agent.id });
  await visit(maya, `/issues/${task.identifier}`);
  const wakes: string[] = [];
  maya.on('request', (request) => {
    if (/\/rpc\/(wake_agent|invoke_heartbeat)/.test(request.url())) wakes.push(request.url());
  });
  await button(maya, 'Run now').dblclick();
  await expect(maya).toHaveURL(/\/runs\//);
  await maya.goBack();
  await expect(happenings(maya).filter({ hasText: 'started a run' }).first()).toContainText('Succeeded');
  expect(wakes).toHaveLength(1);
});

test('a viewer reads a task and is offered no way to change it', async ({ signIn }) => {
  const victor = await signIn('victor');
  await expect(button(victor, 'New task')).toHaveCount(0);
  await openTask(victor, 'Launch the new pricing page');
  const main = victor.getByRole('main');
  await expect(main).toContainText('The copy is final.');
  await expect(chosen(victor, 'Status')).toHaveText('In progress');
  await heading(victor).click();
  await victor.keyboard.press('e');
  await expect(main.locator('.task-page').locator('button:enabled, textarea, input:enabled')).toHaveCount(0);
  await button(victor, 'Task actions').click();
  await expect(victor.getByRole('menuitem')).toHaveText(['Earlier versions', 'History']);
});
