import type { Page } from '@playwright/test';

import { expectAccessible } from '../support/accessibility';
import { call, type Created, failNext, grant, holdBack, recordCalls, userId } from '../support/api';
import { expect, test } from '../support/fixtures';
import { badge, chosenItem, chosenRow, notifications, preview, showTab, unreadMarks, waiting } from '../support/inbox';
import { button, choose, chosen, dialog, expectFocus, field, find, goToSection, heading, options, reload, section, submit, toast, visit } from '../support/pages';
import { comments, taskItem } from '../support/tasks';

interface Scene {
  olivia: Page;
  maya: Page;
  mayaId: string;
  /** Has Olivia make a task for Maya. */
  assign: (title: string, fields?: object) => Promise<Created>;
  /** Waits until Maya's sidebar counts this many unread items, beside what waits for her. */
  expectUnread: (count: number) => Promise<void>;
}

/** Maya starts with no notifications. */
const story = test.extend<{ scene: Scene }>({
  scene: async ({ signIn }, use) => {
    const olivia = await signIn('olivia');
    const maya = await signIn('maya');
    const mayaId = await userId(olivia, 'Maya Member');
    const earlier = await call<Created[]>(maya, 'GET', '~/notifications');
    if (earlier.length > 0) await call(maya, 'PATCH', '~/notifications', { ids: earlier.map(({ id }) => id), archived: true });
    const { totalCount } = await call<{ totalCount: number }>(maya, 'GET', '~/attention');
    await expect(maya.locator('[data-connected]')).toBeAttached();
    await use({
      olivia,
      maya,
      mayaId,
      assign: (title, fields) => call(olivia, 'POST', '~/issues', { title, assigneeUserId: mayaId, ...fields }),
      expectUnread: (count) => expect(badge(maya)).toHaveText(String(totalCount + count)),
    });
  },
});

story('Maya is told of two tasks, a mention and a deal, and answers without leaving', async ({ scene }) => {
  const { olivia, maya, mayaId, assign, expectUnread } = scene;
  await assign('Book the venue', { description: 'For **forty** people.' });
  await assign('Print the badges');
  await call(olivia, 'POST', '/issues/ACM-5/comments', { body: `[@Maya Member](user://${mayaId}) is this still needed?` });
  await call(maya, 'POST', '/issues/ACM-5/comments', { body: 'Let me check.' });
  const deal = await call(olivia, 'POST', '~/issues', { title: 'Buy Initech', visibility: 'private' });
  await grant(olivia, deal.id, 'Maya Member');
  await expectUnread(4);

  await goToSection(maya, 'Inbox');
  await expect(notifications(maya)).toHaveText([
    /Buy Initech.*Private.*Olivia Owner shared this with you/s,
    /ACM-5 Tidy the changelog.*Olivia Owner mentioned you: @Maya Member is this still needed\?/,
    /Print the badges.*Olivia Owner assigned this to you/,
    /Book the venue.*assigned this to you/,
  ]);
  await expect(unreadMarks(notifications(maya))).toHaveCount(4);

  await test.step('opening an item reads it, and shows its task', async () => {
    await notifications(maya, 'Book the venue').click();
    await expect(preview(maya).locator('strong')).toHaveText('forty');
    await expect(unreadMarks(chosenRow(maya))).toHaveCount(0);
    await expectUnread(3);
    await choose(preview(maya), 'Status', 'In progress');
    await expect(chosenRow(maya).getByRole('img', { name: 'In progress' })).toBeVisible();
  });

  await test.step('news moves neither the choice nor a half-typed reply', async () => {
    await notifications(maya, 'mentioned you').click();
    await expect(preview(maya).locator('[aria-current]')).toContainText('is this still needed?');
    await field(maya, 'Reply').fill('Yes, until');
    await assign('Order lunch');
    await call(olivia, 'PATCH', '/issues/ACM-5', { title: 'Trim the changelog' });
    await expect(notifications(maya).first()).toContainText('Order lunch');
    await expect(chosenRow(maya)).toContainText('Trim the changelog');
    await expect(preview(maya).getByRole('heading')).toHaveText('Trim the changelog');
    await maya.keyboard.type(' June, he hopes');
    await expect(field(maya, 'Reply')).toHaveValue('Yes, until June, he hopes');
    await expect(notifications(maya)).toHaveCount(5);
  });

  await test.step('the address keeps the choice, and the reply reaches Olivia', async () => {
    await reload(maya);
    await expect(field(maya, 'Reply')).toHaveValue('Yes, until June, he hopes');
    await button(maya, 'Add comment').click();
    await expect(preview(maya).getByRole('listitem').last()).toContainText('until June');
    await expect(field(maya, 'Reply')).toHaveValue('');
    await goToSection(olivia, 'Inbox');
    await expect(notifications(olivia).first()).toContainText('Maya Member commented: Yes, until June');
  });

  await test.step('viewing a task reads its items, and one press reads the rest', async () => {
    await expectUnread(3);
    await visit(maya, `/issues/${deal.identifier}`);
    await expectUnread(2);
    await goToSection(maya, 'Inbox');
    await button(maya, 'Mark all as read').click();
    await expect(unreadMarks(notifications(maya))).toHaveCount(0);
    await expectUnread(0);
  });
});

