import type { Locator, Page } from '@playwright/test';

import { call, grant, recordCalls, userId } from '../support/api';
import { expect, test } from '../support/fixtures';
import { openWaiting } from '../support/inbox';
import { changes, panelRows, results, statusCard, total } from '../support/overview';
import { choose, field, goToSection, heading, row, section, visit } from '../support/pages';

/** Follows a count, and checks that the list holds that many tasks. */
async function expectListedAsCounted(page: Page, link: Locator): Promise<void> {
  const count = Number(/\d+/.exec(await link.innerText())?.[0]);
  expect(count).toBeGreaterThan(0);
  await link.click();
  await expect(page).toHaveURL(/\/ACM\/issues/);
  await expect(page.getByRole('main').locator('li > a[href^="/issues/"]')).toHaveCount(count);
  await goToSection(page, 'Dashboard');
}

test('search follows what is typed, marks what it found, and finds only what the reader can read', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');

  await test.step('G S focuses the field, also when the page is open already', async () => {
    await adam.keyboard.type('gs');
    await expect(field(adam, 'Search')).toBeFocused();
    await adam.keyboard.press('Escape');
    await expect(field(adam, 'Search')).not.toBeFocused();
    await adam.keyboard.type('gsAGPL');
    await expect(field(adam, 'Search')).toHaveValue('AGPL');
  });
  await expect(adam.getByText('Nothing that you can read holds these words.')).toBeVisible();
  await field(adam, 'Search').fill('"pricing" & (page:*');
  await expect(results(adam).first()).toContainText('Launch the new pricing page');

  await goToSection(maya, 'Search');
  await field(maya, 'Search').fill('AGPL');
  await expect(results(maya)).toHaveText([/Review their open-source licences/]);
  await expect(results(maya).locator('mark').first()).toHaveText('AGPL');
  await field(maya, 'Search').fill('changel');
  await expect(results(maya).locator('mark')).toHaveText([/^changel/]);
  await results(maya).getByRole('link').click();
  await expect(heading(maya)).toHaveText('Tidy the changelog');
  await maya.goBack();
  await expect(field(maya, 'Search')).toHaveValue('changel');

  await test.step('marks stay in place in text that is not Latin, and a deleted comment is no longer quoted', async () => {
    const comment = await call(maya, 'POST', '/issues/ACM-5/comments', { body: '🎉 明日は東京で会議があります' });
    await choose(adam, 'Scope', 'Comments');
    await field(adam, 'Search').fill('東京');
    await expect(results(adam).locator('mark')).toHaveText(['東京']);
    await expect(results(adam).getByRole('link')).toHaveAttribute('href', `/issues/ACM-5?comment=${comment.id}`);
    await call(maya, 'DELETE', `/issues/ACM-5/comments/${comment.id}`);
    await expect(results(adam)).toHaveCount(0);
  });
});

test('the dashboard follows the work, and each count links to just those tasks', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await goToSection(olivia, 'Dashboard');
  await goToSection(maya, 'Dashboard');
  await expect(total(olivia, 'In progress')).toHaveText('2');
  await expect(total(maya, 'In progress')).toHaveText('1');
  await expect(panelRows(olivia, 'Working now')).toHaveText([/Launch the new pricing page/, /Acquire Globex/]);
  await expect(panelRows(maya, 'Stalled')).toHaveText([/Build the plan comparison table/]);
  await expect(statusCard(olivia, 'My work').getByRole('listitem')).toHaveText([/Acquire Globex/]);
  await expect(statusCard(maya, 'My work').getByRole('listitem')).toHaveText([/Launch the new pricing page/]);
  await expect(maya.getByRole('main')).not.toContainText('Globex');

  await call(olivia, 'PATCH', '/issues/ACM-1', { status: 'blocked' });
  await expect(panelRows(maya, 'Needs you').first()).toContainText('Launch the new pricing page');
  await expect(row(section(maya, 'Stalled'), 'Launch the new pricing page')).toBeVisible();
  await expect(panelRows(maya, 'Working now')).toHaveCount(0);
  await call(olivia, 'PATCH', '/issues/ACM-5', { status: 'done' });
  await expect(panelRows(maya, 'Finished').first()).toContainText('Tidy the changelog');

  await expectListedAsCounted(maya, section(maya, 'Stalled').getByRole('link', { name: /^\d+ blocked$/ }));
  await expectListedAsCounted(maya, section(maya, 'Finished').getByRole('link', { name: /^\d+ done$/ }));
  await expectListedAsCounted(maya, maya.getByRole('link', { name: /^\d+ unfinished$/ }));
  await expectListedAsCounted(maya, section(maya, 'Tasks you can read').getByRole('link', { name: 'To do' }));
  await expectListedAsCounted(maya, statusCard(maya, 'Urgent').getByRole('link', { name: /^\d+ tasks?$/ }));

  await test.step('a shared view comes and goes, and is worked out for whoever looks', async () => {
    const view = { interestPrompt: 'Under way', queries: [{ status: ['in_progress'] }], shared: true };
    const { id } = await call(olivia, 'POST', '~/status-cards', view);
    await expect(statusCard(olivia, 'Under way').getByRole('listitem')).toHaveText([/Acquire Globex/]);
    await expect(statusCard(maya, 'Under way')).toContainText('Olivia Owner shares it');
    await expect(statusCard(maya, 'Under way').getByRole('listitem')).toHaveCount(0);
    await call(olivia, 'DELETE', `/status-cards/${id}`);
    await expect(statusCard(maya, 'Under way')).toHaveCount(0);
  });

  await test.step('a task leaves every part when its share ends', async () => {
    const revoke = await grant(olivia, 'ACM-6', 'Maya Member');
    await expect(panelRows(maya, 'Working now')).toHaveText([/Acquire Globex/]);
    await expect(changes(maya).first()).toContainText('Acquire Globex');
    await revoke();
    await expect(maya.getByRole('main')).not.toContainText('Globex');
  });
});

