// A form must keep its meaning while someone else changes the lists that it is drawn from.

import type { Page } from '@playwright/test';

import { call, type Created, userId } from '../support/api';
import { expect, test as base } from '../support/fixtures';
import { answer, button, choose, chosen, field, goToSection, heading, row, section, submit, visit } from '../support/pages';
import { type Receiver, startReceiver } from '../support/receiver';
import { panel } from '../support/sharing';

const test = base.extend<{ receiver: Receiver }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  receiver: async ({}, use) => {
    const receiver = await startReceiver();
    await use(receiver);
    receiver.stop();
  },
  flags: async ({ receiver }, use) => use({ '--allow-origin': receiver.origin }),
});

const WRITE = 'Create, change and comment on open tasks';

async function expectOption(page: Page, label: string, option: string, count = 1): Promise<void> {
  await expect(field(page, label).locator('option', { hasText: option })).toHaveCount(count);
}

test('a new task goes to the chosen project, though a colleague adds another meanwhile', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await visit(olivia, '/ACM/issues/new');
  await choose(olivia, 'Project', 'People (private)');
  await call(maya, 'POST', '~/projects', { name: 'Advertising' });
  await expectOption(olivia, 'Project', 'Advertising');
  await expect(chosen(olivia, 'Project')).toHaveText('People (private)');

  await submit(olivia, 'Create task', { Title: 'Let Victor go' });
  await expect(heading(olivia)).toHaveText('Let Victor go');
  await expect(panel(olivia).getByRole('heading')).toHaveText('Private');
});

test('a form whose chosen option has gone is not sent until the user chooses again', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  await visit(olivia, '/ACM/issues/new');
  await choose(olivia, 'Project', 'People (private)');
  await call(adam, 'PATCH', '/projects/people', { archivedAt: new Date().toISOString() });
  await expectOption(olivia, 'Project', 'People', 0);
  await call(adam, 'POST', '~/projects', { name: 'Advertising' });
  await expectOption(olivia, 'Project', 'Advertising');
  await expect(chosen(olivia, 'Project')).toHaveCount(0);

  await submit(olivia, 'Create task', { Title: 'Let Victor go' });
  await expect(field(olivia, 'Project')).toBeFocused();
  expect(await call(olivia, 'GET', '~/issues?q=Victor')).toEqual([]);

  await choose(olivia, 'Project', 'Website');
  await button(olivia, 'Create task').click();
  await expect(heading(olivia)).toHaveText('Let Victor go');
  await expect(chosen(olivia, 'Project')).toHaveText('Website');
});

test('ownerless work goes to the chosen person, though the members change meanwhile', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  const victorId = await userId(olivia, 'Victor Viewer');
  await call(olivia, 'PATCH', `~/members/${victorId}`, { membershipRole: 'member' });
  await call(olivia, 'DELETE', `~/members/${await userId(olivia, 'Maya Member')}`);
  await goToSection(olivia, 'Members');
  await field(olivia, 'ACM-11').check();
  await choose(olivia, 'New owner', 'Victor Viewer');

  await call(adam, 'DELETE', `~/members/${await userId(adam, 'Adam Admin')}`);
  await expectOption(olivia, 'New owner', 'Adam Admin', 0);
  await expect(chosen(olivia, 'New owner')).toHaveText('Victor Viewer');
  await button(olivia, 'Appoint owner').click();
  await answer(olivia, 'Appoint');
  await expect(field(olivia, 'ACM-11')).toHaveCount(0);
  expect(await visit(await signIn('victor'), '/issues/ACM-11')).toBe(200);
});

test('an open form stays with its row when the row above is removed', async ({ signIn, receiver }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  const receivers: Created[] = [];
  for (const name of ['Alpha', 'Beta', 'Gamma']) {
    receivers.push(await call(adam, 'POST', '~/receivers', { kind: 'slack', name, url: receiver.origin, token: 'xoxb-old' }));
  }
  await goToSection(olivia, 'Integrations');
  const beta = section(olivia, 'Beta');
  await beta.getByText('Replace token').click();
  await field(beta, 'New bot token').pressSequentially('xoxb-for');

  await call(adam, 'DELETE', `/receivers/${receivers[0].id}`);
  // Integrations are not in the activity feed, so it takes another change to make the page look again.
  await call(adam, 'POST', '~/issues', { title: 'Order chairs' });
  await expect(section(olivia, 'Alpha')).toHaveCount(0);
  await olivia.keyboard.type('-beta');
  await expect(field(beta, 'New bot token')).toHaveValue('xoxb-for-beta');
  await expect(field(section(olivia, 'Gamma'), 'New bot token')).toBeHidden();

  const request = olivia.waitForRequest('**/rpc/update_receiver*');
  await button(beta, 'Save token').click();
  expect((await request).postData()).toContain(receivers[1].id);
});

test('a checkbox form reopens with the present ticks', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  const { id } = await call(adam, 'POST', '~/plugins', { name: 'Reports', capabilities: ['issues.read', 'issues.write'] });
  await goToSection(olivia, 'Integrations');
  const plugin = row(section(olivia, 'Plugins'), 'Reports');
  const toggle = (): Promise<void> => plugin.locator('summary').click();
  const write = field(plugin, WRITE);

  await test.step('after a save', async () => {
    await toggle();
    await write.uncheck();
    await button(plugin, 'Save').click();
    await expect(plugin).not.toContainText('issues.write');
    await toggle();
    await expect(write).not.toBeChecked();
  });

  await test.step('after it was closed unsaved', async () => {
    await write.check();
    await toggle();
    await expect(write).not.toBeChecked();
    await toggle();
  });

  await test.step("after a colleague's change", async () => {
    await call(adam, 'PATCH', `/plugins/${id}`, { capabilities: ['issues.read', 'issues.write'] });
    await call(adam, 'POST', '~/issues', { title: 'Order chairs' });
    await expect(write).toBeChecked();
  });
});
