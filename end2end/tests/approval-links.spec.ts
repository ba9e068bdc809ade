import type { Locator } from '@playwright/test';

import { call, failNext, holdBack, recordCalls } from '../support/api';
import { approvalStatus, decide, inboxRows, linkedApprovals, linkedTasks, requestApproval } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import {
  answer,
  button,
  choose,
  chosen,
  dialog,
  find,
  follow,
  goToSection,
  heading,
  options,
  question,
  reload,
  toast,
  visit,
} from '../support/pages';
import { openTask } from '../support/tasks';

function request(title: string, issueId?: string): object {
  return { type: 'request_board_approval', payload: { title }, issueId };
}

test('a task and an approval are linked and unlinked from either side', async ({ signIn }) => {
  const maya = await signIn('maya');
  const linked = (title: string): Locator => linkedTasks(maya).filter({ hasText: title });

  await test.step('linking on the task shows on the approval', async () => {
    await openTask(maya, 'Tidy the changelog');
    await button(maya, 'Link an approval').click();
    const form = dialog(maya, 'Link an approval');
    await button(form, 'Link').click();
    await expect(form.getByRole('alert')).toHaveText('Approval: choose one first');
    await choose(form, 'Approval', 'Hire Pixel');
    await choose(form, 'Relationship', 'Task waits for it');
    await expect(form.getByRole('note')).toContainText('It does not change who reads either.');
    await button(form, 'Link').click();
    await expect(linkedApprovals(maya)).toHaveText([/Hire Pixel.*Pending.*This task\s+waits for\s+the approval\s+to be decided by\s+the board/s]);
    await follow(maya, 'Hire Pixel');
    await expect(chosen(linked('Tidy the changelog'), 'Relationship')).toHaveText('waits for');
  });

  await test.step('linking on the approval shows on the task', async () => {
    await button(maya, 'Link a task').click();
    await chosen(maya, 'Task').click();
    await find(maya, 'certificates', 'Renew the TLS certificates');
    await button(dialog(maya, 'Link a task'), 'Link').click();
    await follow(maya, 'Renew the TLS certificates');
    await expect(linkedApprovals(maya)).toHaveText([/Hire Pixel.*is context for/s]);
  });

  await test.step('unlinking on the task shows on the approval', async () => {
    await button(linkedApprovals(maya), 'Unlink').click();
    await expect(linkedApprovals(maya)).toHaveCount(0);
    await maya.goBack();
    await expect(linkedTasks(maya)).toHaveText([/Tidy the changelog/, /Launch the new pricing page/]);
  });

  await test.step('unlinking on the approval shows on the task', async () => {
    await button(linked('Tidy the changelog'), 'Unlink').click();
    await expect(linkedTasks(maya)).toHaveText([/Launch the new pricing page/]);
    await openTask(maya, 'Tidy the changelog');
    await expect(linkedApprovals(maya)).toHaveCount(0);
  });
});

test('a card says who waits for whom as the approval moves, and its edits show at once', async ({ signIn }) => {
  const [maya, olivia] = [await signIn('maya'), await signIn('olivia')];
  const task = await openTask(maya, 'Tidy the changelog');
  await visit(olivia, await requestApproval(maya, 'Drop the oldest entries'));
  await follow(maya, 'Tidy the changelog');
  const card = linkedApprovals(maya);
  await expect(card).toContainText(/waits for\s+the approval\s+to be decided by\s+the board/);

  await decide(olivia, 'Request revision', 'Keep last year');
  await expect(card).toContainText(/Keep last year.*to be revised by\s+Maya Member/s);
  await decide(olivia, 'Approve');
  await expect(card).toContainText(/waited for\s+the approval\s+approved by\s+Olivia Owner/);

  await test.step('a refused edit is taken back', async () => {
    await failNext(maya, 'link_approval');
    await choose(card, 'Relationship', 'Follow-up');
    await expect(toast(maya)).toContainText('Cannot reach the server');
    await expect(chosen(card, 'Relationship')).toHaveText('waited for');

    await failNext(olivia, 'unlink_approval');
    await button(olivia, 'Unlink').click();
    await expect(toast(olivia)).toContainText('Cannot reach the server');
    await expect(linkedTasks(olivia)).toHaveCount(1);
  });

  await test.step('an edit shows before the server answers, and then at the other end', async () => {
    const release = await holdBack(maya, 'link_approval');
    await choose(card, 'Relationship', 'Source of the request');
    await expect(chosen(card, 'Relationship')).toHaveText('led to');
    release();
    await expect(linkedTasks(olivia)).toContainText(new RegExp(`${task.identifier}\\s+led to\\s+this approval`));
  });

  await test.step('a comment on another task costs the approval no request', async () => {
    const calls = await recordCalls(olivia);
    await call(maya, 'POST', '/issues/ACM-1/comments', { body: 'Unrelated' });
    await call(maya, 'POST', `${new URL(olivia.url()).pathname}/comments`, { body: 'Related' });
    await expect(olivia.getByText('Related', { exact: true })).toBeVisible();
    expect(calls.filter((name) => name.includes('approval'))).toEqual(['get_approval_page']);
  });
});

