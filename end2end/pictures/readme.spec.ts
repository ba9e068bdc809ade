// The pictures in the README. `scripts/screenshots` runs this.

import { openAgent } from '../support/agents';
import { expect, test } from '../support/fixtures';
import { field, section } from '../support/pages';
import { panel } from '../support/sharing';
import { openTask } from '../support/tasks';

test.use({ deviceScaleFactor: 1.5 });

test('the task page, its sharing panel and a configuration diff', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await olivia.setViewportSize({ width: 1280, height: 900 });
  await openTask(olivia, 'Review their open-source licences');
  await expect(field(olivia, 'Status')).toBeEnabled();
  await olivia.mouse.move(0, 0);
  await olivia.screenshot({ path: 'docs/images/task.png' });
  await panel(olivia).screenshot({ path: 'docs/images/sharing.png' });
  await openAgent(olivia, 'Forge');
  await olivia.mouse.move(0, 0);
  await section(olivia, 'History').screenshot({ path: 'docs/images/diff.png' });
});
