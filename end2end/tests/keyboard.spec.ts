import { expect, test } from '../support/fixtures';
import { button, chosen, field, find, heading, section, unfold } from '../support/pages';
import { comments, openTask, relatedWork } from '../support/tasks';

test('a task is made, changed and discussed without a pointer', async ({ signIn }) => {
  const maya = await signIn('maya');
  const { keyboard } = maya;
  await keyboard.press('c');
  await expect(field(maya, 'Title')).toBeFocused();
  await keyboard.type('Pack a gift\n');
  await expect(heading(maya)).toHaveText('Pack a gift');

  await keyboard.press('p');
  await find(maya, 'crit', 'Critical');
  await expect(field(maya, 'Priority').locator('option[selected]')).toHaveText('Critical');
  await expect(field(maya, 'Priority')).toBeFocused();
  await keyboard.press('Escape');
  await keyboard.press('m');
  await keyboard.type('By Friday');
  await keyboard.press('Control+Enter');
  await expect(comments(maya)).toHaveText([/By Friday/]);

  await keyboard.press('Escape');
  await keyboard.type('gt');
  await expect(heading(maya)).toHaveText('Tasks');
  await keyboard.type('jjk\n');
  await expect(heading(maya)).toHaveText('Pack a gift');
  await expect(chosen(maya, 'Priority')).toHaveText('Critical');
});

test('a dialog keeps the focus, and gives it back', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
  await button(maya, 'Delete task').press('Enter');
  await expect(maya.getByRole('dialog')).toBeVisible();
  for (let presses = 0; presses < 5; presses++) {
    await maya.keyboard.press('Tab');
    await expect(maya.locator('main :focus, header :focus')).toHaveCount(0);
  }
  await button(maya.getByRole('dialog'), 'Cancel').press('Escape');
  await expect(button(maya, 'Delete task')).toBeFocused();
});

test('the palette runs commands, and finds only what its user reads', async ({ signIn }) => {
  const maya = await signIn('maya');
  await maya.keyboard.press('/');
  await expect(maya.getByRole('dialog')).toBeVisible();
  await maya.keyboard.type('globex');
  await expect(maya.getByRole('listbox').getByRole('option')).toHaveText(['Search everything for “globex”']);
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

test('people, agents and tasks are completed as they are typed', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
  const [box, suggestions] = [field(maya, 'Comment'), maya.getByRole('listbox').getByRole('option')];
  for (const [typed, suggested] of [['🎁 @oli', 'Olivia Owner'], ['and @for', 'Forge'], ['see #certif', 'Renew the TLS certificates']]) {
    await box.pressSequentially(typed);
    await expect(suggestions).toHaveText([new RegExp(suggested)]);
    await box.press('Enter');
  }
  await expect(box).toHaveValue(/^🎁 @Olivia Owner and \[@Forge\]\(agent:\/\/[\da-f-]{36}\) see ACM-4 $/);
  await button(maya, 'Add comment').click();
  await expect(section(maya, 'Thread').getByRole('link')).toHaveText(['@Forge', 'ACM-4']);

  await unfold(maya, 'Add blocker');
  // This task mentions ACM-4, and was updated later.
  await field(maya, 'Blocker').fill('acm-4');
  await expect(suggestions.first()).toContainText('Renew the TLS');
  await field(maya, 'Blocker').clear();
  await field(maya, 'Blocker').pressSequentially('comparison tab');
  await suggestions.filter({ hasText: 'ACM-2' }).click();
  await button(maya, 'Add').click();
  await expect(relatedWork(maya).first()).toHaveText(/Waits for.*ACM-2/s);
});

test('an unsent comment waits for its author to come back', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
  const box = field(maya, 'Comment');
  for (const [typed, left] of [['Half a thought', 'Half a thought'], ['', '']]) {
    if (typed) await box.fill(typed);
    await box.press('Escape');
    await maya.keyboard.press('c');
    await expect(heading(maya)).toHaveText('New task');
    await maya.goBack();
    await expect(box).toHaveValue(left);
    if (typed) await button(maya, 'Add comment').click();
    await expect(comments(maya)).toHaveText([/Half a thought/]);
  }
});