story('she follows a task, and stops', async ({ scene }) => {
  const { olivia, maya, assign } = scene;
  const task = await call(olivia, 'POST', '~/issues', { title: 'Choose a font' });
  await visit(maya, `/issues/${task.identifier}`);
  await failNext(maya, 'follow_issue');
  await button(maya, 'Follow').click();
  await expect(toast(maya)).toContainText('Cannot reach the server');
  await button(maya, 'Follow').click();
  await expect(button(maya, 'Unfollow')).toHaveAttribute('aria-busy', 'false');

  await goToSection(maya, 'Inbox');
  await call(olivia, 'PATCH', `/issues/${task.id}`, { status: 'in_review' });
  await notifications(maya, 'Olivia Owner moved this to In review').click();
  await button(preview(maya), 'Unfollow').click();
  await expect(button(preview(maya), 'Follow')).toHaveAttribute('aria-busy', 'false');

  await call(olivia, 'POST', `/issues/${task.id}/comments`, { body: 'Serif?' });
  await assign('Something later');
  await expect(notifications(maya)).toHaveText([/Something later/, /moved this to In review/]);
  await expect(preview(maya)).toContainText('Serif?');

  await test.step('a comment of her own makes her follow again', async () => {
    await chosenItem(maya).getByRole('link', { name: 'Open' }).click();
    await submit(maya, 'Add comment', { Comment: 'Sans.' });
    await expect(comments(maya)).toHaveCount(2);
    await expect(button(maya, 'Unfollow')).toBeVisible();
  });
});

story('a bulk change is one item, which lists its tasks', async ({ scene }) => {
  const { olivia, maya, expectUnread } = scene;
  const titles = ['Paint the hall', 'Paint the stairs', 'Paint the door'];
  const tasks = [];
  for (const title of titles) tasks.push(await call(olivia, 'POST', '~/issues', { title }));
  await visit(olivia, '/ACM/issues?q=Paint');
  await recordCalls(olivia);
  for (const title of titles) {
    await taskItem(olivia, title).hover();
    await olivia.keyboard.press('x');
  }
  await olivia.keyboard.press('a');
  await find(olivia, 'Maya');

  await goToSection(maya, 'Inbox');
  await expect(notifications(maya)).toHaveText([/Olivia Owner assigned 3 tasks to you/]);
  await expectUnread(1);
  await notifications(maya).click();
  await expect(section(maya, 'Tasks').getByRole('link')).toContainText(titles);

  await call(olivia, 'DELETE', `/issues/${tasks[1].id}`);
  await expect(notifications(maya)).toHaveText([/assigned 2 tasks to you/]);
  await expect(section(maya, 'Tasks').getByRole('link')).toHaveText([/Paint the hall/, /Paint the door/]);
});

