import { call, holdBack, loseNextReply } from '../support/api';
import { approvalStatus, decide, decision, inboxRows, openApproval, payload, revise } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import { answer, button, dialog, field, goToSection, heading, property, question, reload, section, submit, visit } from '../support/pages';

const TYPE = 'request_board_approval';

test('a request is written in Markdown, sent back, revised, and approved with its changes in view', async ({ signIn }) => {
  const [maya, olivia] = [await signIn('maya'), await signIn('olivia')];
  const summary = (count: string): string => `We need **${count}** laptops for the people who start in March. <b>See</b> ACM-2.`;

  await test.step('the unsent request is kept, and a retry does not send it twice', async () => {
    await goToSection(olivia, 'Approvals');
    await goToSection(maya, 'Approvals');
    await button(maya, 'Request approval').click();
    await field(maya, 'Request').fill('Buy laptops');
    await field(maya, 'Summary').fill(summary('ten'));
    await reload(maya);
    await button(maya, 'Request approval').click();
    await expect(field(maya, 'Summary')).toHaveValue(summary('ten'));

    await loseNextReply(maya, 'create_approval');
    await button(maya, 'Send request').click();
    await expect(dialog(maya, 'Request approval').getByRole('alert')).toBeVisible();
    await button(maya, 'Send request').click();
    await expect(heading(maya)).toHaveText('Buy laptops');
    await expect(inboxRows(olivia)).toHaveText([/Buy laptops.*Pending.*Maya Member/s, /Hire Pixel/]);
  });

  await test.step('the board reads it rendered, or as it was sent', async () => {
    await inboxRows(olivia).first().click();
    await expect(payload(olivia).getByRole('strong')).toHaveText('ten');
    await expect(payload(olivia).getByRole('link', { name: 'ACM-2' })).toBeVisible();
    await expect(payload(olivia)).toContainText('<b>See</b>');
    await button(olivia, 'Show as sent').click();
    await expect(property(payload(olivia), 'Summary')).toHaveText(summary('ten'));
    await expect(section(olivia, 'What changed')).toHaveCount(0);
  });

  await test.step('the revision shows what changed, and the earlier version is kept', async () => {
    await decide(olivia, 'Request revision', 'Five will do');
    await expect(button(olivia, 'Revise')).toHaveCount(0);
    await expect(decision(maya)).toContainText('Five will do');
    await revise(maya, { Summary: summary('five') });
    await expect(button(maya, 'Approve')).toBeEnabled();

    const changed = section(olivia, 'What changed');
    await expect(changed).toContainText(/Olivia Owner had asked\s*Five will do/);
    await expect(changed.locator('del')).toHaveText(['ten']);
    await expect(changed.locator('ins')).toHaveText(['five']);
    const earlier = section(olivia, 'Earlier versions').getByRole('listitem');
    await expect(earlier).toHaveText([/Olivia Owner: Five will do/]);
    await earlier.locator('summary').click();
    await expect(property(earlier, 'Summary')).toHaveText(summary('ten'));
  });

  await test.step('a version that arrived by itself must be acknowledged', async () => {
    await expect(button(olivia, 'Approve')).toBeDisabled();
    await button(olivia, 'I have read the new version').click();
    await decide(olivia, 'Approve');
    await expect(decision(maya)).toContainText('Approved by Olivia Owner');
    await expect(decision(maya).getByRole('button')).toHaveCount(0);
  });

  await test.step('the list finds it among the settled', async () => {
    await goToSection(olivia, 'Approvals');
    await expect(inboxRows(olivia)).toHaveText([/Hire Pixel/]);
    await olivia.getByRole('link', { name: 'Settled' }).click();
    await field(olivia, 'Search by title').fill('LAPTOPS');
    await expect(inboxRows(olivia)).toHaveText([/Buy laptops.*Approved/s]);
  });
});

