import { call } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, choose, chosen, field, goToSection, heading, question, reload, row, submit, visit } from '../support/pages';
import { foldback, outcome } from '../support/server';

test.use({ demo: false });

const SET_UP_LINK = /(http\S+\/setup\/\S+)/;
const ADA = { 'Your name': 'Ada', Email: 'ada@example.com', Password: 'first-password', 'Company name': 'Initech' };
const BEN = { 'Your name': 'Ben', Email: 'ben@example.com', Password: 'second-password' };

test('a set-up link and a password link work once, and then say so in place of their form', async ({ server, open }) => {
  const ada = await open('/');
  await expect(ada.getByText('Nobody has an account yet.')).toBeVisible();
  await visit(ada, server.printed(SET_UP_LINK));
  await submit(ada, 'Create account', { ...ADA, Password: 'short' });
  await expect(ada.getByRole('alert')).toContainText('Password');
  await submit(ada, 'Create account', { Password: ADA.Password });
  await expect(heading(ada)).toHaveText('Tasks');

  expect(await visit(ada, server.printed(SET_UP_LINK))).toBe(404);
  await expect(heading(ada)).toHaveText('This set-up link no longer works');
  await expect(field(ada, 'Password')).toHaveCount(0);

  const reset = await outcome(foldback(server.folder, ['user', 'reset-password', '--email', ADA.Email]));
  const link = /\/password\/\S+/.exec(reset.stdout)?.[0] ?? reset.stderr;
  await visit(ada, link);
  await expect(ada.getByText('It is for ada@example.com.')).toContainText('revokes your keys');
  await submit(ada, 'Save and sign in', { Password: 'third-password' });
  await expect(heading(ada)).toHaveText('Tasks');
  expect(await visit(ada, link)).toBe(404);
  await expect(heading(ada)).toHaveText('This password link no longer works');
  await expect(field(ada, 'Password')).toHaveCount(0);
});

test('an invited person joins, is given another role, is removed, and still reaches their keys', async ({ server, open }) => {
  const ada = await open(server.printed(SET_UP_LINK));
  await submit(ada, 'Create account', ADA);
  await goToSection(ada, 'Members');
  await button(ada, 'Invite').click();
  await button(ada, 'Create link').click();
  const invitation = await field(ada, 'Invitation link').inputValue();
  await expect(row(ada, 'Anyone with the link')).toBeVisible();

  const ben = await open(invitation);
  await expect(heading(ben)).toHaveText('Join Initech');
  await submit(ben, 'Join', BEN);
  await expect(heading(ben)).toHaveText('Tasks');
  await expect(row(ada, 'Anyone with the link')).toHaveCount(0);
  expect(await visit(ben, invitation)).toBe(404);
  await expect(heading(ben)).toHaveText('This invitation no longer works');

  await choose(ada, 'Role of Ben', 'Owner');
  await expect(question(ada)).toContainText('Give Ben the role owner?');
  await answer(ada, 'Cancel');
  await expect(chosen(ada, 'Role of Ben')).toHaveText('Member');
  const saved = ada.waitForResponse('**/rpc/update_member*');
  await choose(ada, 'Role of Ben', 'Viewer');
  await saved;
  await reload(ada);
  await expect(chosen(ada, 'Role of Ben')).toHaveText('Viewer');

  await button(ada, 'Remove Ben').click();
  await expect(question(ada)).toContainText('Remove Ben from Initech?');
  await answer(ada, 'Remove');
  await expect(row(ada, BEN.Email)).toHaveCount(0);

  await visit(ben, '/');
  await expect(heading(ben)).toHaveText('You are in no company');
  await ben.getByRole('link', { name: 'Account and keys' }).click();
  await submit(ben, 'Create key', { 'Key name': 'Laptop' });
  await expect(row(ben, 'Laptop')).toContainText('Never used');
  await button(ben, 'Sign out').click();
  await expect(heading(ben)).toHaveText('Sign in');
});

test('a command line gets its key only once the person approves', async ({ server, open, withKey }) => {
  const ada = await open(server.printed(SET_UP_LINK));
  await submit(ada, 'Create account', ADA);
  await expect(heading(ada)).toHaveText('Tasks');
  for (const [verb, title, status] of [['Refuse', 'Sign-in refused', 401], ['Approve', 'Signed in', 200]] as const) {
    const challenge = await call<{ approvalPath: string; boardApiToken: string }>(ada, 'POST', '/cli-auth/challenges', { command: 'tool login' });
    await visit(ada, challenge.approvalPath);
    await expect(ada.getByRole('main')).toContainText('tool login');
    await button(ada, verb).click();
    await expect(heading(ada)).toHaveText(title);
    const terminal = await withKey(challenge.boardApiToken);
    expect((await terminal.get('/api/cli-auth/me')).status()).toBe(status);
  }
});