test('the picker finds an old approval, and offers neither a linked nor a hidden one', async ({ signIn }) => {
  const [maya, olivia] = [await signIn('maya'), await signIn('olivia')];
  const secret = await call(olivia, 'POST', '~/issues', { title: 'Move in secret', visibility: 'private' });
  const task = await openTask(maya, 'Tidy the changelog');
  await call(olivia, 'POST', '~/approvals', request('Rent a van'));
  await call(olivia, 'POST', '~/approvals', request('Rent a bunker', secret.id));
  await call(olivia, 'POST', '~/approvals', request('Rent a printer', task.identifier));
  for (let number = 0; number < 25; number++) await call(olivia, 'POST', '~/approvals', request(`Filler ${number}`));

  await button(maya, 'Link an approval').click();
  await chosen(maya, 'Approval').click();
  await expect(options(maya)).toHaveCount(20);
  await maya.keyboard.type('rent');
  await expect(options(maya)).toHaveText([/Rent a van/]);
});

test('an approval requested on a private task stays private, even once unlinked', async ({ signIn }) => {
  const [olivia, adam] = [await signIn('olivia'), await signIn('adam')];
  await openTask(olivia, 'Acquire Globex');
  const path = await requestApproval(olivia, 'Raise the Globex offer');
  await expect(linkedTasks(olivia)).toHaveText([/Acquire Globex\s*Private/]);

  await goToSection(adam, 'Approvals');
  await expect(inboxRows(adam)).toHaveText([/Hire Pixel/]);
  expect(await visit(adam, path)).toBe(404);
  await expect(heading(adam)).toHaveText('Approval not found');
  expect(await adam.content()).not.toContain('Globex');

  await button(olivia, 'Unlink').click();
  await expect(olivia.getByText('No linked tasks.')).toBeVisible();
  expect(await reload(adam)).toBe(404);
  await goToSection(olivia, 'Approvals');
  await expect(inboxRows(olivia)).toHaveText([/Raise the Globex offer/, /Hire Pixel/]);
});

test('its requester is asked before a link hides an approval, which then leaves the screens of others', async ({ signIn }) => {
  const [maya, olivia, victor] = [await signIn('maya'), await signIn('olivia'), await signIn('victor')];
  const approval = await call(maya, 'POST', '~/approvals', request('Order the desks'));
  await call(olivia, 'POST', '/issues/ACM-19/approvals', { approvalId: approval.id });
  await visit(victor, `/approvals/${approval.id}`);
  await expect(approvalStatus(victor)).toHaveText('Pending');
  await expect(victor.getByText('No linked tasks.')).toBeVisible();
  await expect(victor.getByRole('main').getByRole('button')).toHaveCount(0);

  await visit(maya, `/approvals/${approval.id}`);
  await choose(linkedTasks(maya), 'Relationship', 'Task waits for it');
  await expect(question(maya)).toContainText('only those who can read the task will read it');
  await answer(maya, 'Change the link');
  await expect(heading(victor)).toHaveText('Approval not found');
});
