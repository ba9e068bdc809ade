import { chartCard } from '../support/agents';
import { decision, inboxRows, linkedTasks, openApproval, payload } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import {
  answer,
  button,
  choose,
  field,
  goToSection,
  heading,
  property,
  reload,
  statusBadge,
  submit,
  unfold,
} from '../support/pages';
import { openTask } from '../support/tasks';

test('a hire from a task is sent back, revised and approved', async ({ signIn }) => {
  const [maya, olivia] = [await signIn('maya'), await signIn('olivia')];

  await test.step('the request reads plainly, and links to its task', async () => {
    await openTask(maya, 'Tidy the changelog');
    await maya.getByRole('link', { name: 'Hire for this task' }).click();
    await expect(heading(maya)).toHaveText('Hire an agent');
    await choose(maya, 'Role', 'Product manager');
    await choose(maya, 'Reports to', 'Atlas (agent)');
    await submit(maya, 'Ask the board', { Name: 'Quill', 'Monthly budget': '900', Environment: 'TOKEN=quill-secret' });
    await expect(heading(maya)).toHaveText('Hire Quill');
    await expect(property(payload(maya), 'Role')).toHaveText('Product manager');
    await expect(property(payload(maya), 'Reports to')).toHaveText('Atlas');
    await expect(property(payload(maya), 'Monthly budget')).toHaveText('$900');
    await expect(property(payload(maya), 'Adapter › Env › TOKEN')).toHaveText('••••••');
    await expect(linkedTasks(maya)).toHaveText([/Tidy the changelog/]);
  });

  await test.step('the board asks for a revision', async () => {
    await goToSection(olivia, 'Agents');
    await expect(chartCard(olivia, 'Quill')).toContainText('Awaiting approval');
    await openApproval(olivia, 'Hire Quill');
    await submit(olivia, 'Request revision', { Note: 'A tenth of that budget' });
    await expect(statusBadge(olivia)).toHaveText('Revision requested');
  });

  await test.step('the requester revises and resubmits', async () => {
    await reload(maya);
    expect(await maya.content()).not.toContain('quill-secret');
    await expect(decision(maya)).toContainText('A tenth of that budget');
    await unfold(maya, 'Revise');
    await expect(field(maya, 'Name')).toHaveValue('Quill');
    await submit(maya, 'Resubmit', { 'Monthly budget': '90' });
    await expect(statusBadge(maya)).toHaveText('Pending');
    await expect(property(payload(maya), 'Monthly budget')).toHaveText('$90');
    await expect(property(payload(maya), 'Adapter › Env › TOKEN')).toHaveText('••••••');
  });

  await test.step('approving puts the agent to work', async () => {
    await reload(olivia);
    await button(olivia, 'Approve').click();
    await expect(decision(olivia)).toContainText('Approved by Olivia Owner');
    await goToSection(olivia, 'Agents');
    await expect(chartCard(olivia, 'Quill', 'Atlas')).toContainText('Idle');
  });
});

test('rejecting a hire terminates the agent', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await openApproval(olivia, 'Hire Pixel');
  await submit(olivia, 'Reject', { Note: 'Not this quarter' });
  await expect(olivia.getByRole('dialog')).toContainText('The agent is terminated.');
  await answer(olivia, 'Reject');
  await expect(decision(olivia)).toContainText(/Rejected by Olivia Owner.*Not this quarter/);
  await expect(decision(olivia).getByRole('button')).toHaveCount(0);
  await olivia.getByRole('link', { name: "Open the agent's page" }).click();
  await expect(statusBadge(olivia)).toHaveText('Terminated');

  await goToSection(olivia, 'Approvals');
  await expect(olivia.getByText('Nothing is waiting for a decision.')).toBeVisible();
  await olivia.getByRole('link', { name: 'Settled' }).click();
  await expect(inboxRows(olivia).filter({ hasText: 'Hire Pixel' })).toContainText('Rejected');
});

test('only the person behind a hire can withdraw it', async ({ signIn }) => {
  const [adam, olivia] = [await signIn('adam'), await signIn('olivia')];
  await openApproval(olivia, 'Hire Pixel');
  await expect(button(olivia, 'Withdraw')).toHaveCount(0);

  await openApproval(adam, 'Hire Pixel');
  await expect(adam.getByText('by Atlas for Adam Admin')).toBeVisible();
  await button(adam, 'Withdraw').click();
  await answer(adam, 'Withdraw');
  await expect(statusBadge(adam)).toHaveText('Cancelled');
  await adam.getByRole('link', { name: "Open the agent's page" }).click();
  await expect(statusBadge(adam)).toHaveText('Terminated');
});
