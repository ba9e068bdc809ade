import { call, holdBack } from '../support/api';
import { expect, test } from '../support/fixtures';
import { button, section, visit } from '../support/pages';

test('a task with many mentions and subtasks loads the rest when asked', async ({ signIn }) => {
  const maya = await signIn('maya');
  const hub = await call(maya, 'POST', '~/issues', { title: 'Sample hub' });
  const { id: companyId } = (await call<{ id: string }[]>(maya, 'GET', '/companies'))[0];
  for (let number = 1; number <= 101; number++) {
    const task = { title: `Sample part ${number}`, description: `See ${hub.identifier}`, parentId: hub.id };
    await call(maya, 'POST', `/companies/${companyId}/issues`, task);
  }
  await visit(maya, `/issues/${hub.identifier}`);

  await expect(section(maya, 'Subtasks').getByRole('listitem')).toHaveCount(50);
  await expect(section(maya, 'Subtasks').getByRole('link', { name: 'Show all' })).toBeVisible();

  const related = section(maya, 'Related work');
  const mentions = related.getByRole('link', { name: /Sample part/ });
  await expect(mentions).toHaveCount(100);
  const release = await holdBack(maya, 'list_related_issues');
  await button(related, 'Later tasks').click();
  await expect(mentions).toHaveCount(100);
  release();
  await expect(mentions).toHaveText([/Sample part 101/]);

  await button(maya, 'Add up the cost').click();
  await expect(maya.getByRole('complementary')).toContainText('$0 with its subtasks');
  await button(related, 'Earlier tasks').click();
  await expect(mentions).toHaveCount(100);
});