test.describe('with an agent that keeps running', () => {
  test.use({ flags: { '--agent-command': 'forge=sleep 600' } });

  test('the dashboard says who is working, and on what only to its readers', async ({ signIn }) => {
    const maya = await signIn('maya');
    const adam = await signIn('adam');
    await goToSection(maya, 'Dashboard');
    const forge = await call(maya, 'GET', '/agents/forge');
    const task = await call(maya, 'POST', '~/issues', { title: 'Plan the surprise', visibility: 'private', assigneeAgentId: forge.id });
    await expect(panelRows(maya, 'Working now').first()).toContainText(`Forge is on ${task.identifier} Plan the surprise`);

    await goToSection(adam, 'Dashboard');
    await expect(panelRows(adam, 'Working now').first()).toContainText('Forge is on work that you cannot read');
    await expect(adam.getByRole('main')).not.toContainText('surprise');

    await call(maya, 'PATCH', `/issues/${task.id}`, { status: 'cancelled' });
    await expect(section(maya, 'Working now')).not.toContainText('Forge');
  });
});

test('a comment that tells her nothing costs the dashboard, the inbox, the feed and the projects no request', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await call(olivia, 'DELETE', '/issues/ACM-4/follow');
  for (const name of ['Dashboard', 'Activity', 'Inbox', 'Projects']) {
    await goToSection(olivia, name);
    const calls = await recordCalls(olivia);
    await call(maya, 'POST', '/issues/ACM-4/comments', { body: `While she looks at ${name}` });
    // Frames come in order, so the comment has been dealt with once this later change shows.
    const { id } = await call(maya, 'POST', '~/status-cards', { interestPrompt: name, queries: [{ priority: ['low'] }], shared: true });
    await expect(olivia.getByRole('banner').locator(`a[href$="${id}"]`)).toBeVisible();
    if (name === 'Dashboard') await expect(statusCard(olivia, name)).toBeVisible();
    expect(calls.toSorted()).toEqual(name === 'Dashboard' ? ['get_shell', 'list_status_cards'] : ['get_shell']);
    await call(maya, 'DELETE', `/status-cards/${id}`);
  }
});

test('the inbox gains what waits, and loses what is settled or no longer shared', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await goToSection(maya, 'Inbox');
  const inbox = maya.getByRole('list', { name: 'Waiting for you' });

  const revoke = await grant(olivia, 'ACM-6', 'Maya Member');
  await call(olivia, 'POST', '/issues/ACM-6/interactions', { kind: 'request_confirmation', payload: { prompt: 'Send the offer?' } });
  await expect(row(inbox, 'Send the offer?')).toContainText('ACM-6 Acquire Globex');
  await revoke();
  await expect(row(inbox, 'Send the offer?')).toHaveCount(0);

  await call(olivia, 'PATCH', '/issues/ACM-4', { status: 'in_review', assigneeUserId: await userId(olivia, 'Maya Member') });
  await expect(row(inbox, 'Renew the TLS certificates')).toContainText('Your task is ready for review.');
  await call(olivia, 'PATCH', '/issues/ACM-4', { status: 'done' });
  await expect(row(inbox, 'Renew the TLS certificates')).toHaveCount(0);

  await openWaiting(maya, 'Hire Pixel');
  await expect(heading(maya)).toContainText('Pixel');
});

test("the activity feed leaves out private work, and narrows to one task's history", async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  await goToSection(adam, 'Activity');
  await expect(adam.locator('[data-connected]')).toBeAttached();
  for (const task of ['ACM-6', 'ACM-5']) await call(olivia, 'POST', `/issues/${task}/comments`, { body: 'Any news?' });
  await expect(changes(adam).first()).toContainText('Olivia Owner commented on ACM-5 Tidy the changelog');
  await expect(adam.getByRole('main')).not.toContainText('Globex');

  await choose(adam, 'Task', 'Tidy the changelog');
  await expect(changes(adam)).toHaveText([/Olivia Owner commented on ACM-5/, /Maya Member created ACM-5/]);
  await call(olivia, 'PATCH', '/issues/ACM-5', { title: 'Trim the changelog', assigneeUserId: await userId(olivia, 'Maya Member') });
  await expect(changes(adam).first()).toContainText(/updated ACM-5 Trim the changelog · .*assignee/);
  await expect(adam.getByRole('main')).not.toContainText('Tidy the changelog');
  await call(olivia, 'PATCH', '/issues/ACM-5', { visibility: 'private' });
  await expect(changes(adam)).toHaveCount(0);

  await visit(olivia, '/ACM/activity?type=issue');
  await changes(olivia).filter({ hasText: 'commented on ACM-6' }).first().getByRole('link').click();
  await expect(heading(olivia)).toHaveText('Acquire Globex');
});
