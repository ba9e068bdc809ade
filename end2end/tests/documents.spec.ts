import { revision } from '../support/agents';
import { expect, test } from '../support/fixtures';
import { button, field, section, submit, unfold } from '../support/pages';
import { createDocument, openTask } from '../support/tasks';

test('a document is written, edited and restored, and a stale edit is refused', async ({ signIn, scout }) => {
  const maya = await signIn('maya');
  const task = await openTask(maya, 'Tidy the changelog');
  const [text, revisions] = [maya.getByRole('article'), section(maya, 'Revisions').getByRole('listitem')];
  await createDocument(maya, 'plan', 'The plan', 'Newest **first**');
  await expect(text.getByRole('strong')).toHaveText('first');

  await test.step('an edit and a restore each add a revision', async () => {
    await unfold(maya, 'Edit');
    await submit(maya, 'Save', { Text: 'Oldest first', 'What changed': 'Turned around' });
    await expect(text).toHaveText('Oldest first');
    await revision(maya, 1).locator('summary').click();
    await button(revision(maya, 1), 'Restore as a new revision').click();
    await expect(text).toHaveText('Newest first');
    await expect(revisions).toHaveText([/#3.*Restored revision 1/, /#2.*Turned around/, /#1.*Maya Member/]);
  });

  await test.step('an edit that an agent overtook is refused, and keeps what was typed', async () => {
    await unfold(maya, 'Edit');
    await expect(field(maya, 'Text')).toHaveValue('Newest **first**');
    await field(maya, 'Text').fill('By release');
    const path = `/api${task.path}/documents/plan`;
    const { latestRevisionId } = (await (await scout.get(path)).json()) as { latestRevisionId: string };
    await expect(await scout.put(path, { data: { body: 'By author', baseRevisionId: latestRevisionId } })).toBeOK();

    await expect(text).toHaveText('By author');
    await expect(field(maya, 'Text')).toHaveValue('By release');

    await button(maya, 'Save').click();
    await expect(maya.getByRole('alert')).toContainText('Someone changed this while you typed');
    await expect(field(maya, 'Text')).toHaveValue('By release');
    await expect(text).toHaveText('By author');
    await expect(revisions).toHaveCount(4);
  });

  await test.step('a second save overrides theirs', async () => {
    await button(maya, 'Save').click();
    await expect(text).toHaveText('By release');
    await expect(revisions).toHaveCount(5);
  });

  await test.step('the next edit starts from the latest revision', async () => {
    await unfold(maya, 'Edit');
    await submit(maya, 'Save', { Text: 'By date' });
    await expect(text).toHaveText('By date');
  });
});
