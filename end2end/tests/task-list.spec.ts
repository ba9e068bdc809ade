import { expect, test } from '../support/fixtures';
import { answer, button, choose, chosen, field, find, reload, section, toast, visit } from '../support/pages';
import { previewed } from '../support/sharing';
import { search, taskItem, taskRows } from '../support/tasks';

test('filters live in the URL, through a reload and the back button', async ({ signIn }) => {
  const victor = await signIn('victor');
  const rows = taskRows(victor);
  await expect(rows).toHaveCount(5);
  await choose(victor, 'Assignee', 'Forge (agent)');
  await expect(rows).toHaveCount(2);
  await choose(victor, 'Status', 'Done');
  await expect(rows).toHaveText([/Redirect the old pricing URLs/]);
  await expect(victor).toHaveURL(/assignee=agent.*&status=done/);

  await victor.goBack();
  await expect(rows).toHaveCount(2);
  await expect(chosen(victor, 'Status')).toHaveText('Any status');

  await search(victor, 'comparison table');
  await reload(victor);
  await expect(rows).toHaveText([/Build the plan comparison table/]);
  await expect(chosen(victor, 'Assignee')).toHaveText('Forge (agent)');
  await expect(field(victor, 'Search')).toHaveValue('comparison table');

  await victor.getByRole('link', { name: 'Clear filters' }).click();
  await expect(rows).toHaveCount(5);
  await expect(chosen(victor, 'Assignee')).toHaveText('Any assignee');
  await expect(field(victor, 'Search')).toHaveValue('');
});

test('subtasks are nested under their parent, and fold away', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const branch = taskRows(olivia).filter({ hasText: /ACM-[6-9]\D/, visible: true });
  await expect(branch).toHaveText([/Acquire Globex/, /Settle the offer price/, /Technical due diligence/, /open-source licences/]);
  const [top, child, , grandchild] = await branch.evaluateAll((links) => links.map((link) => link.getBoundingClientRect().left));
  expect([top < child, child < grandchild]).toEqual([true, true]);
  await button(olivia, 'Subtasks of ACM-6').click();
  await expect(branch).toHaveText([/Acquire Globex/]);
});

test('a row is edited in place, and several rows at once', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await button(olivia, 'Priority of ACM-5: Low').click();
  await find(olivia, 'hi', 'High');
  await expect(button(olivia, 'Priority of ACM-5: High')).toBeVisible();

  const bar = olivia.getByRole('toolbar');
  for (const task of ['ACM-4', 'ACM-7']) await field(olivia, `Select ${task}`).check();
  await button(bar, 'Status').click();
  await find(olivia, 'In progress');
  await expect(toast(olivia)).toHaveText('Changed 0 of 2 tasks, but not ACM-4, ACM-7. ACM-4: A task in progress needs an assignee');

  await button(bar, 'Assignee').click();
  await find(olivia, 'adam', 'Adam Admin');
  await expect(previewed(olivia, 'Gains access')).toHaveText([/Adam Admin\s*1 task/]);
  await answer(olivia, 'Change');
  await expect(olivia.getByRole('button', { name: /Assignee of ACM-[47]: Adam Admin/ })).toHaveCount(2);
  await button(bar, 'Clear selection').click();
  await expect(bar).toHaveCount(0);
});

test('the focus and the selection follow their tasks when the list changes', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const link = taskItem(olivia, 'Tidy the changelog').getByRole('link');
  await link.press('p');
  await find(olivia, 'crit', 'Critical');
  await expect(taskRows(olivia).first()).toContainText('Tidy the changelog');
  await expect(link).toBeFocused();

  await choose(olivia, 'Priority', 'Critical');
  await expect(taskRows(olivia)).toHaveCount(2);
  for (const task of ['ACM-4', 'ACM-5']) await field(olivia, `Select ${task}`).check();
  for (const [priority, rows] of [['Low', 0], ['Critical', 2]] as const) {
    await olivia.keyboard.press('p');
    await find(olivia, priority);
    await expect(taskRows(olivia)).toHaveCount(rows);
  }
  await olivia.keyboard.press('Escape');
  await expect(olivia.getByRole('toolbar')).toHaveCount(0);
});

test('a card is dragged to another column, or moved by the keyboard', async ({ signIn }) => {
  const maya = await signIn('maya');
  await maya.getByRole('link', { name: 'Board', exact: true }).click();
  await taskItem(section(maya, 'Backlog'), 'Tidy the changelog').dragTo(section(maya, 'To do'));
  const card = taskItem(section(maya, 'To do'), 'Tidy the changelog');
  await card.getByRole('link').press('s');
  await find(maya, 'done', 'Done');
  await expect(taskItem(section(maya, 'Done'), 'Tidy the changelog')).toBeVisible();
  await reload(maya);
  await expect(taskItem(section(maya, 'Done'), 'Tidy the changelog')).toBeVisible();
});

test('a long list loads as it is scrolled, lets go of what is far away, and loses what turns private', async ({ signIn, scout, server }) => {
  const { companyId } = await (await scout.get('/api/agents/me')).json();
  for (let number = 1; number <= 300; number++) {
    await expect(await scout.post(`/api/companies/${companyId}/issues`, { data: { title: `Sample ${number}.` } })).toBeOK();
  }
  const [maya, olivia] = [await signIn('maya'), await signIn('olivia')];
  await visit(maya, '/ACM/issues?sort=oldest');
  const last = taskItem(maya, 'Sample 300.');
  await expect(async () => {
    await maya.mouse.wheel(0, 100_000);
    await expect(last).toBeInViewport({ timeout: 500 });
  }).toPass();
  await expect(taskItem(maya, 'Sample 100.')).toHaveCount(0);

  const hide = { data: { visibility: 'private' }, headers: { Origin: server.url } };
  await expect(await olivia.request.patch('/api/issues/ACM-311', hide)).toBeOK();
  await expect(last).toHaveCount(0);
  await expect(taskItem(maya, 'Sample 299.')).toBeInViewport();
  await maya.evaluate(() => scrollTo(0, 4200));
  await expect(taskItem(maya, 'Sample 100.')).toBeInViewport();
});
