import { agentStatus, chartCard, configuration } from '../support/agents';
import { call, loseNextReply } from '../support/api';
import { approvalStatus, decide, decision, linkedTasks, openApproval, payload, revise } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import { answer, button, choose, chosen, field, goToSection, heading, options, property, reload, submit, take, visit } from '../support/pages';
import { openTask } from '../support/tasks';

test('a hire from a task is sent back, revised and approved', async ({ signIn }) => {
  const maya = await signIn('maya');
  const olivia = await signIn('olivia');

  await test.step('the request reads plainly, and links to its task', async () => {
    await openTask(maya, 'Tidy the changelog');
    await maya.getByRole('link', { name: 'Hire for this task' }).click();
    await expect(heading(maya)).toHaveText('Hire an agent');
    await choose(maya, 'Role', 'Product manager');
    await choose(maya, 'Reports to', 'Atlas');
    await maya.getByRole('radio', { name: 'Gets a web request' }).check();
    await button(maya, 'Add header').click();
    await submit(maya, 'Ask the board', {
      Name: 'Quill',
      'Monthly budget': '900',
      URL: 'https://quill.test/work',
      'Header name': 'X-Token',
      'Value of X-Token': 'quill-secret',
    });
    await expect(heading(maya)).toHaveText('Hire Quill');
    await expect(property(payload(maya), 'Role')).toHaveText('Product manager');
    await expect(property(payload(maya), 'Reports to')).toHaveText('Atlas');
    await expect(property(payload(maya), 'Monthly budget')).toHaveText('$900');
    await expect(property(payload(maya), 'Header X-Token')).toHaveText('••••••');
    await expect(linkedTasks(maya)).toHaveText([/Tidy the changelog/]);
  });

  await test.step('the board asks for a revision', async () => {
    await goToSection(olivia, 'Agents');
    await expect(chartCard(olivia, 'Quill')).toContainText('Awaiting approval');
    await openApproval(olivia, 'Hire Quill');
    await decide(olivia, 'Request revision', 'A tenth of that budget');
  });

  await test.step('the requester revises and resubmits', async () => {
    await reload(maya);
    expect(await maya.content()).not.toContain('quill-secret');
    await expect(decision(maya)).toContainText('A tenth of that budget');
    await revise(maya, { 'Monthly budget': '90' });
    await expect(property(payload(maya), 'Monthly budget')).toHaveText('$90');
    await expect(property(payload(maya), 'Header X-Token')).toHaveText('••••••');
  });

  await test.step('approving puts the agent to work', async () => {
    await reload(olivia);
    await decide(olivia, 'Approve');
    await goToSection(olivia, 'Agents');
    await expect(chartCard(olivia, 'Quill', 'Atlas')).toContainText('Idle');
  });
});

test.describe('on a server with commands', () => {
  test.use({ flags: { '--agent-command': 'triage=true', '--agent-env': 'MODEL_KEY' } });

  test('the form shows only what applies, and a sole board member hires in one step', async ({ signIn }) => {
    const maya = await signIn('maya');
    const company = await call<{ issuePrefix: string }>(maya, 'POST', '/companies', { name: 'Solo' });
    await visit(maya, `/${company.issuePrefix}/agents/new`);
    await expect(chosen(maya, 'Command')).toHaveCount(0);
    await maya.getByRole('radio', { name: 'Runs a command' }).check();
    await expect(field(maya, 'URL')).toHaveCount(0);
    await submit(maya, 'Hire', { Name: 'Sorter' });
    await expect(maya.getByRole('alert')).toHaveText('Command: is needed to start the agent');

    await chosen(maya, 'Command').click();
    await expect(options(maya)).toContainText(['demo', 'triage']);
    await take(maya, 'triage');
    await button(maya, 'MODEL_KEY').click();
    await field(maya, 'Value of MODEL_KEY').fill('a-secret');
    await expect(field(maya, 'Timer interval')).toHaveCount(0);

    await test.step('a retry after a lost reply hires only one', async () => {
      await loseNextReply(maya, 'submit_hire');
      await button(maya, 'Hire').click();
      await expect(maya.getByRole('alert')).toContainText('Cannot reach the server');
      await button(maya, 'Hire').click();
      await expect(heading(maya)).toHaveText('Sorter');
    });
    await expect(agentStatus(maya)).toHaveText('Idle');
    await expect(property(configuration(maya), 'Command')).toHaveText('triage');
    await expect(property(configuration(maya), 'Variable MODEL_KEY')).toHaveText('••••••');
  });
});

test('a viewer cannot hire', async ({ signIn }) => {
  const victor = await signIn('victor');
  await goToSection(victor, 'Agents');
  await expect(victor.getByRole('link', { name: 'Hire an agent' })).toHaveCount(0);
  expect(await visit(victor, '/ACM/agents/new')).toBe(403);
});

test('rejecting a hire terminates the agent', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await openApproval(olivia, 'Hire Pixel');
  await expect(property(payload(olivia), 'Runs as')).toHaveText('Works elsewhere');
  await decide(olivia, 'Reject', 'Not this quarter');
  await expect(decision(olivia)).toContainText(/Olivia Owner.*Not this quarter/);
  await olivia.getByRole('link', { name: "Open the agent's page" }).click();
  await expect(agentStatus(olivia)).toHaveText('Terminated');
});

test('only the person behind a hire can withdraw it', async ({ signIn }) => {
  const adam = await signIn('adam');
  const olivia = await signIn('olivia');
  await openApproval(olivia, 'Hire Pixel');
  await expect(button(olivia, 'Withdraw')).toHaveCount(0);

  await openApproval(adam, 'Hire Pixel');
  await button(adam, 'Withdraw').click();
  await answer(adam, 'Withdraw');
  await expect(approvalStatus(adam)).toHaveText('Cancelled');
  await adam.getByRole('link', { name: "Open the agent's page" }).click();
  await expect(agentStatus(adam)).toHaveText('Terminated');
});
