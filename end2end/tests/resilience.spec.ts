import { expect, SAMPLE_PASSWORD, test } from '../support/fixtures';
import { button, field, goToSection, heading, submit, submitSignIn, visit } from '../support/pages';
import { comments, openTask, taskRows } from '../support/tasks';

test('typed text outlasts a lost connection and an ended session', async ({ signIn }) => {
  const maya = await signIn('maya');
  const context = maya.context();
  await openTask(maya, 'Tidy the changelog');

  await context.setOffline(true);
  await submit(maya, 'Add comment', { Comment: 'A long thought' });
  await expect(maya.getByRole('alert')).toContainText('Cannot reach the server');
  await context.setOffline(false);
  await context.clearCookies();
  await button(maya, 'Add comment').click();

  const opened = context.waitForEvent('page');
  await maya.getByRole('link', { name: 'Sign in again, then retry.' }).click();
  const tab = await opened;
  await submitSignIn(tab, 'maya@example.com', SAMPLE_PASSWORD);
  await expect(heading(tab)).toHaveText('Tasks');
  await expect(field(maya, 'Comment')).toHaveValue('A long thought');
  await button(maya, 'Add comment').click();
  await expect(comments(maya)).toHaveText([/A long thought/]);
});

test('a page whose socket is refused says that it is not connected', async ({ signIn }) => {
  const maya = await signIn('maya');
  // The session ends after the page is rendered, and before it opens its socket.
  await maya.route('**/*.wasm', async (route) => {
    await maya.context().clearCookies();
    await route.continue();
  });
  await maya.reload();
  await expect(maya.getByText('Not connected.')).toBeVisible();
  await expect(heading(maya)).toHaveText('Tasks');
});

test('a page that cannot load says so, and loads when asked again', async ({ signIn }) => {
  const maya = await signIn('maya');
  await maya.context().setOffline(true);
  await maya.getByRole('link', { name: 'Projects' }).click();
  await expect(heading(maya)).toHaveText('Cannot reach the server. Try again.');
  await maya.context().setOffline(false);
  await button(maya, 'Try again').click();
  await expect(heading(maya)).toHaveText('Projects');
});

test('content is readable without the WASM, and assets are compressed and cached for good', async ({ signIn, browser, server }) => {
  const storageState = await (await signIn('maya')).context().storageState();
  const plain = await browser.newPage({ baseURL: server.url, storageState, javaScriptEnabled: false });
  await plain.goto('/');
  await taskRows(plain).filter({ hasText: 'Launch the new pricing page' }).click();
  await expect(plain.getByRole('main')).toContainText('The copy is final.');

  const assets = await plain.locator('link[href^="/pkg/"]').all();
  expect(assets).toHaveLength(3);
  for (const asset of assets) {
    const path = (await asset.getAttribute('href')) ?? '';
    expect(path).toMatch(/^\/pkg\/[\da-f]{16}\//);
    for (const [accepted, sent] of [['gzip, br', 'br'], ['gzip, br;q=0', 'gzip'], ['identity', undefined]]) {
      const headers = (await plain.request.head(path, { headers: { 'Accept-Encoding': accepted ?? '' } })).headers();
      expect([headers['content-encoding'], headers['cache-control']]).toEqual([sent, 'public, max-age=31536000, immutable']);
    }
  }
  await plain.close();
});

test('a task page makes at most five API calls, and shows local times', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const calls: string[] = [];
  await visit(olivia, '/ACM/search');
  await goToSection(olivia, 'Tasks');
  // The list may still look again, once, for the socket that has just opened.
  olivia.on('request', (request) => /\/(rpc|api)\/(?!list_outline|count_issues)/.test(request.url()) && calls.push(request.url()));
  await taskRows(olivia).filter({ hasText: 'open-source licences' }).click();
  await expect(comments(olivia)).toHaveCount(2);
  expect(calls.length).toBeLessThanOrEqual(5);

  const time = comments(olivia).first().locator('time');
  await time.hover();
  await expect(time).toHaveAttribute('title', await time.evaluate((element: HTMLTimeElement) => new Date(element.dateTime).toLocaleString()));
});
