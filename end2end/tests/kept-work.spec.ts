import { call } from '../support/api';
import { decide, requestApproval, revise } from '../support/approvals';
import { attach } from '../support/files';
import { expect, test } from '../support/fixtures';
import { filterBy } from '../support/list';
import { statusCard } from '../support/overview';
import { answer, button, dialog, find, fromMenu, goToSection, heading, property, row, section, submit, visit } from '../support/pages';
import { relatedWork } from '../support/tasks';

test('an earlier title and description are restored, and the present ones kept', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  await call(adam, 'PATCH', '/issues/ACM-5', { title: 'Rewrite the changelog', description: 'Start with April.' });
  await call(maya, 'PATCH', '/issues/ACM-5', { title: 'Sort the changelog', description: 'Start with March.' });
  await visit(maya, '/issues/ACM-5');
  await visit(adam, '/issues/ACM-5');

  await fromMenu(adam, 'Task actions', 'Earlier versions');
  const versions = dialog(adam, 'Earlier versions').getByRole('listitem');
  await expect(versions).toHaveText([/Rewrite the changelog.*by Maya Member.*Start with April/, /Tidy the changelog/]);
  await versions.first().locator('summary').click();
  await button(versions.first(), 'Restore this version').click();
  await answer(adam, 'Restore');
  await expect(maya.locator('.prose').first()).toHaveText('Start with April.');
  await expect(heading(maya)).toHaveText('Rewrite the changelog');
  await expect(versions).toHaveText([/Start with March/, /Start with April/, /Tidy the changelog/]);

  for (let number = 1; number <= 8; number++) await call(maya, 'PATCH', '/issues/ACM-5', { title: `Title ${number}` });
  await button(adam, 'Older versions').click();
  await expect(versions).toHaveText([/Tidy the changelog/]);
});

test('an approval keeps its earlier payload and note', async ({ signIn }) => {
  const maya = await signIn('maya');
  const olivia = await signIn('olivia');
  await goToSection(maya, 'Approvals');
  await visit(olivia, await requestApproval(maya, 'Buy ten laptops'));
  await decide(olivia, 'Request revision', 'Five will do');
  await revise(maya, { Request: 'Buy five laptops' });

  await expect(heading(olivia)).toHaveText('Buy five laptops');
  const earlier = section(olivia, 'Earlier versions').getByRole('listitem');
  await expect(earlier).toHaveText([/Olivia Owner: Five will do/]);
  await earlier.locator('summary').click();
  await expect(property(earlier, 'Title')).toHaveText('Buy ten laptops');
});

test("a saved view is its maker's until they share it", async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await filterBy(maya, 'Priority', 'Low');
  await button(maya, 'Save view').click();
  await submit(dialog(maya, 'Save view'), 'Save', { Name: 'Job hunt' });
  await expect(heading(maya)).toHaveText('Job hunt');
  await goToSection(olivia, 'Dashboard');
  await expect(statusCard(olivia, 'Urgent')).toBeVisible();
  await expect(olivia.locator('body')).not.toContainText('Job hunt');

  await fromMenu(maya, 'View actions', 'Share');
  await answer(maya, 'Share');
  await expect(statusCard(olivia, 'Job hunt')).toContainText('Maya Member shares it');
  await fromMenu(maya, 'View actions', 'Stop sharing');
  await answer(maya, 'Stop sharing');
  await expect(olivia.locator('body')).not.toContainText('Job hunt');
  await goToSection(maya, 'Dashboard');
  await expect(statusCard(maya, 'Job hunt')).toContainText('Only you see it');
});

test("a manager's other edits keep a locked blocker, until they take it off", async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await call(olivia, 'PATCH', '/issues/ACM-5', { blockedByIssueIds: ['ACM-6'] });
  await visit(maya, '/issues/ACM-5');
  await fromMenu(maya, 'Task actions', 'Add blocker');
  await find(maya, 'ACM-4');
  await expect(relatedWork(maya)).toHaveCount(2);
  await button(maya, 'Remove blocker ACM-4').click();
  await expect(relatedWork(maya)).toHaveText([/ACM-6 is private/]);

  await button(maya, 'Remove blocker ACM-6').click();
  await answer(maya, 'Remove');
  await expect(section(maya, 'Related work')).toHaveCount(0);
});

test('someone who does not manage a task is offered to delete only what they added', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  for (const [page, name] of [[olivia, 'olivia'], [maya, 'maya']] as const) {
    await call(page, 'POST', '/issues/ACM-9/work-products', { type: 'document', provider: 'mail', title: `${name}-report` });
    await call(page, 'PUT', '/issues/ACM-9/documents/' + name, { title: name, format: 'markdown', body: 'Notes' });
    await visit(page, '/issues/ACM-9');
    await attach(page, `${name}.txt`, 'text/plain', name);
    await expect(button(page, `Delete ${name}.txt`)).toBeVisible();
  }
  await expect(button(maya, 'Remove maya-report')).toBeVisible();
  await expect(row(maya, 'olivia.txt').getByRole('button')).toHaveCount(0);
  await expect(row(maya, 'olivia-report').getByRole('button')).toHaveCount(0);
  await expect(button(olivia, 'Delete maya.txt')).toBeVisible();
  await expect(button(olivia, 'Remove maya-report')).toBeVisible();

  for (const [page, key, count] of [[maya, 'maya', 1], [maya, 'olivia', 0], [olivia, 'maya', 1]] as const) {
    await visit(page, `/issues/ACM-9/documents/${key}`);
    await expect(button(page, 'Document actions')).toHaveCount(count);
  }
});
