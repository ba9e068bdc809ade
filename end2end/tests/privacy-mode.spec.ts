import { expect, test } from '../support/fixtures';
import { goToSection } from '../support/pages';
import { openPanel, panel, readers } from '../support/sharing';
import { openTask } from '../support/tasks';

test.use({ environment: { PAPERCLIP_ISSUE_PRIVACY_MODE: 'shadow' } });

test('in shadow mode a private task opens for anyone, under a banner, and nobody manages it by that', async ({ signIn }) => {
  const adam = await signIn('adam');
  const warning = 'Privacy is not enforced: this server runs in shadow mode';
  await goToSection(adam, 'Dashboard');
  await expect(adam.getByRole('alert')).toContainText(warning);
  await openTask(adam, 'Acquire Globex');
  await expect(adam.getByRole('alert')).toContainText(warning);

  await openPanel(adam);
  await expect(readers(adam)).toHaveCount(0);
  await expect(panel(adam).getByRole('button')).toHaveCount(0);
});
