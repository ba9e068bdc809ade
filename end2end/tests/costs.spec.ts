import type { APIRequestContext, Page } from '@playwright/test';

import { agentStatus, openAgent } from '../support/agents';
import { call, failNext, grant, holdBack } from '../support/api';
import { decision, openApproval, payload } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import { button, dialog, field, goToSection, property, row, section, submit, toast } from '../support/pages';
import { runs } from '../support/runs';

function money(cents: number): string {
  return `$${(cents / 100).toFixed(2).replace(/\.00$/, '')}`;
}

async function spend(agent: APIRequestContext, costCents: number): Promise<void> {
  const { id, companyId } = (await (await agent.get('/api/agents/me')).json()) as { id: string; companyId: string };
  const data = { agentId: id, provider: 'local', model: 'small', costCents, inputTokens: 700, outputTokens: 50 };
  await expect(await agent.post(`/api/companies/${companyId}/cost-events`, { data })).toBeOK();
}

async function budgetRequestTitle(page: Page): Promise<string> {
  const [latest] = await call<{ payload: { title: string } }[]>(page, 'GET', '~/approvals');
  return latest.payload.title;
}

test('costs add up live, and an agent that reaches its budget waits for a raise', async ({ signIn, scout, withKey }) => {
  const [olivia, adam] = [await signIn('olivia'), await signIn('adam')];
  const { token } = await call<{ token: string }>(adam, 'POST', '/agents/atlas/keys', { name: 'Meter' });
  const atlas = await withKey(token);
  await openAgent(adam, 'Scout');
  const before = await call<{ spendCents: number }>(olivia, 'GET', '~/costs/summary');

  await goToSection(olivia, 'Costs');
  const [agents, incident] = [section(olivia, 'By agent'), section(olivia, 'Budget reached')];
  await spend(scout, 450);
  await spend(atlas, 125);
  await expect(row(agents, 'Atlas')).toContainText('$1.25');
  await expect(section(olivia, 'This month')).toContainText(money(before.spendCents + 575));
  const { days } = await call<{ days: { costCents: number }[] }>(olivia, 'GET', '~/costs/summary');
  const chart = olivia.getByRole('figure', { name: 'Spending by day' });
  const today = chart.getByRole('listitem', { name: `: ${money(days[days.length - 1].costCents)}` });
  await expect(today.last().locator('rect')).toBeVisible();

  await button(olivia, 'Set the budget of Scout').click();
  const form = dialog(olivia, 'Budget of Scout');
  await field(form, 'Monthly budget').fill('4');
  await expect(form.getByRole('note')).toHaveText('$4.50 is spent already, so this budget stops its runs at once.');
  await submit(form, 'Save', { 'Monthly budget': '10' });
  await expect(row(agents, 'Scout')).toContainText(/750 tokens.*\$4\.50 of \$10/s);
  await expect(incident).toHaveCount(0);

  await spend(scout, 600);
  await expect(incident).toContainText('Scout has spent $10.50 of $10, so its runs are stopped.');
  await expect(agentStatus(adam)).toHaveText('Paused');
  await expect(adam.getByRole('main')).toContainText('Scout has spent $10.50 of $10, so its runs are stopped.');

  await submit(incident, 'Raise and resume', { 'New monthly budget': '5' });
  await expect(incident.getByRole('alert')).toContainText('must be above the $10.50 that is spent');
  await submit(incident, 'Raise and resume', { 'New monthly budget': '25' });
  await expect(incident).toHaveCount(0);
  await expect(row(agents, 'Scout')).toContainText('$10.50 of $25');
  await expect(agentStatus(adam)).toHaveText('Idle');
});

