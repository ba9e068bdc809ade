import { expect, test } from '../support/fixtures';
import { answer, button, field, goToSection, heading, section, submit, unfold } from '../support/pages';
import { changeVisibility, revoke } from '../support/sharing';
import { comments, createTask, openTask, taskRows } from '../support/tasks';

test('a task and a list update by themselves, and keep what is half typed', async ({ signIn }) => {
  const [maya, adam] = [await signIn('maya'), await signIn('adam')];
  await openTask(maya, 'Tidy the changelog');
  await openTask(adam, 'Tidy the changelog');

  await test.step('a comment arrives while another is typed', async () => {
    await field(maya, 'Comment').pressSequentially('Half a');
    await submit(adam, 'Add comment', { Comment: 'Start with March' });
    await expect(comments(maya)).toHaveText([/Start with March/]);
    await maya.keyboard.type(' thought');
    await expect(field(maya, 'Comment')).toHaveValue('Half a thought');
  });

  await test.step('a task joins a list while a filter is typed', async () => {
    await goToSection(maya, 'Tasks');
    await field(maya, 'Search').pressSequentially('lap');
    await goToSection(adam, 'Tasks');
    await createTask(adam, 'Order new laptops');
    await expect(taskRows(maya).filter({ hasText: 'Order new laptops' })).toBeVisible();
    await expect(field(maya, 'Search')).toHaveValue('lap');
    await field(maya, 'Search').press('Enter');
    await expect(taskRows(maya)).toHaveText([/Order new laptops/]);
  });
});

test('a refusal, a preview and a confirmation outlast an update', async ({ signIn, scout }) => {
  const maya = await signIn('maya');
  const task = await createTask(maya, 'Order new laptops');
  await unfold(maya, 'Add work product');
  await submit(maya, 'Add product', { Product: 'The quote', Provider: 'email', URL: 'not a link' });
  await expect(maya.getByRole('alert')).toBeVisible();
  await submit(maya, 'Preview', { Comment: 'Half a thought' });
  await expect(section(maya, 'Preview')).toHaveText('Half a thought');
  await button(maya, 'Delete task').click();

  await expect(await scout.post(`/api${task.path}/comments`, { data: { body: 'How many?' } })).toBeOK();
  await expect(comments(maya)).toHaveText([/How many\?/]);
  await expect.soft(maya.getByRole('alert')).toBeVisible();
  await expect.soft(section(maya, 'Preview')).toHaveText('Half a thought');
  await answer(maya, 'Delete');
  await expect(heading(maya)).toHaveText('Tasks');
});

test('an open page clears when its grant is revoked', async ({ signIn }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  await openTask(maya, 'Review their open-source licences');
  await openTask(olivia, 'Technical due diligence');
  await revoke(olivia, 'Maya Member');
  await expect(heading(maya)).toHaveText('Task not found');
  await expect(maya.locator('body')).not.toContainText(/licences|AGPL/);
  await expect(maya).toHaveTitle('Foldback');
});

test('a page and a list lose a task that is made private, and regain it when it is published', async ({ signIn }) => {
  const [maya, adam, victor] = [await signIn('maya'), await signIn('adam'), await signIn('victor')];
  await createTask(maya, 'Plan the offsite');
  const listed = taskRows(victor).filter({ hasText: 'Plan the offsite' });
  await expect(listed).toBeVisible();
  await openTask(adam, 'Plan the offsite');

  await changeVisibility(maya, 'Make private');
  await expect(heading(adam)).toHaveText('Task not found');
  await expect(listed).toHaveCount(0);

  await changeVisibility(maya, 'Publish');
  await expect(heading(adam)).toHaveText('Plan the offsite');
  await expect(listed).toBeVisible();
});
