import { agentStatus, chartCard, openAgent, openTab, revisions } from '../support/agents';
import { failNext, holdBack } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, fromMenu, goToSection, heading, question, reload, section, toast } from '../support/pages';

test('an agent is paused, resumed and terminated', async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  await openAgent(olivia, 'Scout');
  await failNext(olivia, 'pause_agent');
  await button(olivia, 'Pause').click();
  await expect(toast(olivia)).toContainText('Cannot reach the server');
  await expect(agentStatus(olivia)).toHaveText('Idle');

  const release = await holdBack(olivia, 'pause_agent');
  await button(olivia, 'Pause').click();
  await expect(agentStatus(olivia)).toHaveText('Paused');
  release();
  await goToSection(olivia, 'Agents');
  await expect(chartCard(olivia, 'Scout', 'Atlas')).toContainText('Paused');

  await openAgent(olivia, 'Scout');
  await button(olivia, 'Resume').click();
  await expect(agentStatus(olivia)).toHaveText('Idle');
  await expect(await scout.get('/api/agents/me')).toBeOK();

  await fromMenu(olivia, 'Agent actions', 'Terminate');
  await answer(olivia, 'Terminate');
  await expect(agentStatus(olivia)).toHaveText('Terminated');
  expect((await scout.get('/api/agents/me')).status()).toBe(401);

  await test.step('it leaves the chart, and its history stays', async () => {
    await goToSection(olivia, 'Agents');
    await expect(chartCard(olivia, 'Forge')).toBeVisible();
    await expect(chartCard(olivia, 'Scout')).toHaveCount(0);
    await olivia.locator('summary', { hasText: 'Terminated' }).click();
    await olivia.getByRole('link', { name: 'History of Scout' }).click();
    await expect(revisions(olivia)).toHaveCount(1);
    await openTab(olivia, 'Settings');
    await expect(section(olivia, 'Permissions')).toBeVisible();
    await expect(olivia.getByRole('main').locator('button, input:enabled')).toHaveCount(0);
  });
});

test('going back closes a confirmation without confirming it', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await openAgent(olivia, 'Forge');
  await fromMenu(olivia, 'Agent actions', 'Terminate');
  await expect(question(olivia)).toBeVisible();
  await olivia.goBack();
  await expect(heading(olivia)).toHaveText('Agents');
  await expect(question(olivia)).toBeHidden();
  await reload(olivia);
  await expect(chartCard(olivia, 'Forge')).toContainText('Idle');
});
