import type { Page } from '@playwright/test';

import { expect, test as base } from '../support/fixtures';
import { answer, button, choose, field, goToSection, row, section, submit, unfold } from '../support/pages';
import { type Receiver, startReceiver } from '../support/receiver';
import { createTask, openTask } from '../support/tasks';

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
  await unfold(admin, 'Connect a webhook');
  await submit(admin, 'Connect webhook', { 'Webhook name': 'Relay', URL: receiver.origin });
  await expect(field(admin, 'New secret')).toHaveValue(/^whsec_/);
  await unfold(admin, 'Add channel');
  await field(admin, 'New task').check();
  await submit(admin, 'Save channel', { Channel: 'everyone' });
  await expect(row(section(admin, 'Relay'), 'everyone')).toContainText('New task');
}

test('an admin registers a plugin, widens it, rotates its token and disables it', async ({ signIn, withKey }) => {
  const adam = await signIn('adam');
  await goToSection(adam, 'Integrations');
  await unfold(adam, 'New plugin');
  await submit(adam, 'Register', { 'Plugin name': 'Reports' });
  const first = await field(adam, 'New secret').inputValue();
  const create = async (token: string): Promise<number> =>
    (await (await withKey(token)).post('/api/plugin-host/issues.create', { data: { title: 'From a plugin' } })).status();
  expect(await create(first)).toBe(403);

  const plugin = row(section(adam, 'Plugins'), 'Reports');
  await plugin.locator('summary').click();
  await field(plugin, 'Create, change and comment on open tasks').check();
  await button(plugin, 'Save').click();
  await expect(plugin).toContainText('issues.read, issues.write');
  await button(plugin, 'Rotate token').click();
  await answer(adam, 'Rotate token');
  await expect(field(adam, 'New secret')).not.toHaveValue(first);
  const second = await field(adam, 'New secret').inputValue();
  expect([await create(first), await create(second)]).toEqual([401, 200]);

  await button(plugin, 'Disable').click();
  await expect(plugin).toContainText('Disabled');
  expect(await create(second)).toBe(401);
  await openTask(adam, 'From a plugin');
  await expect(adam.getByRole('main')).toContainText('by Reports');
});

test('a failure shows in the outbox, and a retry gets the message through', async ({ signIn, receiver }) => {
  const adam = await signIn('adam');
  await connect(adam, receiver);
  receiver.status = 502;
  await goToSection(adam, 'Tasks');
  await createTask(adam, 'Order chairs');
  await goToSection(adam, 'Integrations');
  const message = row(section(adam, 'Outbox'), 'everyone');
  await expect(message).toContainText('The receiver answered 502 Bad Gateway');
  await button(message, 'Retry').click();
  receiver.status = 200;
  await expect(message).toContainText('Sent', { timeout: 60_000 });
  expect(receiver.messages).toMatchObject([{ channel: 'everyone', text: expect.stringContaining('Order chairs') as string }]);
});

test('a private task goes to a linked reader, and to no channel and no other person', async ({ signIn, receiver }) => {
  const [olivia, adam] = [await signIn('olivia'), await signIn('adam')];
  await connect(adam, receiver);
  for (const [page, address] of [[olivia, 'olivia'], [adam, 'adam']] as const) {
    await goToSection(page, 'Account and keys');
    await submit(page, 'Send code', { 'Your address there': address });
    await expect.poll(() => receiver.messages.at(0)?.recipient).toBe(address);
    await submit(page, 'Confirm', { Code: /code is (\w+)/.exec(receiver.messages.pop()?.text ?? '')?.[1] ?? '' });
    await expect(section(page, 'Chat identities')).toContainText(`Linked to ${address}`);
  }

  await openTask(olivia, 'Acquire Globex');
  const chat = section(olivia, 'Chat');
  await expect(field(chat, 'To').locator('option')).toHaveText(['Choose…', /· Relay/, /· Relay/]);
  for (const [name, outcome] of [['Adam Admin', 'Withheld'], ['Olivia Owner', 'Sent']]) {
    await unfold(olivia, 'Send to chat');
    await choose(chat, 'To', `${name} · Relay`);
    await button(chat, 'Send').click();
    await expect(row(chat, name)).toContainText(outcome);
  }
  expect(receiver.messages).toMatchObject([{ recipient: 'olivia', text: expect.stringContaining('ACM-6') as string }]);
  expect(JSON.stringify(receiver.messages)).not.toContain('Globex');
});
