import { call, failNext, holdBack, loseNextReply } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, field, fromMenu, reload, section, submit, toast, visit } from '../support/pages';
import { comments, description, editDescription, openTask } from '../support/tasks';

test('a comment is Markdown, HTML in it stays text, and a retry posts it once', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
  const html = '<b>bold</b> <img src="x" onerror="console.error(1)"> </script>';
  await loseNextReply(maya, 'add_comment');
  await submit(maya, 'Add comment', { Comment: `**Done**, see ${html}` });
  await expect(maya.getByRole('alert')).toContainText('Cannot reach the server');
  await reload(maya);
  await expect(field(maya, 'Comment')).toHaveValue(/^\*\*Done/);
  await button(maya, 'Add comment').click();
  await expect(field(maya, 'Comment')).toHaveValue('');

  async function expectRendered(): Promise<void> {
    await expect(comments(maya)).toHaveCount(1);
    await expect(comments(maya).getByRole('strong')).toHaveText('Done');
    await expect(comments(maya)).toContainText(html);
    await expect(comments(maya).locator('b, img')).toHaveCount(0);
  }

  await expectRendered();
  await reload(maya);
  await expectRendered();
});

test('a comment and a description show before the server has answered', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/issues/ACM-5');
  const unanswered = maya.locator('.prose[aria-busy]');

  const postComment = await holdBack(maya, 'add_comment');
  await submit(maya, 'Add comment', { Comment: 'By **Friday**' });
  await expect(unanswered).toHaveText('By **Friday**');
  postComment();
  await expect(comments(maya).getByRole('strong')).toHaveText('Friday');
  await expect(unanswered).toHaveCount(0);

  const saveDescription = await holdBack(maya, 'update_issue');
  await editDescription(maya);
  await submit(maya, 'Save', { Description: 'Only the **last** year' });
  await expect(unanswered).toHaveText('Only the **last** year');
  saveDescription();
  await expect(description(maya).getByRole('strong')).toHaveText('last');
  await expect(unanswered).toHaveCount(0);
});

test('its author edits, ticks and deletes a comment, and others only watch', async ({ signIn }) => {
  const [maya, adam] = [await signIn('maya'), await signIn('adam')];
  const comment = await call(maya, 'POST', '/issues/ACM-5/comments', { body: 'On Monday' });
  for (const page of [maya, adam]) await visit(page, '/issues/ACM-5');
  await expect(button(adam, 'Comment actions')).toHaveCount(0);

  await test.step('an edit from another tab is not overwritten unseen', async () => {
    await fromMenu(maya, 'Comment actions', 'Edit');
    await call(maya, 'PATCH', `/issues/ACM-5/comments/${comment.id}`, { body: 'On Tuesday', expectedRevision: 1 });
    await submit(maya, 'Save', { 'Edit comment': '- [ ] Book a room\n- [ ] Invite them' });
    await expect(maya.getByRole('alert')).toContainText('Someone changed this while you typed');
    await expect(comments(maya).getByText('On Tuesday')).toBeVisible();
    await button(maya, 'Save').click();
    await expect(comments(adam)).toContainText(/\(edited\).*Book a room/s);
  });

  await comments(maya).getByRole('checkbox').last().check();
  await expect(comments(adam).getByRole('checkbox').last()).toBeChecked();
  await expect(comments(adam).getByRole('checkbox').last()).toBeDisabled();

  await test.step('a deletion that fails brings the comment back', async () => {
    await failNext(maya, 'delete_comment');
    await fromMenu(maya, 'Comment actions', 'Delete');
    await answer(maya, 'Delete');
    await expect(toast(maya)).toContainText('Cannot reach the server');
    await expect(comments(maya)).toContainText('Book a room');
  });

  await fromMenu(maya, 'Comment actions', 'Delete');
  await answer(maya, 'Delete');
  await expect(comments(adam)).toContainText('Deleted by its author.');
  await expect(comments(adam)).not.toContainText('Book a room');
});

test('a search hit in an early comment opens the thread there', async ({ signIn }) => {
  const maya = await signIn('maya');
  for (let number = 1; number <= 100; number++) {
    await call(maya, 'POST', '/issues/ACM-5/comments', { body: number === 30 ? 'An okapi' : `Remark ${number}` });
  }
  await visit(maya, '/ACM/search?q=okapi');
  await maya.getByRole('main').getByRole('link', { name: 'Tidy the changelog' }).click();
  const hit = section(maya, 'Thread').locator('[aria-current]');
  await expect(hit).toContainText('An okapi');
  await expect(hit).toBeInViewport();
  await expect(comments(maya)).toHaveCount(51);

  await button(maya, 'Show earlier').click();
  await expect(comments(maya)).toHaveCount(55);
  await button(maya, 'Show later').click();
  await expect(comments(maya)).toHaveCount(100);
  await expect(section(maya, 'Thread').getByRole('button', { name: /^Show/ })).toHaveCount(0);

  await reload(maya);
  await expect(hit).toBeInViewport();
  await submit(maya, 'Add comment', { Comment: 'Found it' });
  await expect(comments(maya).last()).toContainText('Found it');
});
