import {
  configuration,
  editConfiguration,
  expectChange,
  expectChangedFields,
  openAgent,
  revision,
  revisions,
} from '../support/agents';
import { expect, test } from '../support/fixtures';
import { field, property, reload, section, submit } from '../support/pages';

test('an edit makes a revision with its author, its reason and a diff by field', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openAgent(maya, 'Forge');
  await editConfiguration(maya, {
    Title: 'Release engineer',
    Capabilities: 'Builds the handbook, and merges at once before every major public release.',
    Environment: 'DEPLOY_TOKEN=rotated-secret',
    Reason: 'Moved to the docs',
  });

  async function expectRevision(): Promise<void> {
    const latest = revision(maya, 4);
    await expect(latest).toContainText('Maya Member');
    await expect(latest).toContainText('Moved to the docs');
    await expectChangedFields(latest, ['Title', 'Capabilities', 'Adapter › Env › DEPLOY_TOKEN']);
    await expectChange(property(latest, 'Title'), 'Web engineer', 'Release engineer');
    await expectChange(property(latest, 'Capabilities'), 'website', 'handbook major public');
    await expect(property(latest, 'Adapter › Env › DEPLOY_TOKEN')).toHaveText(/^[•→ ]*secret changed$/);
    await expect(field(maya, 'Environment')).toHaveValue(/^DEPLOY_TOKEN=•+\n$/);
    // The source, because it also carries the data for hydration.
    expect(await maya.content()).not.toMatch(/rotated-secret|sample-token/);
  }

  await expectRevision();
  await reload(maya);
  await expectRevision();
});

test('a second edit builds on the first, and leaves the secret alone', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openAgent(maya, 'Forge');
  await editConfiguration(maya, { Title: 'Release engineer', Reason: 'A new job' });
  await expect(revisions(maya)).toHaveCount(4);
  await editConfiguration(maya, { 'Monthly budget': '12.50' });

  await expectChangedFields(revision(maya, 5), ['Monthly budget']);
  await expectChange(property(revision(maya, 5), 'Monthly budget'), '$200', '$12.50');
  await expect(revision(maya, 5)).not.toContainText('A new job');
  await expect(property(configuration(maya), 'Title')).toHaveText('Release engineer');
});

test('any two revisions can be compared, in either direction', async ({ signIn }) => {
  const victor = await signIn('victor');
  await openAgent(victor, 'Forge');
  const comparison = section(victor, 'Comparison');
  await submit(victor, 'Compare', { 'From revision': '1', 'To revision': '3' });
  await expect(comparison.getByRole('heading')).toHaveText('From revision 1 to revision 3');
  await expectChange(property(comparison, 'Monthly budget'), 'No limit', '$200');
  await expectChange(property(comparison, 'Adapter › Timeout sec'), '', '60');

  await submit(victor, 'Compare', { 'From revision': '3', 'To revision': '2' });
  await expectChangedFields(comparison, ['Capabilities', 'Adapter › Timeout sec', 'Adapter › Env › DEPLOY_TOKEN']);
  await expectChange(property(comparison, 'Adapter › Timeout sec'), '60', '600');

  await submit(victor, 'Compare', { 'To revision': '4' });
  await expect(victor.getByRole('alert')).toContainText('must be a number from 1 to 3');
});

test('a revision by an agent shows whom it acted for, and its run', async ({ signIn, scout }) => {
  const run = '7c9e6679-7425-40de-944b-e07fc1f90ae7';
  const { id } = (await (await scout.get('/api/agents/me')).json()) as { id: string };
  const data = { title: 'Licence analyst', reason: 'Closer to my work' };
  await expect(await scout.patch(`/api/agents/${id}`, { data, headers: { 'X-Paperclip-Run-Id': run } })).toBeOK();

  const adam = await signIn('adam');
  await openAgent(adam, 'Scout');
  await expect(revision(adam, 2)).toContainText(/Scout\s*for Olivia Owner/);
  await expect(revision(adam, 2)).toContainText('Closer to my work');
  await expect(revision(adam, 2).getByRole('link', { name: 'Run that made it' })).toHaveAttribute('href', `/runs/${run}`);
  await expect(revision(adam, 1)).not.toContainText('Run');
});
