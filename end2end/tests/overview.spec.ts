import { expect, test } from '../support/fixtures';
import { changes, results, statusCard, total } from '../support/overview';
import { answer, button, choose, field, goToSection, heading, submit, unfold } from '../support/pages';
import { openTask, search } from '../support/tasks';

test('search marks what it found, and finds only what the reader can read', async ({ signIn }) => {
  const [maya, adam] = [await signIn('maya'), await signIn('adam')];
  await goToSection(adam, 'Search');
  await search(adam, 'AGPL');
  await expect(adam.getByText('Nothing that you can read holds these words.')).toBeVisible();
  await search(adam, '"pricing" & (page:*');
  await expect(results(adam).first()).toContainText('Launch the new pricing page');

  await goToSection(maya, 'Search');
  await search(maya, 'AGPL');
  await expect(results(maya)).toHaveText([/Review their open-source licences/]);
  await expect(results(maya).locator('mark').first()).toHaveText('AGPL');
  await search(maya, 'changel');
  await expect(results(maya).locator('mark')).toHaveText([/^changel/]);
  await results(maya).getByRole('link').click();
  await expect(heading(maya)).toHaveText('Tidy the changelog');

  await test.step('marks stay in place in text that is not Latin', async () => {
    await submit(maya, 'Add comment', { Comment: '🎉 明日は東京で会議があります' });
    await expect(field(maya, 'Comment')).toHaveValue('');
    await search(adam, '東京');
    await expect(results(adam).locator('mark')).toHaveText(['東京']);
  });
});

test('totals are the same for all, and a status card is evaluated for whoever looks', async ({ signIn }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  for (const page of [olivia, maya]) {
    await goToSection(page, 'Dashboard');
    await expect(total(page, 'In progress')).toHaveText('2');
  }
  await expect(statusCard(olivia, 'My work').getByRole('listitem')).toHaveText([/Acquire Globex/]);
  await expect(statusCard(maya, 'My work').getByRole('listitem')).toHaveText([/Launch the new pricing page/]);

  await unfold(olivia, 'New card');
  await choose(olivia, 'Status', 'In progress');
  await choose(olivia, 'Who sees it', 'Shared');
  await submit(olivia, 'Save card', { Name: 'Under way' });
  await expect(statusCard(olivia, 'Under way').getByRole('listitem')).toHaveCount(2);
  await expect(statusCard(maya, 'Under way').getByRole('listitem')).toHaveText([/Launch the new pricing page/]);
  await expect(maya.getByRole('main')).not.toContainText('Globex');
  await expect(button(maya, 'Delete Under way')).toHaveCount(0);

  await button(olivia, 'Delete Under way').click();
  await answer(olivia, 'Delete');
  await expect(statusCard(olivia, 'Under way')).toHaveCount(0);
  await expect(statusCard(maya, 'Under way')).toHaveCount(0);
});

test("the activity feed leaves out private work, and narrows to one task's history", async ({ signIn }) => {
  const [olivia, adam] = [await signIn('olivia'), await signIn('adam')];
  await goToSection(adam, 'Activity');
  for (const title of ['Acquire Globex', 'Tidy the changelog']) {
    await openTask(olivia, title);
    await submit(olivia, 'Add comment', { Comment: 'Any news?' });
    await expect(field(olivia, 'Comment')).toHaveValue('');
  }
  await expect(changes(adam).first()).toContainText('Olivia Owner commented on ACM-5 Tidy the changelog');
  await expect(adam.getByRole('main')).not.toContainText('Globex');

  await olivia.getByRole('link', { name: 'History', exact: true }).click();
  await expect(changes(olivia)).toContainText(['Olivia Owner commented on ACM-5', 'Maya Member created ACM-5']);
  await expect(changes(olivia)).toHaveCount(2);
  await goToSection(olivia, 'Activity');
  await changes(olivia).filter({ hasText: 'commented on ACM-6' }).getByRole('link').click();
  await expect(heading(olivia)).toHaveText('Acquire Globex');
});
