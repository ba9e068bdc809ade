import {
  comparison,
  configuration,
  expectChange,
  expectChangedFields,
  openAgent,
  openRevision,
  openTab,
  revision,
  revisions,
} from '../support/agents';
import { expect, test } from '../support/fixtures';
import { answer, button, choose, field, property, question, reload, toast, visit } from '../support/pages';

const SECRET = 'Variable DEPLOY_TOKEN';

test('a rollback shows exactly what it will change, and its row names the revision that it restored', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await openAgent(olivia, 'Forge');
  await openRevision(olivia, 2);

  await test.step('the question lists the changes, and Cancel makes none', async () => {
    await button(olivia, 'Roll back to revision 2').click();
    await expectChangedFields(question(olivia), ['Instructions', 'Time limit', SECRET]);
    await expectChange(property(question(olivia), 'Instructions'), 'merges at once', 'asks for a review');
    await expectChange(property(question(olivia), 'Time limit'), '1 minute', '10 minutes');
    await expect(property(question(olivia), SECRET)).toContainText('Secret changed');
    await answer(olivia, 'Cancel');
    await reload(olivia);
    await expect(revisions(olivia)).toHaveCount(3);
  });

  await test.step('confirming makes a new revision', async () => {
    await button(olivia, 'Roll back to revision 2').click();
    await field(question(olivia), 'Reason').fill('Reviews are not optional');
    await answer(olivia, 'Roll back');
    await expect(revision(olivia, 4)).toContainText(/Rolled back to revision 2.*Reviews are not optional.*Olivia Owner/);
    await expect(comparison(olivia).getByRole('heading')).toHaveText('Revision 4');
    await expectChangedFields(comparison(olivia), ['Instructions', 'Time limit', SECRET]);
  });

  await test.step('nothing differs from the restored revision, not even the secret', async () => {
    await choose(olivia, 'From revision', 'Revision 2');
    await expect(olivia.getByText('No difference.')).toBeVisible();
    await openTab(olivia, 'Overview');
    await expect(property(configuration(olivia), 'Time limit')).toHaveText('10 minutes');
  });
});

test('a rollback is refused if the agent changed while its question was open', async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  const path = '/api/agents/scout';
  await expect(await scout.patch(path, { data: { title: 'Analyst' } })).toBeOK();
  await visit(olivia, '/agents/scout');
  await button(olivia, 'Undo this change').click();
  await expectChangedFields(question(olivia), ['Title']);

  await expect(await scout.patch(path, { data: { name: 'Scout', title: 'Reader' } })).toBeOK();
  await answer(olivia, 'Roll back');
  await expect(toast(olivia)).toContainText('Someone has just changed this agent');
  expect(await (await scout.get(path)).json()).toMatchObject({ title: 'Reader' });
});
