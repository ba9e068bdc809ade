// The pictures in the README. `scripts/screenshots` runs this.

import { comparison, openAgent, openRevision } from '../support/agents';
import { expect, test } from '../support/fixtures';
import { chosen, dialog, visit } from '../support/pages';
import { closePanel, openPanel, readers } from '../support/sharing';

test.use({ deviceScaleFactor: 1.5 });

test('the task page, its sharing panel and a configuration diff', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await olivia.setViewportSize({ width: 1280, height: 860 });
  await visit(olivia, '/issues/ACM-19');
  await expect(chosen(olivia, 'Status')).toBeEnabled();
  await olivia.mouse.move(0, 0);
  await olivia.screenshot({ path: 'docs/images/task.png', animations: 'disabled' });

  await openPanel(olivia);
  await expect(readers(olivia).first()).toBeVisible();
  await olivia.mouse.move(0, 0);
  await dialog(olivia, 'Sharing').screenshot({ path: 'docs/images/sharing.png', animations: 'disabled' });
  await closePanel(olivia);

  await openAgent(olivia, 'Scribe');
  await openRevision(olivia, 3);
  await olivia.mouse.move(0, 0);
  await comparison(olivia).screenshot({ path: 'docs/images/diff.png', animations: 'disabled' });
});
