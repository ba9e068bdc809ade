import { openApproval } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import { button, field, heading, reload, section, submit } from '../support/pages';
import { comments, openTask } from '../support/tasks';

test('the template follows what was typed, and the preview posts nothing', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
  const preview = section(maya, 'Preview');
  await field(maya, 'Comment').fill('See ACM-1');
  await button(maya, 'Summary / Actions / Next').click();
  await expect(field(maya, 'Comment')).toHaveValue(/^See ACM-1\n\n## Summary\n/);
  await button(maya, 'Preview').click();
  await expect(preview.getByRole('heading')).toHaveText(['Summary', 'Actions', 'Next']);
  await expect(preview.getByRole('link', { name: 'ACM-1' })).toHaveAttribute('href', '/issues/ACM-1');
  await expect(comments(maya)).toHaveCount(0);
  await field(maya, 'Comment').press('Control+End');
  await field(maya, 'Comment').pressSequentially('Ship **it**');
  await expect(preview.getByRole('strong')).toHaveText('it');

  await button(maya, 'Add comment').click();
  await expect(preview).toHaveCount(0);
  await expect(comments(maya).getByRole('heading')).toHaveText(['Summary', 'Actions', 'Next']);
});

test('identifiers and entity links in a comment open their pages', async ({ signIn }) => {
  const victor = await signIn('victor');
  const links = { 'ACM-2': 'Build the plan comparison table', Pixel: 'Pixel', hire: 'Hire Pixel' };
  for (const [name, title] of Object.entries(links)) {
    await openTask(victor, 'Launch the new pricing page');
    await comments(victor).locator('.prose').getByRole('link', { name, exact: true }).click();
    await expect(heading(victor)).toHaveText(title);
  }
});

test('an approval has a thread of its own', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await openApproval(olivia, 'Hire Pixel');
  await submit(olivia, 'Add comment', { Comment: 'Is ACM-2 **urgent**?' });
  const comment = section(olivia, 'Thread').getByRole('listitem');
  await expect(comment).toContainText('Olivia Owner');
  await expect(field(olivia, 'Comment')).toHaveValue('');

  await reload(olivia);
  await expect(comment.getByRole('strong')).toHaveText('urgent');
  await comment.getByRole('link', { name: 'ACM-2' }).click();
  await expect(heading(olivia)).toHaveText('Build the plan comparison table');
});