test('an answer that crosses a resubmission is refused, and keeps its note', async ({ signIn }) => {
  const [maya, olivia] = [await signIn('maya'), await signIn('olivia')];
  const { id } = await call(maya, 'POST', '~/approvals', { type: TYPE, payload: { title: 'Spend $100', vendor: 'Globex' } });
  await call(olivia, 'POST', `/approvals/${id}/request-revision`, {});
  await visit(olivia, `/approvals/${id}`);
  await visit(maya, `/approvals/${id}`);

  const release = await holdBack(olivia, 'approve');
  await submit(decision(olivia), 'Approve', { Note: 'A small sum' });
  await revise(maya, { Request: 'Spend $100,000' });
  release();

  await expect(decision(olivia)).toContainText('Your answer was not saved');
  await expect(heading(olivia)).toHaveText('Spend $100,000');
  await expect(approvalStatus(olivia)).toHaveText('Pending');
  await expect(property(payload(olivia), 'Vendor')).toHaveText('Globex');
  await expect(field(olivia, 'Note')).toHaveValue('A small sum');
  await expect(button(olivia, 'Approve')).toBeDisabled();
});

test("a hire's resubmission shows that a secret changed, and never the secret", async ({ signIn }) => {
  const [maya, olivia] = [await signIn('maya'), await signIn('olivia')];
  const hire = (token: string): object => ({ name: 'Quill', adapterConfig: { env: { TOKEN: token } } });
  const { id } = await call(maya, 'POST', '~/approvals', { type: 'hire_agent', payload: hire('first-secret') });
  await call(olivia, 'POST', `/approvals/${id}/request-revision`, {});
  await call(maya, 'POST', `/approvals/${id}/resubmit`, { payload: hire('second-secret') });

  await visit(olivia, `/approvals/${id}`);
  await expect(property(section(olivia, 'What changed'), 'Variable TOKEN')).toContainText('Secret changed');
  expect(await olivia.content()).not.toMatch(/(first|second)-secret/);

  await decide(olivia, 'Request revision', 'Give it a budget');
  await visit(maya, `/approvals/${id}`);
  await revise(maya, { 'Monthly budget': '90' });
  await expect(section(olivia, 'What changed').locator('dt')).toHaveText(['Monthly budget']);
  await expect(property(payload(olivia), 'Variable TOKEN')).toHaveText('••••••');
});

test('rejecting and withdrawing ask first, and only its requester withdraws', async ({ signIn }) => {
  const [adam, olivia] = [await signIn('adam'), await signIn('olivia')];
  await openApproval(olivia, 'Hire Pixel');
  await expect(button(olivia, 'Withdraw')).toHaveCount(0);
  await submit(olivia, 'Reject', { Note: 'Not this quarter' });
  await expect(question(olivia)).toContainText('The agent is terminated.');
  await answer(olivia, 'Cancel');
  await expect(field(olivia, 'Note')).toHaveValue('Not this quarter');

  await openApproval(adam, 'Hire Pixel');
  await expect(adam.getByText('by Atlas for Adam Admin')).toBeVisible();
  await button(adam, 'Withdraw').click();
  await answer(adam, 'Withdraw');
  await expect(approvalStatus(adam)).toHaveText('Cancelled');
  await expect(approvalStatus(olivia)).toHaveText('Cancelled');
  await expect(decision(olivia).getByRole('button')).toHaveCount(0);
});

test('the thread shows its latest comments, and a retry posts one once', async ({ signIn }) => {
  const maya = await signIn('maya');
  const { id } = await call(maya, 'POST', '~/approvals', { type: TYPE, payload: { title: 'Discuss' } });
  for (let number = 1; number <= 51; number++) await call(maya, 'POST', `/approvals/${id}/comments`, { body: `Remark ${number}.` });
  await visit(maya, `/approvals/${id}`);
  const comments = section(maya, 'Thread').getByRole('listitem');
  await expect(comments.first()).toContainText('Remark 2.');
  await maya.getByRole('link', { name: 'Earlier comments' }).click();
  await expect(comments.first()).toContainText('Remark 1.');

  await loseNextReply(maya, 'add_approval_comment');
  await submit(maya, 'Add comment', { Comment: 'The **last** word' });
  await expect(section(maya, 'Thread').getByRole('alert')).toBeVisible();
  await button(maya, 'Add comment').click();
  await expect(field(maya, 'Comment')).toHaveValue('');
  await expect(comments.getByRole('strong')).toHaveText(['last']);
  await expect(comments.first()).toContainText('Remark 3.');
});
