import { expect, test } from '../support/fixtures';
import { goToSection } from '../support/pages';
import { openTask } from '../support/tasks';

test.use({ environment: { PAPERCLIP_ISSUE_PRIVACY_MODE: 'shadow' } });

test('in shadow mode a private task opens for anyone, under a banner', async ({ signIn }) => {
  const victor = await signIn('victor');
  const warning = 'Privacy is not enforced: this server runs in shadow mode';
  await openTask(victor, 'Acquire Globex');
  await expect(victor.getByRole('alert')).toContainText(warning);
  await goToSection(victor, 'Dashboard');
  await expect(victor.getByRole('alert')).toContainText(warning);
});
