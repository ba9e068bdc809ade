import { chartCard, openAgent } from '../support/agents';
import { expect, test } from '../support/fixtures';
import { button, heading, reload, visit } from '../support/pages';

test('going back closes a confirmation without confirming it', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await openAgent(olivia, 'Forge');
  await button(olivia, 'Terminate').click();
  await expect(olivia.getByRole('dialog')).toBeVisible();
  await olivia.goBack();
  await expect(heading(olivia)).toHaveText('Agents');
  await expect(olivia.getByRole('dialog')).toBeHidden();
  await reload(olivia);
  await expect(chartCard(olivia, 'Forge')).toContainText('Idle');
});

test('a viewer who opens the new-task form is refused', async ({ signIn }) => {
  const victor = await signIn('victor');
  expect(await visit(victor, '/ACM/issues/new')).toBe(403);
  await expect(heading(victor)).toHaveText('This page needs the role member or a higher one');
  await expect(button(victor, 'Create task')).toHaveCount(0);
});

test('an unknown address is a page that says so, with status 404', async ({ signIn }) => {
  const maya = await signIn('maya');
  for (const path of ['/nowhere', '/ACM/no/such/page']) {
    expect(await visit(maya, path)).toBe(404);
    await expect(heading(maya)).toHaveText('Page not found');
  }
});
