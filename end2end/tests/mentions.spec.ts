import type { Locator, Page } from '@playwright/test';

import { expectAccessible } from '../support/accessibility';
import { call, failNext, grant, recordCalls, userId } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, field, goToSection, question, reload, toast, visit } from '../support/pages';
import { comments, description } from '../support/tasks';

async function mention(box: Locator, typed: string, name: string): Promise<void> {
  await box.pressSequentially(typed);
  await box.page().getByRole('listbox', { name: 'Suggestions' }).getByRole('option', { name }).click();
}

function unreached(scope: Page | Locator): Locator {
  return scope.getByRole('note').filter({ hasText: 'cannot read this task' });
}

function inboxItem(page: Page, title: string): Locator {
  return page.getByRole('main').getByRole('listitem').filter({ hasText: title });
}

test('a mention reaches the inbox of the person, who finds it as a chip', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const task = await call(olivia, 'POST', '~/issues', { title: 'Order the banners' });
  await goToSection(maya, 'Inbox');
  await visit(olivia, `/issues/${task.identifier}`);
  const box = field(olivia, 'Comment');
  await mention(box, 'Which size, @may', 'Maya');
  await box.press('Control+Enter');

  await expect(inboxItem(maya, 'Order the banners')).toContainText('Which size, @Maya');
  await visit(maya, `/issues/${task.identifier}`);
  await expect(comments(maya).locator('.mention')).toHaveText(/^@Maya/);
  await expect(unreached(olivia)).toHaveCount(0);
});

test('a manager who mentions an outsider is offered to share the task', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const task = await call(olivia, 'POST', '~/issues', { title: 'Choose the new office', visibility: 'private' });
  await goToSection(maya, 'Inbox');
  await visit(olivia, `/issues/${task.identifier}`);
  const box = field(olivia, 'Comment');
  await mention(box, 'Any thoughts, @may', 'Maya');
  await expect(unreached(olivia)).toHaveText(/^Maya.* cannot read this task/);

  await box.press('Control+Enter');
  await expect(box).toHaveValue('');
  await expect(unreached(comments(olivia))).toBeVisible();
  await expect(unreached(olivia)).toHaveCount(1);
  await expectAccessible(olivia, 'a mention that reaches nobody', 'dark', 390);
  await expect(inboxItem(maya, 'Choose the new office')).toHaveCount(0);

  const share = olivia.getByRole('button', { name: /^Share with Maya/ });
  await test.step('a preview that fails, or is declined, shares nothing', async () => {
    await failNext(olivia, 'preview_access');
    await share.click();
    await expect(olivia.getByText('Cannot reach the server')).toBeVisible();
    await share.click();
    await answer(olivia, 'Cancel');
    await expect(unreached(olivia)).toBeVisible();
  });

  await share.click();
  await expect(question(olivia).getByRole('list', { name: 'Gains access' })).toContainText('Maya');
  await answer(olivia, 'Share');
  await expect(toast(olivia)).toContainText('Shared with Maya');
  await expect(unreached(olivia)).toHaveCount(0);
  await expect(inboxItem(maya, 'Choose the new office')).toBeVisible();
});

test('a new task says whom its description does not reach, but only to a manager', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const text = `Ask [@Victor](user://${await userId(olivia, 'Victor Viewer')})`;
  const task = await call(olivia, 'POST', '~/issues', { title: 'Plan the party', description: text, visibility: 'private' });
  await grant(olivia, task.id, 'Maya Member');

  await visit(olivia, `/issues/${task.identifier}`);
  await expect(unreached(olivia)).toHaveText(/^Victor Viewer cannot read/);
  await button(olivia, 'Dismiss').click();
  await expect(unreached(olivia)).toHaveCount(0);

  await visit(maya, `/issues/${task.identifier}`);
  await expect(description(maya).locator('.mention')).toHaveText('@Victor');
  const calls = await recordCalls(maya);
  await mention(field(maya, 'Comment'), '@vic', 'Victor');
  await field(maya, 'Comment').press('Control+Enter');
  await expect(comments(maya).locator('.mention')).toBeVisible();
  await expect(unreached(maya)).toHaveCount(0);
  expect(calls).not.toContain('find_unreached');
});

test.describe('fourteen hours ahead of UTC', () => {
  const timezoneId = 'Pacific/Kiritimati';
  test.use({ timezoneId });

  test('the browser reports its zone once, and a reminder comes on the day there', async ({ signIn }) => {
    const olivia = await signIn('olivia');
    const maya = await signIn('maya');
    const offset = async (): Promise<number> => (await call<{ utcOffsetMinutes: number }>(maya, 'GET', '/shell')).utcOffsetMinutes;
    await expect.poll(offset).toBe(14 * 60);
    const calls = await recordCalls(maya);
    await reload(maya);
    await goToSection(maya, 'Inbox');

    const dueDate = new Date().toLocaleDateString('en-CA', { timeZone: timezoneId });
    const task = await call(maya, 'POST', '~/issues', { title: 'Send the invoices' });
    await call(olivia, 'PATCH', `/issues/${task.id}`, { dueDate });
    await expect(inboxItem(maya, 'Send the invoices')).toContainText(/due/i, { timeout: 20_000 });
    expect(calls).not.toContain('set_utc_offset');
  });
});
