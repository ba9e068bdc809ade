import { expect, test } from '../support/fixtures';
import { answer, follow, goToSection, heading, visit } from '../support/pages';
import { offerTo, reader, readers, reasons, revoke, shareWith } from '../support/sharing';
import { createSubtask, createTask, search, taskRows } from '../support/tasks';

test('one branch of a private task is shared, traced and revoked', async ({ signIn, scout }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  const scoutGets = async (path: string): Promise<number> => (await scout.get(`/api${path}`)).status();

  const parent = await createTask(olivia, 'Falcon merger', 'Private');
  const sibling = await createSubtask(olivia, 'Falcon price');
  await follow(olivia, 'Falcon merger');
  const child = await createSubtask(olivia, 'Falcon contracts');
  const grandchild = await createSubtask(olivia, 'Falcon leases');

  await test.step('at first only its owner reads it', async () => {
    await expect(readers(olivia)).toHaveText([/Olivia Owner/]);
    expect(await visit(maya, child.path)).toBe(404);
    expect(await scoutGets(child.path)).toBe(404);
  });

  await test.step('the child is shared with a colleague and, after a caution, with an agent', async () => {
    await follow(olivia, 'Falcon contracts');
    await shareWith(olivia, 'Maya Member');
    await offerTo(olivia, 'Scout (agent)');
    const caution = olivia.getByRole('dialog', { name: 'Share with the agent Scout?' });
    await expect(caution).toContainText('an agent can keep what it reads');
    await answer(olivia, 'Cancel');
    expect(await scoutGets(child.path)).toBe(404);

    await offerTo(olivia, 'Scout (agent)');
    await answer(olivia, 'Share');
    await expect(reasons(olivia, 'Scout')).toContainText(['Shared']);
  });

  await test.step('both read that subtree and nothing around it', async () => {
    await goToSection(maya, 'Tasks');
    await expect(taskRows(maya).filter({ hasText: 'Falcon' })).toHaveCount(2);
    await search(maya, 'Falcon');
    await expect(taskRows(maya)).toHaveCount(2);
    for (const title of ['Falcon contracts', 'Falcon leases']) {
      await expect(taskRows(maya).filter({ hasText: title })).toBeVisible();
    }
    for (const { path } of [parent, sibling]) {
      expect(await visit(maya, path)).toBe(404);
      await expect(heading(maya)).toHaveText('Task not found');
      expect(await scoutGets(path)).toBe(404);
    }
    for (const { path } of [grandchild, child]) {
      expect(await visit(maya, path)).toBe(200);
      // The source, because it also carries the data for hydration.
      expect(await maya.content()).not.toMatch(/Falcon (merger|price)/);
      expect(await scoutGets(path)).toBe(200);
    }
  });

  await test.step('the grandchild says where their access comes from', async () => {
    await follow(olivia, 'Falcon leases');
    for (const name of ['Maya Member', 'Scout']) {
      await expect(reasons(olivia, name)).toHaveText([`Shared · from ${child.identifier}`]);
      await expect(reader(olivia, name).getByRole('button')).toHaveCount(0);
    }
    await reader(olivia, 'Maya Member').getByRole('link', { name: child.identifier }).click();
    await expect(heading(olivia)).toHaveText('Falcon contracts');
  });

  await test.step('revoking shuts both out at once', async () => {
    await revoke(olivia, 'Maya Member');
    await revoke(olivia, 'Scout');
    await expect(readers(olivia)).toHaveText([/Olivia Owner/]);

    await expect(heading(maya)).toHaveText('Task not found');
    for (const { path } of [child, grandchild]) {
      expect(await scoutGets(path)).toBe(404);
      expect(await visit(maya, path)).toBe(404);
    }
    await goToSection(maya, 'Tasks');
    await search(maya, 'Falcon');
    await expect(maya.getByText('No task that you can read matches these filters.')).toBeVisible();
  });
});
