import { call, type Created } from '../support/api';
import { expect, test } from '../support/fixtures';
import { property, visit } from '../support/pages';
import { runStatus } from '../support/runs';

// Fails until its prompt has the word.
test.use({ flags: { '--agent-command': 'forge=grep Mended' } });

test('a failed run leads to its retry, which says when it starts, and a comment starts it at once', async ({ signIn }) => {
  const [maya, victor] = [await signIn('maya'), await signIn('victor')];
  const forge = await call(maya, 'GET', '/agents/forge');
  const task = await call(maya, 'POST', '~/issues', { title: 'Build the site', assigneeAgentId: forge.id });
  const runs = await call<Created[]>(maya, 'GET', `/issues/${task.id}/runs`);
  await visit(victor, `/runs/${runs[runs.length - 1].id}`);
  await expect(runStatus(victor)).toHaveText('Failed');

  await victor.getByRole('link', { name: 'Next run' }).click();
  await expect(property(victor, 'Attempt')).toHaveText('Retry 1 of 3');
  await expect(property(victor, 'Reason')).toHaveText('Task assigned');
  await victor.getByRole('link', { name: 'Next run' }).click();
  await expect(victor.getByRole('note')).toContainText(/Retry 2 of 3\..*It starts at \d+:\d\d:\d\d/);

  await call(maya, 'POST', `/issues/${task.id}/comments`, { body: 'Mended' });
  await expect(runStatus(victor)).toHaveText('Succeeded');
  await victor.getByRole('link', { name: 'Earlier run' }).click();
  await expect(property(victor, 'Attempt')).toHaveText('Retry 1 of 3');
});
