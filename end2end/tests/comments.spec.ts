import { expect, test } from '../support/fixtures';
import { field, heading, pick, reload, section, submit } from '../support/pages';
import { openTask } from '../support/tasks';

test('a comment is Markdown, and HTML in it stays text', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
  const html = '<b>bold</b> <img src="x" onerror="console.error(1)"> </script>';
  await submit(maya, 'Add comment', { Comment: `**Done**, see ${html}` });
  const comment = section(maya, 'Thread').getByRole('listitem');

  async function expectRendered(): Promise<void> {
    await expect(comment.getByRole('strong')).toHaveText('Done');
    await expect(comment).toContainText(html);
    await expect(comment.locator('b, img')).toHaveCount(0);
  }

  await expectRendered();
  await expect(field(maya, 'Comment')).toHaveValue('');
  await reload(maya);
  await expectRendered();
});

test('a draft survives a property change, but does not follow to another task', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Launch the new pricing page');
  await field(maya, 'Comment').fill('Half a thought');
  await pick(maya, 'Priority', 'Low');
  await expect(field(maya, 'Comment')).toHaveValue('Half a thought');

  await section(maya, 'Subtasks').getByRole('link', { name: 'Build the plan comparison table' }).click();
  await expect(heading(maya)).toHaveText('Build the plan comparison table');
  await expect(field(maya, 'Comment')).toHaveValue('');
});
