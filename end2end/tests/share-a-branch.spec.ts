import { expect, test } from '../support/fixtures';
import { answer, goToSection, heading, question, visit } from '../support/pages';
import { addTask, canRead, offerTo, reader, readers, reasons, revoke, shareWith, visitPanel } from '../support/sharing';
import { taskRows } from '../support/tasks';

test('one branch of a private task is shared, traced and revoked', async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const scoutGets = async (path: string): Promise<number> => (await scout.get(`/api${path}`)).status();
  const parent = await addTask(olivia, { title: 'Falcon merger', visibility: 'private' });
  const sibling = await addTask(olivia, { title: 'Falcon price', parentId: parent.id });
  const child = await addTask(olivia, { title: 'Falcon contracts', parentId: parent.id });
  const grandchild = await addTask(olivia, { title: 'Falcon leases', parentId: child.id });

  await test.step('at first only its owner reads it', async () => {
    await visitPanel(olivia, child.path);
    await expect(readers(olivia)).toHaveText([/Olivia Owner/]);
    expect(await canRead(maya, child.path)).toBe(false);
    expect(await scoutGets(child.path)).toBe(404);
  });

  await test.step('the child is shared with a colleague and, after a caution, with an agent', async () => {
    await shareWith(olivia, 'Maya Member');
    await offerTo(olivia, 'Scout');
    await expect(question(olivia)).toContainText('Share with the agent Scout?');
    await expect(question(olivia)).toContainText('is not contained, so it can keep what it reads');
    await answer(olivia, 'Cancel');
    expect(await scoutGets(child.path)).toBe(404);
    await shareWith(olivia, 'Scout');
  });

  await test.step('both read that subtree and nothing around it', async () => {
    await expect(taskRows(maya).filter({ hasText: 'Falcon' })).toHaveCount(2);
    for (const { path } of [parent, sibling]) {
      expect(await canRead(maya, path)).toBe(false);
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
    await visitPanel(olivia, grandchild.path);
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
    await expect(heading(maya)).toHaveText('Task not found');
    for (const { path } of [child, grandchild]) {
      expect(await scoutGets(path)).toBe(404);
      expect(await canRead(maya, path)).toBe(false);
    }
    await goToSection(maya, 'Tasks');
    await expect(taskRows(maya)).not.toHaveCount(0);
    await expect(taskRows(maya).filter({ hasText: 'Falcon' })).toHaveCount(0);
  });
});
