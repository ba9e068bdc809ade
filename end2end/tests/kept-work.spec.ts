import { call, failNext, holdBack } from '../support/api';
import { requestApproval } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import { statusCard } from '../support/overview';
import { answer, button, field, goToSection, heading, property, row, section, submit, unfold, visit } from '../support/pages';
import { relatedWork } from '../support/tasks';

test('the later of two edits is refused and kept, and an earlier version can be restored', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  for (const page of [maya, adam]) {
    await visit(page, '/issues/ACM-5');
    await unfold(page, 'Edit');
  }
  await field(maya, 'Description').fill('Start with March.');
  await submit(adam, 'Save', { Title: 'Rewrite the changelog', Description: 'Start with April.' });
  await expect(heading(maya)).toHaveText('Rewrite the changelog');

  await button(maya, 'Save').click();
  await expect(maya.getByRole('alert')).toContainText('Someone changed this while you typed');
  await expect(field(maya, 'Description')).toHaveValue('Start with March.');
  await expect(maya.locator('.prose').first()).toHaveText('Start with April.');

  await failNext(maya, 'update_issue');
  await button(maya, 'Save').click();
  await expect(maya.getByRole('alert')).toContainText('Cannot reach the server');
  await button(maya, 'Save').click();
  await expect(adam.locator('.prose').first()).toHaveText('Start with March.');
  await expect(heading(adam)).toHaveText('Rewrite the changelog');

  await adam.getByRole('link', { name: 'Earlier versions' }).click();
  const versions = section(adam, 'Earlier versions').getByRole('listitem');
  await expect(versions).toHaveText([/Rewrite the changelog.*by Maya Member.*Start with April/, /Tidy the changelog/]);
  await versions.first().locator('summary').click();
  await button(versions.first(), 'Restore this version').click();
  await answer(adam, 'Restore');
  await expect(maya.locator('.prose').first()).toHaveText('Start with April.');
  await expect(versions).toHaveCount(3);
});

test('a refused edit can be sent again before a slow page has caught up', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  await visit(maya, '/issues/ACM-5');
  await unfold(maya, 'Edit');
  const release = await holdBack(maya, 'get_issue_page');
  await call(adam, 'PATCH', '/issues/ACM-5', { description: 'Start with April.' });
  await submit(maya, 'Save', { Description: 'Start with March.' });
  await expect(maya.getByRole('alert')).toContainText('Someone changed this while you typed');
  release();
  await expect(maya.locator('.prose').first()).toHaveText('Start with April.');
  await button(maya, 'Save').click();
  await expect(maya.locator('.prose').first()).toHaveText('Start with March.');
});

test('an approval keeps its earlier payload and note', async ({ signIn }) => {
  const maya = await signIn('maya');
  const olivia = await signIn('olivia');
  await goToSection(maya, 'Approvals');
  await visit(olivia, await requestApproval(maya, 'Buy ten laptops'));
  await submit(olivia, 'Request revision', { Note: 'Five will do' });
  await unfold(maya, 'Revise');
  await submit(maya, 'Resubmit', { Request: 'Buy five laptops' });

  await expect(heading(olivia)).toHaveText('Buy five laptops');
  const earlier = section(olivia, 'Earlier versions').getByRole('listitem');
  await expect(earlier).toHaveText([/Olivia Owner: Five will do/]);
  await earlier.locator('summary').click();
  await expect(property(earlier, 'Title')).toHaveText('Buy ten laptops');
});

test("a status card is its maker's until they share it", async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await goToSection(maya, 'Dashboard');
  await unfold(maya, 'New card');
  await submit(maya, 'Save card', { Name: 'Job hunt' });
  await expect(statusCard(maya, 'Job hunt')).toContainText('Only you see this card.');
  await goToSection(olivia, 'Dashboard');
  await expect(olivia.getByRole('main')).not.toContainText('Job hunt');

  await button(maya, 'Share Job hunt').click();
  await answer(maya, 'Share');
  await expect(statusCard(olivia, 'Job hunt')).toContainText('Maya Member shares this card.');
  await button(maya, 'Stop sharing Job hunt').click();
  await expect(statusCard(maya, 'Job hunt')).toContainText('Only you see this card.');
  await expect(olivia.getByRole('main')).not.toContainText('Job hunt');
});

test("a manager's other edits keep a locked blocker, until they take it off", async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await call(olivia, 'PATCH', '/issues/ACM-5', { blockedByIssueIds: ['ACM-6'] });
  await visit(maya, '/issues/ACM-5');
  await unfold(maya, 'Add blocker');
  await submit(maya, 'Add', { Blocker: 'ACM-4' });
  await expect(relatedWork(maya)).toHaveCount(2);
  await button(maya, 'Remove blocker ACM-4').click();
  await expect(relatedWork(maya)).toHaveText([/ACM-6 is private/]);

  await button(maya, 'Remove blocker ACM-6').click();
  await answer(maya, 'Remove');
  await expect(relatedWork(maya)).toHaveCount(0);
});

test('someone who does not manage a task is offered to delete only what they added', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  for (const [page, name] of [[olivia, 'olivia'], [maya, 'maya']] as const) {
    await call(page, 'POST', '/issues/ACM-9/work-products', { type: 'document', provider: 'mail', title: `${name}-report` });
    await call(page, 'PUT', '/issues/ACM-9/documents/' + name, { title: name, format: 'markdown', body: 'Notes' });
    await visit(page, '/issues/ACM-9');
    await page.getByLabel('Attach files').setInputFiles({ name: `${name}.txt`, mimeType: 'text/plain', buffer: Buffer.from(name) });
    await expect(button(page, `Delete ${name}.txt`)).toBeVisible();
  }
  await expect(button(maya, 'Remove maya-report')).toBeVisible();
  await expect(row(maya, 'olivia.txt').getByRole('button')).toHaveCount(0);
  await expect(row(maya, 'olivia-report').getByRole('button')).toHaveCount(0);
  await expect(button(olivia, 'Delete maya.txt')).toBeVisible();
  await expect(button(olivia, 'Remove maya-report')).toBeVisible();

  for (const [page, key, count] of [[maya, 'maya', 1], [maya, 'olivia', 0], [olivia, 'maya', 1]] as const) {
    await visit(page, `/issues/ACM-9/documents/${key}`);
    await expect(button(page, 'Delete document')).toHaveCount(count);
  }
});