story('a decision shows its note', async ({ scene }) => {
  const { olivia, maya } = scene;
  const approval = await call(maya, 'POST', '~/approvals', { type: 'request_board_approval', payload: { title: 'Buy ten chairs' } });
  await goToSection(maya, 'Inbox');
  await call(olivia, 'POST', `/approvals/${approval.id}/reject`, { decisionNote: 'We have <b>enough</b> chairs.' });
  await notifications(maya, 'Olivia Owner rejected your request').click();
  await expect(chosenItem(maya).getByRole('blockquote')).toContainText('enough');
  await expect(chosenItem(maya).locator('b')).toHaveCount(0);
  await maya.keyboard.press('Enter');
  await expect(heading(maya)).toHaveText('Buy ten chairs');
});

story('the inbox is worked through by keyboard', async ({ scene }) => {
  const { maya, assign, expectUnread } = scene;
  for (const title of ['Fourth', 'Third', 'Second', 'First']) await assign(title);
  await visit(maya, '/ACM/inbox?tab=unread');
  await recordCalls(maya);

  await test.step('an item that is read stays until the choice moves on', async () => {
    await maya.keyboard.press('j');
    await expectUnread(3);
    await expect(chosenRow(maya)).toContainText('First');
    await expectFocus(chosenRow(maya));
    await maya.keyboard.press('ArrowDown');
    await expect(notifications(maya)).toHaveText([/Second/, /Third/, /Fourth/]);
    await maya.keyboard.press('u');
    await expect(unreadMarks(chosenRow(maya))).toHaveCount(1);
  });

  await test.step('quick keys each act on the item that the one before chose', async () => {
    await maya.keyboard.type('je');
    await expect(notifications(maya)).toHaveText([/Second/, /Fourth/]);
    await expect(chosenRow(maya)).toContainText('Fourth');
    await expectFocus(chosenRow(maya));
  });

  await test.step('an archive is undone', async () => {
    await button(toast(maya), 'Undo').click();
    await expect(chosenRow(maya)).toContainText('Third');
    await showTab(maya, 'All');
    await expect(notifications(maya)).toHaveText([/First/, /Second/, /Third/, /Fourth/]);
  });

  await test.step('an archived item is found, and moved back', async () => {
    await notifications(maya, 'First').click();
    await maya.keyboard.press('e');
    await expect(notifications(maya)).toHaveCount(3);
    await showTab(maya, 'Archived');
    await notifications(maya, 'First').first().click();
    await button(maya, 'Move to the inbox').click();
    await showTab(maya, 'All');
    await expect(notifications(maya)).toHaveCount(4);
  });

  await test.step('no key fires while she types', async () => {
    await notifications(maya, 'Second').click();
    await expect(field(maya, 'Reply')).toBeVisible();
    await maya.keyboard.type('mjehu');
    await expect(field(maya, 'Reply')).toHaveValue('jehu');
    await maya.keyboard.press('Escape');
    await maya.keyboard.press('k');
    await expect(chosenRow(maya)).toContainText('First');
  });

  await expect(preview(maya).getByRole('heading')).toHaveText('First');
  await maya.keyboard.press('s');
  await find(maya, 'Done');
  await expect(chosen(preview(maya), 'Status')).toHaveText('Done');

  await maya.keyboard.press('?');
  await expect(options(maya).filter({ hasText: 'snooze' })).toContainText('H');
  await maya.keyboard.press('Escape');
  await expect(maya.getByRole('dialog')).toBeHidden();
  await maya.keyboard.press('Enter');
  await expect(heading(maya)).toHaveText('First');
  await maya.goBack();
  await expect(chosenRow(maya)).toContainText('First');
});

