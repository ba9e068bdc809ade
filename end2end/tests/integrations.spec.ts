import type { Page } from '@playwright/test';

import { call, type Created, loseNextReply } from '../support/api';
import { expect, test as base } from '../support/fixtures';
import { answer, button, choose, chosen, dialog, field, fromMenu, goToSection, options, row, section, submit, take, visit } from '../support/pages';
import { type Receiver, startReceiver } from '../support/receiver';

const WRITE = 'Create, change and comment on open tasks';

const test = base.extend<{ receiver: Receiver }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  receiver: async ({}, use) => {
    const receiver = await startReceiver();
    await use(receiver);
    receiver.stop();
  },
  flags: async ({ receiver }, use) => use({ '--allow-origin': receiver.origin }),
});

async function connect(admin: Page, receiver: Receiver): Promise<void> {
  await goToSection(admin, 'Integrations');
  await button(admin, 'Connect a webhook').click();
  await submit(admin, 'Connect webhook', { 'Webhook name': 'Relay', URL: receiver.origin });
  await expect(field(admin, 'New secret')).toHaveValue(/^whsec_/);
  await button(admin, 'Add channel').click();
  await field(dialog(admin, 'Add channel'), 'New task').check();
  await submit(admin, 'Save channel', { Channel: 'everyone' });
  await expect(dialog(admin, 'Add channel')).toHaveCount(0);
  await expect(row(section(admin, 'Relay'), 'everyone')).toContainText('New task');
}

test('an admin registers a plugin, widens it, replaces its token and disables it', async ({ signIn, withKey }) => {
  const adam = await signIn('adam');
  await goToSection(adam, 'Integrations');
  await button(adam, 'New plugin').click();
  await submit(adam, 'Register', { 'Plugin name': 'Reports' });
  const first = await field(adam, 'New secret').inputValue();
  const create = async (token: string): Promise<number> =>
    (await (await withKey(token)).post('/api/plugin-host/issues.create', { data: { title: 'From a plugin' } })).status();
  expect(await create(first)).toBe(403);

  const plugin = row(section(adam, 'Plugins'), 'Reports');
  await fromMenu(plugin, 'Actions for Reports', 'Capabilities');
  await field(plugin, WRITE).check();
  await button(plugin, 'Save').click();
  await expect(plugin).toContainText(`Read open tasks · ${WRITE}`);
  await fromMenu(plugin, 'Actions for Reports', 'Replace token');
  await answer(adam, 'Replace token');
  await expect(field(adam, 'New secret')).not.toHaveValue(first);
  const second = await field(adam, 'New secret').inputValue();
  expect([await create(first), await create(second)]).toEqual([401, 200]);

  await expect(plugin.locator('.badge')).toHaveText('Active');
  const saved = adam.waitForResponse('**/rpc/update_plugin*');
  await fromMenu(plugin, 'Actions for Reports', 'Disable');
  await saved;
  await expect(plugin.locator('.badge')).toHaveText('Disabled');
  await expect(plugin).toContainText('Its token is refused');
  expect(await create(second)).toBe(401);
  await visit(adam, '/issues/ACM-21');
  await expect(adam.getByRole('main')).toContainText('Reports (plugin)');
});

test('a failure shows in the outbox, and a retry gets the message through', async ({ signIn, receiver }) => {
  const adam = await signIn('adam');
  await connect(adam, receiver);
  receiver.status = 502;
  let letAnswer = (): void => undefined;
  receiver.ready = new Promise((resolve) => (letAnswer = resolve));
  await call(adam, 'POST', '~/issues', { title: 'Order chairs' });
  const message = row(section(adam, 'Outbox'), 'everyone');

  await test.step('the page loads while the message is under way', async () => {
    await expect.poll(() => receiver.requests).toBeGreaterThan(0);
    await (await adam.waitForRequest('**/rpc/list_deliveries*')).response();
    await expect(message).toContainText('Waiting');
    letAnswer();
  });

  await expect(message).toContainText('The receiver answered 502 Bad Gateway');
  await button(message, 'Retry').click();
  receiver.status = 200;
  await expect(message).toContainText('Sent', { timeout: 60_000 });
  expect(receiver.messages).toMatchObject([{ channel: 'everyone', text: expect.stringContaining('Order chairs') as string }]);
});

