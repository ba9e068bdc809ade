import {
  configuration,
  expectChange,
  expectChangedFields,
  openAgent,
  openRevision,
  revision,
  revisions,
} from '../support/agents';
import { expect, test } from '../support/fixtures';
import { answer, button, field, property, reload, submit, unfold } from '../support/pages';

const TIMEOUT = 'Adapter › Timeout sec';
const SECRET = 'Adapter › Env › DEPLOY_TOKEN';

test('a rollback shows exactly what it will change, and is a new revision', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await openAgent(olivia, 'Forge');
  await openRevision(olivia, 2);

  await test.step('the dialog lists the changes, and Cancel makes none', async () => {
    await button(olivia, 'Roll back to this').click();
    const dialog = olivia.getByRole('dialog', { name: 'Roll back to revision 2?' });
    await expectChangedFields(dialog, ['Capabilities', TIMEOUT, SECRET]);
    await expectChange(property(dialog, 'Capabilities'), 'merges at once', 'asks for a review');
    await expectChange(property(dialog, TIMEOUT), '60', '600');
    await expect(property(dialog, SECRET)).toHaveText(/^[•→ ]*secret changed$/);
    await answer(olivia, 'Cancel');
    await reload(olivia);
    await expect(revisions(olivia)).toHaveCount(3);
    await expect(property(configuration(olivia), TIMEOUT)).toHaveText('60');
  });

  await test.step('confirming restores the values', async () => {
    await submit(olivia, 'Roll back to this', { 'Reason for rolling back': 'Reviews are not optional' });
    await answer(olivia, 'Roll back');
    await expect(property(configuration(olivia), TIMEOUT)).toHaveText('600');
    await expect(property(configuration(olivia), 'Capabilities')).toContainText('asks for a review');
    await expect(revisions(olivia)).toHaveCount(4);
    await expect(revision(olivia, 4)).toContainText(/Olivia Owner.*Rolled back.*Reviews are not optional/);
    await expectChangedFields(revision(olivia, 4), ['Capabilities', TIMEOUT, SECRET]);
  });

  await test.step('nothing differs from the restored revision, not even the secret', async () => {
    await submit(olivia, 'Compare', { 'From revision': '2', 'To revision': '4' });
    await expect(olivia.getByText('No difference.')).toBeVisible();
  });
});

test('a form that went stale is refused, and keeps what was typed', async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  await openAgent(olivia, 'Scout');
  await unfold(olivia, 'Edit configuration');
  await field(olivia, 'Capabilities').fill('Reads contracts with care.');
  const data = { capabilities: 'Reads licences.' };
  await expect(await scout.patch(`/api${new URL(olivia.url()).pathname}`, { data })).toBeOK();

  await button(olivia, 'Save').click();
  await expect(olivia.getByRole('alert')).toContainText('Someone changed this while you typed');
  await expect(field(olivia, 'Capabilities')).toHaveValue('Reads contracts with care.');
  await expect(revisions(olivia)).toHaveCount(2);
  await expect(property(configuration(olivia), 'Capabilities')).toHaveText('Reads licences.');
});

test('a rollback is refused if the agent changed while the dialog was open', async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  await openAgent(olivia, 'Scout');
  const path = `/api${new URL(olivia.url()).pathname}`;
  await expect(await scout.patch(path, { data: { title: 'Analyst' } })).toBeOK();
  await reload(olivia);
  await openRevision(olivia, 1);
  await button(olivia, 'Roll back to this').click();
  await expectChangedFields(olivia.getByRole('dialog'), ['Title']);

  await expect(await scout.patch(path, { data: { capabilities: 'Reads licences.' } })).toBeOK();
  await expect(olivia.locator('li[aria-label="Revision 3"]')).toBeAttached();
  await answer(olivia, 'Roll back');
  await expect(olivia.getByRole('alert')).toContainText('This agent is at revision 3 by now');
  expect(await (await scout.get(path)).json()).toMatchObject({ title: 'Analyst', capabilities: 'Reads licences.' });
});
