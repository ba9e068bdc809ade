import type { APIRequestContext } from '@playwright/test';

import { editConfiguration, openAgent } from '../support/agents';
import { expect, test } from '../support/fixtures';
import { field, goToSection, section, statusBadge, submit } from '../support/pages';

async function spend(agent: APIRequestContext, costCents: number): Promise<void> {
  const { id, companyId } = (await (await agent.get('/api/agents/me')).json()) as { id: string; companyId: string };
  const data = { agentId: id, provider: 'local', model: 'small', costCents, inputTokens: 700, outputTokens: 50 };
  await expect(await agent.post(`/api/companies/${companyId}/cost-events`, { data })).toBeOK();
}

test('costs add up live, and an agent that reaches its budget waits for a raise', async ({ signIn, scout, withKey }) => {
  const [olivia, adam] = [await signIn('olivia'), await signIn('adam')];
  await openAgent(adam, 'Atlas');
  await submit(adam, 'Create key', { 'Key name': 'Meter' });
  const atlas = await withKey(await field(adam, 'New key').inputValue());
  await openAgent(adam, 'Scout');
  await editConfiguration(adam, { 'Monthly budget': '10' });
  await expect(field(adam, 'Monthly budget')).toBeHidden();

  await goToSection(olivia, 'Costs');
  const [agents, incident] = [section(olivia, 'By agent').getByRole('listitem'), section(olivia, 'Budget reached')];
  await spend(scout, 450);
  await spend(atlas, 125);
  await expect(agents).toHaveText([/Scout.*750 tokens.*\$4\.50 of \$10$/s, /Atlas.*\$1\.25$/s]);
  await expect(section(olivia, 'This month')).toContainText('$5.75');
  const chart = olivia.getByRole('figure', { name: 'Spending by day' });
  await expect(chart.getByRole('listitem', { name: /: \$5\.75$/ }).locator('rect')).toBeVisible();
  await expect(incident).toHaveCount(0);

  await spend(scout, 600);
  await expect(incident).toContainText('Scout has spent $10.50 of $10, so its runs are stopped.');
  await expect(statusBadge(adam)).toHaveText('Paused');
  await expect(section(adam, 'Runs')).toContainText('Paused because it reached its budget.');

  await submit(incident, 'Raise and resume', { 'New monthly budget': '5' });
  await expect(incident.getByRole('alert')).toBeVisible();
  await submit(incident, 'Raise and resume', { 'New monthly budget': '25' });
  await expect(incident).toHaveCount(0);
  await expect(agents.first()).toContainText('$10.50 of $25');
  await expect(statusBadge(adam)).toHaveText('Idle');
});