test('costs by model, project and task keep fractions, and follow what each person can read', async ({ signIn }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  const agent = await call(olivia, 'GET', '/agents/scout');
  const project = await call(olivia, 'POST', '~/projects', { name: 'Harbour', visibility: 'open' });
  const task = await call(olivia, 'POST', '~/issues', { title: 'Value the pier', projectId: project.id, visibility: 'private' });
  const report = (model: string, costCents: number, issueId?: string): Promise<unknown> =>
    call(olivia, 'POST', '~/cost-events', { agentId: agent.id, provider: 'local', model, costCents, issueId });

  await test.step('a slow or failed list leaves the rest of the page in use', async () => {
    const release = await holdBack(olivia, 'list_costs_by_model');
    await failNext(olivia, 'list_costs_by_project');
    await goToSection(olivia, 'Costs');
    await expect(section(olivia, 'By agent')).toBeVisible();
    await expect(section(olivia, 'By project')).toContainText('Cannot reach the server');
    release();
  });

  await goToSection(maya, 'Costs');
  await report('pier-model', 90000, task.id);
  await report('<b>tiny</b>', 0.0003);
  await expect(row(section(olivia, 'By model'), 'pier-model')).toContainText('$900');
  await expect(row(section(olivia, 'By project'), 'Harbour')).toContainText('$900');
  await expect(row(section(olivia, 'By task'), 'Value the pier')).toContainText('$900');
  await expect(row(section(maya, 'By model'), '<b>tiny</b>')).toContainText('$0.000003');
  await expect(maya.getByRole('main')).not.toContainText(/pier|Harbour/);

  const revoke = await grant(olivia, task.id, 'Maya Member');
  await expect(row(section(maya, 'By task'), 'Value the pier')).toBeVisible();
  await expect(row(section(maya, 'By model'), 'pier-model')).toBeVisible();
  await revoke();
  await expect(maya.getByRole('main')).not.toContainText(/pier|Harbour/);

  await section(olivia, 'By task').getByRole('link', { name: 'Value the pier' }).click();
  await expect(property(olivia, 'Cost')).toHaveText('$900');
});

test('a budget warns from 80%, and one that is kept can still be raised', async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  await call(olivia, 'PATCH', '/agents/scout/budgets', { budgetMonthlyCents: 500 });
  await goToSection(olivia, 'Dashboard');
  await openAgent(adam, 'Scout');
  const warning = 'Scout has spent $4.25 of $5 this month.';
  await spend(scout, 425);
  await expect(olivia.getByRole('note')).toContainText(warning);
  await expect(adam.getByRole('main')).toContainText(warning);
  await olivia.getByRole('link', { name: 'See the costs' }).click();
  await expect(section(olivia, 'By agent')).toBeVisible();
  await expect(olivia.getByRole('note')).toContainText(warning);

  const incident = section(olivia, 'Budget reached');
  await spend(scout, 425);
  await expect(incident).toContainText('Scout has spent $8.50 of $5');

  await test.step('its approval follows the figures, and a higher one must be read again', async () => {
    const maya = await signIn('maya');
    await openApproval(maya, await budgetRequestTitle(maya));
    await expect(button(decision(maya), 'Approve')).toBeEnabled();
    await spend(scout, 600);
    await expect(property(payload(maya), 'Proposed budget')).toHaveText('$19.50');
    await expect(button(decision(maya), 'Approve')).toBeDisabled();
  });

  await expect(incident).toContainText('Scout has spent $14.50 of $5');
  await button(incident, 'Keep paused').click();
  await expect(incident).toContainText('The board kept this budget.');
  await button(adam, 'Resume').click();
  await expect(toast(adam)).toContainText('This agent has reached its monthly budget.');
  await expect(agentStatus(adam)).toHaveText('Paused');

  await failNext(olivia, 'set_agent_budget');
  await button(incident, 'Raise and resume').click();
  await expect(incident.getByRole('alert')).toContainText('Cannot reach the server');
  await button(incident, 'Raise and resume').click();
  await expect(incident).toHaveCount(0);
  await expect(section(olivia, 'By agent')).toContainText('$14.50 of $19.50');
  await expect(agentStatus(adam)).toHaveText('Idle');
});

test("a queued run says that it waits for the company's budget, which only an admin raises", async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await spend(scout, 500);
  await call(olivia, 'PATCH', '~/budgets', { budgetMonthlyCents: 400 });
  const agent = await call(maya, 'GET', '/agents/demo-script');
  await call(maya, 'POST', '~/issues', { title: 'Sample task', assigneeAgentId: agent.id });
  await openAgent(maya, 'Demo script');
  await expect(runs(maya).first()).toContainText('Waits because the company has reached its budget');
  await runs(maya).first().getByRole('link').click();
  await expect(maya.getByRole('note')).toHaveText('Waits because the company has reached its budget.');

  await openApproval(maya, await budgetRequestTitle(maya));
  await expect(decision(maya)).toContainText("Only an admin can change the company's budget.");
  await expect(decision(maya).getByRole('button')).toHaveCount(0);

  await goToSection(maya, 'Costs');
  await expect(section(maya, 'Budget reached')).toContainText('An admin can raise it.');
  await expect(section(maya, 'Budget reached').getByRole('button')).toHaveCount(0);
  await goToSection(olivia, 'Costs');
  await button(olivia, 'Raise and resume').click();
  await expect(section(maya, 'Budget reached')).toHaveCount(0);
  await openAgent(maya, 'Demo script');
  await expect(runs(maya).first()).toContainText('Succeeded');
});
