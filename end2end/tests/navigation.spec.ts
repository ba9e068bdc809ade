import { call, holdBack, userId } from '../support/api';
import { expect, test } from '../support/fixtures';
import { button, fromMenu, heading, signOut, visit } from '../support/pages';

test('an unknown address is a page that says so, with status 404', async ({ signIn }) => {
  const maya = await signIn('maya');
  for (const [path, title] of [['/nowhere', 'Page'], ['/ACM/no/such/page', 'Page'], ['/XYZ/issues', 'Company']]) {
    expect(await visit(maya, path)).toBe(404);
    await expect(heading(maya)).toHaveText(`${title} not found`);
  }
});

test('a page whose code is slow to come does not hold up the next one', async ({ signIn }) => {
  const maya = await signIn('maya');
  let release = (): void => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  await maya.route('**/split_agents.wasm', async (route) => {
    await released;
    await route.continue();
  });
  const sections = maya.getByRole('navigation', { name: 'Sections' });
  await sections.getByRole('link', { name: 'Agents' }).click();
  await sections.getByRole('link', { name: 'Approvals' }).click();
  await expect(heading(maya)).toHaveText('Approvals');
  await expect(maya).toHaveURL('/ACM/approvals');

  release();
  await sections.getByRole('link', { name: 'Agents' }).click();
  await expect(heading(maya)).toHaveText('Agents');
  await expect(maya).toHaveURL('/ACM/agents');
});

test('the sidebar shows the company of the address, even for a missing task', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const company = button(olivia, 'Company');
  const beta = await call(olivia, 'POST', '/companies', { name: 'Beta' });
  const project = await call(olivia, 'POST', `/companies/${beta.id}/projects`, { name: 'Moonshot' });

  for (const path of ['/issues/BET-999', `/projects/${project.id}`]) {
    await visit(olivia, path);
    await expect(company).toHaveText('Beta');
  }
  await fromMenu(olivia, 'Company', 'Acme (sample)');
  await expect(company).toHaveText('Acme (sample)');

  await test.step('a link into the other company brings its sidebar', async () => {
    await call(olivia, 'PATCH', '/issues/ACM-5', { description: `[The plan](/projects/${project.id})` });
    await visit(olivia, '/issues/ACM-5');
    await olivia.getByRole('link', { name: 'The plan' }).click();
    await expect(company).toHaveText('Beta');
    await expect(heading(olivia)).toHaveText('Moonshot');
  });
});

test('the sidebar follows projects and the inbox, and drops a project that is lost', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  const listed = maya.getByRole('group', { name: 'Your projects' }).getByRole('link', { name: 'Advertising' });
  const project = await call(adam, 'POST', '~/projects', { name: 'Advertising' });
  await expect(listed).toBeVisible();

  const inbox = maya.getByRole('link', { name: 'Inbox' }).locator('.count');
  const before = Number(await inbox.textContent());
  await call(adam, 'POST', '~/approvals', { type: 'request_board_approval', payload: { title: 'Buy posters' } });
  await expect(inbox).toHaveText(String(before + 1));

  await call(adam, 'PATCH', `/projects/${project.id}`, { visibility: 'private' });
  await expect(listed).toHaveCount(0);
});

test('someone who is removed loses the page at once, and can still sign out', async ({ signIn }) => {
  const victor = await signIn('victor');
  const olivia = await signIn('olivia');
  await expect(victor.locator('[data-connected]')).toBeAttached();
  await call(olivia, 'DELETE', `~/members/${await userId(olivia, 'Victor Viewer')}`);

  await expect(heading(victor)).toHaveText('You are in no company');
  await expect(victor.getByRole('link', { name: 'Account and keys' })).toBeVisible();
  await button(victor, 'Sign out').click();
  await expect(heading(victor)).toHaveText('Sign in');
});

test('the next person at a tab sees nothing of the last', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await expect(olivia.getByRole('main')).toContainText('Acquire Globex');
  await signOut(olivia);

  const release = await holdBack(olivia, 'get_shell');
  await olivia.getByLabel('Email').fill('victor@example.com');
  await olivia.getByLabel('Password').fill('sample-password');
  await button(olivia, 'Sign in').click();
  await expect(olivia).toHaveURL('/');
  await expect(olivia.locator('body')).not.toContainText(/Globex|Olivia/);
  release();
  await expect(button(olivia, 'Your account')).toHaveText('Victor Viewer');
  await expect(olivia.locator('body')).not.toContainText('Globex');
});
