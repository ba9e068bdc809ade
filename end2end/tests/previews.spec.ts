import { expect, test } from '../support/fixtures';
import { answer, button, choose, chosen, field, follow, goToSection, heading, visit } from '../support/pages';
import { offerTo, panel, previewed, reasons, revokeButton } from '../support/sharing';
import { createSubtask, createTask, openTask } from '../support/tasks';

test('each change of a task says first who gains and who loses, and Cancel leaves it alone', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const deal = await openTask(olivia, 'Acquire Globex');
  await offerTo(olivia, 'Adam Admin');
  await expect(previewed(olivia, 'Gains access')).toHaveText([/Adam Admin\s*4 tasks/]);
  await answer(olivia, 'Share');

  await goToSection(olivia, 'Tasks');
  await createTask(olivia, 'Plan the offsite');
  await createSubtask(olivia, 'Book the venue');
  await follow(olivia, 'Plan the offsite');
  await button(panel(olivia), 'Make private').click();
  await expect(previewed(olivia, 'Loses access').filter({ hasText: 'Adam Admin' })).toContainText('2 tasks');
  await answer(olivia, 'Make private');

  await choose(olivia, 'Assignee', 'Maya Member');
  await expect(previewed(olivia, 'Gains access')).toHaveText([/Maya Member\s*2 tasks/]);
  await answer(olivia, 'Cancel');
  await expect(chosen(olivia, 'Assignee')).toHaveText('Nobody');

  await button(panel(olivia), 'Publish').click();
  await expect(previewed(olivia, 'Gains access').filter({ hasText: 'Victor Viewer' })).toContainText('1 task');
  await answer(olivia, 'Cancel');

  await field(olivia, 'Parent').fill(deal.identifier);
  await field(olivia, 'Parent').press('Enter');
  await expect(previewed(olivia, 'Gains access')).toHaveText([/Adam Admin\s*2 tasks/]);
  await answer(olivia, 'Change');

  await follow(olivia, 'Acquire Globex');
  await revokeButton(olivia, 'Adam Admin').click();
  await expect(previewed(olivia, 'Loses access')).toHaveText([/Adam Admin\s*6 tasks/]);
});

test('a manager through the work above gets the preview too, and a mere reader a warning', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const deal = await openTask(olivia, 'Acquire Globex');
  await offerTo(olivia, 'Maya Member');
  await answer(olivia, 'Share');

  await visit(maya, deal.path);
  await choose(maya, 'Assignee', 'Maya Member');
  await expect(maya.getByRole('dialog')).toContainText('A new assignee keeps access until it is revoked');
  await answer(maya, 'Cancel');

  await goToSection(maya, 'Tasks');
  const offsite = await createTask(maya, 'Plan the offsite');
  await button(panel(maya), 'Make private').click();
  await answer(maya, 'Make private');
  await offerTo(maya, 'Olivia Owner');
  await answer(maya, 'Share');
  await expect(reasons(maya, 'Olivia Owner')).toHaveCount(1);
  await visit(olivia, offsite.path);
  const venue = await createSubtask(olivia, 'Book the venue');

  await visit(maya, venue.path);
  await choose(maya, 'Assignee', 'Adam Admin');
  await expect(previewed(maya, 'Gains access')).toHaveText([/Adam Admin\s*1 task/]);
});

test('hiding a project says who loses its tasks', async ({ signIn }) => {
  const adam = await signIn('adam');
  await goToSection(adam, 'Projects');
  await follow(adam, 'Website');
  await button(panel(adam), 'Make private').click();
  await expect(previewed(adam, 'Loses access').filter({ hasText: 'Victor Viewer' })).toContainText(/\d+ tasks/);
  await answer(adam, 'Make private');
  await expect(panel(adam).getByRole('heading')).toHaveText('Private');
});

test('a share can end by itself, and the open page then clears', async ({ signIn }) => {
  const [olivia, adam] = [await signIn('olivia'), await signIn('adam')];
  const deal = await openTask(olivia, 'Acquire Globex');
  await choose(panel(olivia), 'For', '1 week');
  await offerTo(olivia, 'Adam Admin');
  await answer(olivia, 'Share');
  await expect(reasons(olivia, 'Adam Admin')).toContainText(['Shared · ends in 7 days']);
  expect(await visit(adam, deal.path)).toBe(200);

  const grants = `/api${deal.path}/access-grants`;
  const all = (await (await olivia.request.get(grants)).json()) as { source: string; subjectId: string }[];
  const subjectId = all.find((grant) => grant.source === 'explicit')?.subjectId;
  const data = { subjectType: 'user', subjectId, expiresAt: new Date(Date.now() + 5000).toISOString() };
  await expect(await olivia.request.post(grants, { data, headers: { Origin: new URL(olivia.url()).origin } })).toBeOK();
  await expect(heading(adam)).toHaveText('Task not found', { timeout: 60_000 });
});