story.describe('in Tokyo', () => {
  story.use({ timezoneId: 'Asia/Tokyo' });

  story('a snoozed item leaves until the time that she chose, and returns by itself', async ({ scene }) => {
    const { maya, assign, expectUnread } = scene;
    const snoozed = (): Promise<{ id: string; snoozedUntil: string }[]> => call(maya, 'GET', '~/notifications?snoozed=true');
    await assign('Water the plants');
    await goToSection(maya, 'Inbox');
    await notifications(maya).click();
    await expect(button(maya, 'Mark as unread')).toBeVisible();
    await maya.keyboard.press('h');
    await find(maya, 'Tomorrow');
    await expect(toast(maya)).toContainText(/Snoozed until .*9:00/);
    await expect(notifications(maya)).toHaveCount(0);
    // Nine in Tokyo is midnight in UTC.
    await expect.poll(snoozed).toMatchObject([{ snoozedUntil: expect.stringContaining('T00:00:00') }]);

    await showTab(maya, 'Snoozed');
    await notifications(maya, 'Water the plants').click();
    await button(chosenItem(maya), 'Snooze').click();
    await find(maya, 'Choose a time');
    const form = dialog(maya, 'Snooze');
    await submit(form, 'Snooze', { Until: '2020-01-01T10:00' });
    await expect(form.getByRole('alert')).toHaveText('Until: must be in the future');
    const day = new Date(Date.now() + 5 * 86_400_000).toISOString().slice(0, 10);
    await submit(form, 'Snooze', { Until: `${day}T17:30` });
    await expect.poll(snoozed).toMatchObject([{ snoozedUntil: expect.stringContaining(`${day}T08:30:00`) }]);

    await showTab(maya, 'All');
    await expectUnread(0);
    const [{ id }] = await snoozed();
    await call(maya, 'PATCH', '~/notifications', { ids: [id], snoozedUntil: new Date(Date.now() + 5000).toISOString() });
    await expect(unreadMarks(notifications(maya, 'Water the plants'))).toHaveCount(1, { timeout: 60_000 });
    await expectUnread(1);
  });
});

story('an item goes with her access, from the badge and from both panes', async ({ scene }) => {
  const { olivia, maya, expectUnread } = scene;
  const deal = await call(olivia, 'POST', '~/issues', { title: 'Buy Initech', description: 'For nine million.', visibility: 'private' });
  let revoke = await grant(olivia, deal.id, 'Maya Member');
  await goToSection(maya, 'Agents');
  await expectUnread(1);
  await revoke();
  await expectUnread(0);

  revoke = await grant(olivia, deal.id, 'Maya Member');
  await goToSection(maya, 'Inbox');
  await notifications(maya, 'Buy Initech').first().click();
  await expect(preview(maya)).toContainText('For nine million.');
  await button(maya, 'Mark all as read').click();
  await recordCalls(maya);
  await revoke();
  await expect(chosenItem(maya)).toHaveText('This item is no longer in your inbox.');
  await expect(maya.locator('body')).not.toContainText(/Initech|nine million/);
  expect(await (await maya.request.get(maya.url())).text()).not.toMatch(/Initech|nine million/);
});

