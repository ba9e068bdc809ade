import { chartCard, openAgent, revisions } from '../support/agents';
import { expect, test } from '../support/fixtures';
import { answer, button, follow, goToSection, statusBadge } from '../support/pages';

test('an agent is paused, resumed and terminated', async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  await openAgent(olivia, 'Scout');
  await button(olivia, 'Pause').click();
  await expect(statusBadge(olivia)).toHaveText('Paused');
  await goToSection(olivia, 'Agents');
  await expect(chartCard(olivia, 'Scout', 'Atlas')).toContainText('Paused');

  await follow(olivia, 'Scout');
  await button(olivia, 'Resume').click();
  await expect(statusBadge(olivia)).toHaveText('Idle');
  await expect(await scout.get('/api/agents/me')).toBeOK();

  await button(olivia, 'Terminate').click();
  await answer(olivia, 'Terminate');
  await expect(statusBadge(olivia)).toHaveText('Terminated');
  expect((await scout.get('/api/agents/me')).status()).toBe(401);

  await goToSection(olivia, 'Agents');
  await expect(chartCard(olivia, 'Forge')).toBeVisible();
  await expect(chartCard(olivia, 'Scout')).toHaveCount(0);
  await follow(olivia, 'Scout');
  await expect(revisions(olivia)).toHaveCount(1);
  await expect(olivia.getByRole('main').locator('button, summary, select:enabled')).toHaveCount(0);
});
