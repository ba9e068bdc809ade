import { expect, test } from '../support/fixtures';
import { choose, chosen, field, reload } from '../support/pages';
import { search, taskRows } from '../support/tasks';

test('filters live in the URL, through a reload and the back button', async ({ signIn }) => {
  const victor = await signIn('victor');
  const rows = taskRows(victor);
  await expect(rows).toHaveCount(5);
  await choose(victor, 'Assignee', 'Forge (agent)');
  await expect(rows).toHaveCount(2);
  await choose(victor, 'Status', 'Done');
  await expect(rows).toHaveText([/Redirect the old pricing URLs/]);
  await expect(victor).toHaveURL(/assignee=agent.*&status=done/);

  await victor.goBack();
  await expect(rows).toHaveCount(2);
  await expect(chosen(victor, 'Status')).toHaveText('Any status');

  await search(victor, 'comparison table');
  await reload(victor);
  await expect(rows).toHaveText([/Build the plan comparison table/]);
  await expect(chosen(victor, 'Assignee')).toHaveText('Forge (agent)');
  await expect(field(victor, 'Search')).toHaveValue('comparison table');

  await victor.getByRole('link', { name: 'Clear filters' }).click();
  await expect(rows).toHaveCount(5);
  await expect(chosen(victor, 'Assignee')).toHaveText('Any assignee');
  await expect(field(victor, 'Search')).toHaveValue('');
});