story('a mark shows at once on a slow link, and is taken back if it fails', async ({ scene }) => {
  const { maya, assign, expectUnread } = scene;
  await assign('Second');
  await assign('First');
  await goToSection(maya, 'Inbox');
  await notifications(maya, 'Second').click();
  await notifications(maya, 'First').click();
  await expectUnread(0);
  await recordCalls(maya);

  await test.step('failures', async () => {
    for (const name of ['Mark as unread', 'Archive']) {
      await failNext(maya, 'mark_notifications');
      await button(chosenItem(maya), name).click();
      await expect(toast(maya)).toContainText('Cannot reach the server');
      await expect(notifications(maya)).toHaveText([/First/, /Second/]);
      await expect(unreadMarks(notifications(maya))).toHaveCount(0);
      await expectUnread(0);
    }
    await failNext(maya, 'add_comment');
    await submit(maya, 'Add comment', { Reply: 'On it.' });
    await expect(preview(maya).getByRole('alert')).toContainText('Cannot reach the server');
    await expect(field(maya, 'Reply')).toHaveValue('On it.');
  });

  await test.step('a slow link', async () => {
    const releaseMarks = await holdBack(maya, 'mark_notifications');
    const releaseTask = await holdBack(maya, 'get_issue');
    await notifications(maya, 'First').click();
    // The other task must not stay beside this item, where it would get her reply.
    await expect(preview(maya)).toHaveCount(0);
    await button(maya, 'Mark as unread').click();
    await expectUnread(1);
    await button(maya, 'Archive').click();
    await expect(notifications(maya)).toHaveText([/Second/]);
    await expectUnread(0);
    releaseMarks();
    releaseTask();
    await expect(field(maya, 'Reply')).toHaveValue('On it.');
    await expect.poll(() => call(maya, 'GET', '~/notifications?archived=true&limit=1')).toMatchObject([{ title: 'First', read: false }]);
  });
});

story('a long inbox grows on request, and as the keyboard nears its end', async ({ scene }) => {
  const { maya, assign } = scene;
  for (let number = 1; number <= 105; number += 1) await assign(`Chore ${number}.`);
  await goToSection(maya, 'Inbox');
  await expect(notifications(maya)).toHaveCount(50);
  await maya.getByRole('link', { name: 'Show older' }).click();
  await expect(notifications(maya)).toHaveCount(100);
  await notifications(maya).last().click();
  await maya.keyboard.press('k');
  await expect(notifications(maya)).toHaveCount(105);
  await expect(chosenRow(maya)).toContainText('Chore 7.');
  await expect(maya.getByRole('link', { name: 'Show older' })).toHaveCount(0);
});

story('it reads without WASM, is accessible, and shows one pane at a time on a phone', async ({ scene, browser }) => {
  const { olivia, maya, mayaId, assign } = scene;
  const task = await assign('Book the venue', { description: 'For forty people.', visibility: 'private' });
  await call(olivia, 'POST', `/issues/${task.id}/comments`, { body: `[@Maya Member](user://${mayaId}) by Friday, please.` });
  for (let number = 1; number <= 6; number += 1) await call(maya, 'POST', `/issues/${task.id}/comments`, { body: `Called venue ${number}.` });
  await call(maya, 'DELETE', `/issues/${task.id}/read`);

  const plain = await browser.newContext({ javaScriptEnabled: false, storageState: await maya.context().storageState() });
  const page = await plain.newPage();
  await page.goto(new URL('/ACM/inbox', maya.url()).href);
  await notifications(page, 'mentioned you').click();
  await expect(preview(page)).toContainText('For forty people.');
  await expect(preview(page).locator('[aria-current]')).toContainText('by Friday');
  await expect(preview(page).getByRole('listitem').last()).toContainText('Called venue 6.');
  await visit(maya, page.url());
  await plain.close();

  await expect(chosen(preview(maya), 'Assignee')).toHaveText('Maya Member');
  await expectAccessible(maya, 'an item', 'light', 1280);
  await expectAccessible(maya, 'an item', 'dark', 1280);
  await expectAccessible(maya, 'an item', 'dark', 390);
  await expect(section(maya, 'Items')).toBeHidden();
  await maya.getByRole('link', { name: 'Back to the inbox' }).click();
  await expect(preview(maya)).toBeHidden();
  await expectFocus(notifications(maya, 'mentioned you'));
  await expectAccessible(maya, 'the list', 'light', 390);

  await notifications(maya, 'mentioned you').click();
  await button(maya, 'Archive').click();
  await expect(section(maya, 'Items')).toBeVisible();
  await expect(notifications(maya, 'mentioned you')).toHaveCount(0);
  await waiting(maya, 'Hire Pixel').click();
  await expectAccessible(maya, 'what waits', 'light', 390);
});
