import { call, failNext, recordCalls, setVisibility } from '../support/api';
import { expect, SAMPLE_PASSWORD, test } from '../support/fixtures';
import { button, field, goToSection, heading, submit, submitSignIn, visit } from '../support/pages';
import { comments, openTask } from '../support/tasks';

test('typed text outlasts a lost connection and an ended session, which takes the work off the screen', async ({ signIn }) => {
  const maya = await signIn('maya');
  const context = maya.context();
  await openTask(maya, 'Tidy the changelog');

  await context.setOffline(true);
  await submit(maya, 'Add comment', { Comment: 'A long thought' });
  await expect(maya.getByRole('alert')).toContainText('Cannot reach the server');
  await context.setOffline(false);

  await call(maya, 'POST', '/auth/sign-out', {});
  await button(maya, 'Add comment').click();
  await expect(heading(maya)).toHaveText('Your session has ended.');
  await expect(maya.locator('body')).not.toContainText(/Tidy the changelog|Website|Not connected/);
  await expect(maya).toHaveTitle('Foldback');

  await maya.getByRole('link', { name: 'Sign in' }).click();
  await submitSignIn(maya, 'maya@example.com', SAMPLE_PASSWORD);
  await expect(heading(maya)).toHaveText('Tidy the changelog');
  await expect(field(maya, 'Comment')).toHaveValue('A long thought');
  await button(maya, 'Add comment').click();
  await expect(comments(maya)).toHaveText([/A long thought/]);
});

test('an idle page learns that its session has ended, and can sign out', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  await openTask(maya, 'Tidy the changelog');
  await field(maya, 'Comment').fill('Not for the next person');

  await call(maya, 'POST', '/auth/sign-out', {});
  await call(adam, 'POST', '~/issues', { title: 'Order chairs' });
  await expect(heading(maya)).toHaveText('Your session has ended.');
  await expect(maya.locator('body')).not.toContainText(/Tidy the changelog|Not connected/);

  await button(maya, 'Sign out').click();
  await expect(heading(maya)).toHaveText('Sign in');
  expect(await maya.evaluate(() => sessionStorage.length)).toBe(0);
});

test('a page without its socket says so, and catches up when the socket is back', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  let isDown = false;
  let cut = async (): Promise<void> => undefined;
  await maya.routeWebSocket(/events\/ws/, (socket) => {
    if (isDown) return socket.close();
    socket.connectToServer();
    cut = () => socket.close();
  });
  await maya.route('**/rpc/*', (route) => (isDown ? route.abort('internetdisconnected') : route.continue()));
  await visit(maya, '/issues/ACM-5');
  await expect(maya.locator('[data-connected]')).toBeAttached();

  isDown = true;
  await cut();
  await expect(maya.getByText('Not connected.')).toBeVisible();
  await call(adam, 'PATCH', '/issues/ACM-5', { title: 'Tidy the whole changelog' });

  isDown = false;
  await expect(heading(maya)).toHaveText('Tidy the whole changelog');
  await expect(maya.getByText('Not connected.')).toBeHidden();
});

test('a page whose data or code cannot be fetched says so, and loads when asked again', async ({ signIn }) => {
  const maya = await signIn('maya');
  await failNext(maya, 'list_activity');
  await maya.keyboard.type('gy');
  await expect(maya.getByText('Cannot reach the server. Try again.')).toBeVisible();
  await button(maya, 'Try again').click();
  await expect(maya.getByRole('list', { name: 'Changes' }).first()).toBeVisible();

  await maya.route('**/*.wasm', (route) => route.abort('internetdisconnected'));
  await maya.getByRole('link', { name: 'Agents', exact: true }).click();
  await expect(heading(maya)).toHaveText('Cannot reach the server. Try again.');
  await maya.unroute('**/*.wasm');
  await button(maya, 'Try again').click();
  await expect(heading(maya)).toHaveText('Agents');
});

test('a hidden tab waits, but still drops what its reader has lost', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  const task = await call(adam, 'POST', '~/issues', { title: 'Order chairs' });
  await visit(maya, `/issues/${task.identifier}`);
  const calls = await recordCalls(maya);

  await setVisibility(maya, 'hidden');
  await call(adam, 'PATCH', `/issues/${task.id}`, { title: 'Order ten chairs' });
  await maya.waitForTimeout(1500);
  expect(calls).toEqual([]);
  await setVisibility(maya, 'visible');
  await expect(heading(maya)).toHaveText('Order ten chairs');

  await setVisibility(maya, 'hidden');
  await call(adam, 'PATCH', `/issues/${task.id}`, { visibility: 'private' });
  await expect(heading(maya)).toHaveText('Task not found');
});

test('content is readable without the WASM, and assets are compressed and cached for good', async ({ signIn, browser, server }) => {
  const storageState = await (await signIn('maya')).context().storageState();
  const plain = await browser.newPage({ baseURL: server.url, storageState, javaScriptEnabled: false });
  await plain.goto('/');
  await plain.getByRole('main').getByRole('link', { name: /Launch the new pricing page/ }).first().click();
  await expect(plain.getByRole('main')).toContainText('The copy is final.');

  const paths = await plain.locator('link[href^="/pkg/"]').evaluateAll((links) => links.map((link) => link.getAttribute('href') ?? ''));
  expect(paths).toContainEqual(expect.stringMatching(/split_tasks\.wasm$/));
  for (const path of paths) {
    expect(path).toMatch(/^\/pkg\/[\da-f]{16}\//);
    for (const [accepted, sent] of [['gzip, br', 'br'], ['gzip, br;q=0', 'gzip'], ['identity', undefined]]) {
      const headers = (await plain.request.head(path, { headers: { 'Accept-Encoding': accepted ?? '' } })).headers();
      expect([headers['content-encoding'], headers['cache-control']]).toEqual([sent, 'public, max-age=31536000, immutable']);
    }
  }
  await plain.close();
});

test('pages and replies are compressed, unless another site asks for them', async ({ signIn }) => {
  const maya = await signIn('maya');
  for (const path of ['/issues/ACM-1', '/api/issues/ACM-1']) {
    const encoding = async (site: string): Promise<string | undefined> => {
      const response = await maya.request.get(path, { headers: { 'Accept-Encoding': 'gzip', 'Sec-Fetch-Site': site } });
      await expect(response).toBeOK();
      return response.headers()['content-encoding'];
    };
    expect(await encoding('same-origin')).toBe('gzip');
    expect(await encoding('cross-site')).toBeUndefined();
  }
});

test('a task opens in few calls, in the font that is shipped, and shows local times', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await goToSection(olivia, 'Tasks');
  const calls = await recordCalls(olivia);
  await olivia.getByRole('main').getByRole('link', { name: /open-source licences/ }).first().click();
  await expect(comments(olivia)).toHaveCount(2);
  expect(calls.length, calls.join()).toBeLessThanOrEqual(3);

  const loadedFonts = await olivia.evaluate(() => [...document.fonts].filter((font) => font.status === 'loaded').map((font) => font.family));
  expect(loadedFonts).toContain('Inter');

  const time = comments(olivia).first().locator('time').first();
  await time.hover();
  await expect(time).toHaveAttribute('title', await time.evaluate((element: HTMLTimeElement) => new Date(element.dateTime).toLocaleString()));
});