test('a channel keeps its subscriptions, sends one digest a press, and shows when it is disabled', async ({ signIn, receiver }) => {
  const adam = await signIn('adam');
  await connect(adam, receiver);
  const relay = section(adam, 'Relay');
  const channel = row(relay, 'everyone');
  const digests = (): Promise<Created[]> => call<Created[]>(adam, 'GET', '~/deliveries');

  await test.step('adding its name again is refused', async () => {
    await button(relay, 'Add channel').click();
    await submit(adam, 'Save channel', { Channel: 'everyone' });
    await expect(adam.getByRole('alert')).toContainText('There is a channel everyone already');
    await button(adam, 'Cancel').click();
    await fromMenu(channel, 'Actions for everyone', 'Edit');
    await choose(adam, 'Digest', 'Every Monday');
    await button(adam, 'Save channel').click();
    await expect(channel).toContainText('New task · Digest: Every Monday at 8:00 UTC');
  });

  await test.step('a double click sends one digest, and so does a retry', async () => {
    await button(channel, 'Send digest').dblclick({ delay: 100 });
    await expect(row(section(adam, 'Outbox'), 'Digest')).toContainText('Sent');
    expect(await digests()).toHaveLength(1);

    await loseNextReply(adam, 'send_digest');
    await button(channel, 'Send digest').click();
    await expect(adam.getByText('Cannot reach the server')).toBeVisible();
    const retried = adam.waitForResponse('**/rpc/send_digest*');
    await button(channel, 'Send digest').click();
    await retried;
    expect(await digests()).toHaveLength(2);
  });

  await fromMenu(relay, 'Actions for Relay', 'Disable');
  await expect(relay.locator('.badge')).toHaveText('Disabled');
  await expect(relay).toContainText('Nothing is sent');
  await expect(button(channel, 'Send digest')).toBeDisabled();
});

test('a private task goes to a linked reader, and to no channel and no other person', async ({ signIn, receiver }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  await connect(adam, receiver);
  for (const [page, address] of [[olivia, 'olivia'], [adam, 'adam']] as const) {
    await goToSection(page, 'Account and keys');
    await submit(page, 'Send code', { 'Your address there': address });
    await expect.poll(() => receiver.messages.at(0)?.recipient).toBe(address);
    await submit(page, 'Confirm', { Code: /code is (\w+)/.exec(receiver.messages.pop()?.text ?? '')?.[1] ?? '' });
    await expect(section(page, 'Chat identities')).toContainText(`Linked to ${address}`);
  }

  await visit(olivia, '/issues/ACM-6');
  for (const [name, outcome] of [['Adam Admin', 'Withheld'], ['Olivia Owner', 'Sent']]) {
    await fromMenu(olivia, 'Task actions', 'Send to chat');
    const form = dialog(olivia, 'Send to chat');
    await chosen(form, 'To').click();
    await expect(options(olivia)).toHaveText([/Relay · \w+@/, /Relay · \w+@/]);
    await take(olivia, name);
    await button(form, 'Send').click();
    await expect(row(section(olivia, 'Chat'), name)).toContainText(outcome);
  }
  expect(receiver.messages).toMatchObject([{ recipient: 'olivia', text: expect.stringContaining('ACM-6') as string }]);
  expect(JSON.stringify(receiver.messages)).not.toContain('Globex');
});

test('an open form stays with its row when the row above is removed', async ({ signIn, receiver }) => {
  const olivia = await signIn('olivia');
  const receivers: Created[] = [];
  for (const name of ['Alpha', 'Beta', 'Gamma']) {
    receivers.push(await call(olivia, 'POST', '~/receivers', { kind: 'slack', name, url: receiver.origin, token: 'xoxb-old' }));
  }
  await goToSection(olivia, 'Integrations');
  await fromMenu(section(olivia, 'Beta'), 'Actions for Beta', 'Replace token');
  await field(olivia, 'New bot token').pressSequentially('xoxb-for');

  await call(olivia, 'DELETE', `/receivers/${receivers[0].id}`);
  // Integrations are not in the activity feed, so it takes another change to make the page look again.
  await call(olivia, 'POST', '~/issues', { title: 'Order chairs' });
  await expect(olivia.locator('section[aria-label="Alpha"]')).toHaveCount(0);
  await olivia.keyboard.type('-beta');
  await expect(field(olivia, 'New bot token')).toHaveValue('xoxb-for-beta');

  const request = olivia.waitForRequest('**/rpc/update_receiver*');
  await button(olivia, 'Save token').click();
  expect((await request).postData()).toContain(receivers[1].id);
});

test('a checkbox form reopens with the present ticks', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const { id } = await call(olivia, 'POST', '~/plugins', { name: 'Reports', capabilities: ['issues.read', 'issues.write'] });
  await goToSection(olivia, 'Integrations');
  const plugin = row(section(olivia, 'Plugins'), 'Reports');
  const open = (): Promise<void> => fromMenu(plugin, 'Actions for Reports', 'Capabilities');
  const write = field(plugin, WRITE);

  await test.step('after a save', async () => {
    await open();
    await write.uncheck();
    await button(plugin, 'Save').click();
    await expect(plugin).not.toContainText(WRITE);
    await open();
    await expect(write).not.toBeChecked();
  });

  await test.step('after it was closed unsaved', async () => {
    await write.check();
    await button(plugin, 'Cancel').click();
    await open();
    await expect(write).not.toBeChecked();
  });

  await test.step("after a colleague's change", async () => {
    await call(olivia, 'PATCH', `/plugins/${id}`, { capabilities: ['issues.read', 'issues.write'] });
    await call(olivia, 'POST', '~/issues', { title: 'Order chairs' });
    await expect(write).toBeChecked();
  });
});
