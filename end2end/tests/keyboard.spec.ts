import { expect, test } from '../support/fixtures';
import { button, chosen, expectFocus, field, find, heading, options, question } from '../support/pages';
import { comments, openTask, taskRows } from '../support/tasks';

test('a task is made, changed and discussed without a pointer', async ({ signIn }) => {
  const maya = await signIn('maya');
  const { keyboard } = maya;
  await keyboard.press('c');
  await expect(field(maya, 'Title')).toBeFocused();
  await keyboard.type('Pack a gift\n');
  await expect(heading(maya)).toHaveText('Pack a gift');

  await keyboard.press('p');
  await find(maya, 'crit', 'Critical');
  await expect(chosen(maya, 'Priority')).toHaveText('Critical');
  await keyboard.press('m');
  await keyboard.type('By Friday');
  await keyboard.press('Control+Enter');
  await expect(comments(maya)).toHaveText([/By Friday/]);

  await keyboard.press('Escape');
  await keyboard.type('gt');
  await expect(heading(maya)).toHaveText('Tasks');
  await expect(taskRows(maya).first()).toBeVisible();
  const first = await taskRows(maya).first().getAttribute('href');
  await keyboard.type('jjk\n');
  await expect(maya).toHaveURL(first ?? '');
});

test('a menu works by its arrow keys, and a question keeps the focus and gives it back', async ({ signIn }) => {
  const adam = await signIn('adam');
  await openTask(adam, 'Launch the new pricing page');
  await button(adam, 'Task actions').press('Enter');
  await adam.keyboard.press('ArrowUp');
  await expect(adam.getByRole('menuitem', { name: 'Delete task' })).toBeFocused();
  await adam.keyboard.press('Enter');
  await expect(question(adam)).toBeVisible();
  for (let presses = 0; presses < 5; presses++) {
    await adam.keyboard.press('Tab');
    await expect(adam.locator('main :focus, header :focus')).toHaveCount(0);
  }
  await button(question(adam), 'Cancel').press('Escape');
  await expectFocus(button(adam, 'Task actions'));
});

test('the palette runs commands, and finds only what its user reads', async ({ signIn }) => {
  const maya = await signIn('maya');
  await maya.keyboard.press('/');
  await expect(maya.getByRole('dialog')).toBeVisible();
  await maya.keyboard.type('globex');
  await expect(options(maya)).toHaveText(['Search everything for “globex”', 'Ask an agent about this']);
  await maya.keyboard.press('Escape');

  for (const [typed, option, title] of [['forg', 'Forge', 'Forge'], ['acm-8', 'Technical', 'Technical due diligence'], ['go costs', 'Go to Costs', 'Costs']]) {
    await maya.keyboard.press('Control+k');
    await find(maya, typed, option);
    await expect(heading(maya)).toHaveText(title);
  }
  await maya.keyboard.press('/');
  await maya.keyboard.type('certificates\n');
  await expect(heading(maya)).toHaveText('Renew the TLS certificates');
  await maya.keyboard.press('?');
  await expect(maya.getByRole('dialog')).toContainText('Change the status');
});

test('an unsent comment waits for its author to come back', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
  const box = field(maya, 'Comment');
  for (const [typed, left] of [['Half a thought', 'Half a thought'], ['', '']]) {
    if (typed) await box.fill(typed);
    await box.press('Escape');
    await maya.keyboard.type('gi');
    await expect(heading(maya)).toHaveText('Inbox');
    await maya.goBack();
    await expect(box).toHaveValue(left);
    if (typed) await button(maya, 'Add comment').click();
    await expect(comments(maya)).toHaveText([/Half a thought/]);
  }
});
