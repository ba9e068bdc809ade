import {
  comparison,
  configuration,
  editConfiguration,
  expectChange,
  expectChangedFields,
  instructionsEditor,
  openAgent,
  openRevision,
  openTab,
  revision,
  revisions,
} from '../support/agents';
import { call } from '../support/api';
import { expect, test } from '../support/fixtures';
import { button, choose, goToSection, property, reload, section, visit } from '../support/pages';

test('an edit makes a revision with its author, its reason and a diff by field', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openAgent(maya, 'Forge');
  await editConfiguration(maya, {
    Title: 'Release engineer',
    'Value of DEPLOY_TOKEN': 'rotated-secret',
    Reason: 'Moved to the docs',
  });
  await expectChangedFields(section(maya, 'Latest change'), ['Title', 'Variable DEPLOY_TOKEN']);
  await openTab(maya, 'History');

  async function expectRevision(): Promise<void> {
    await expect(revision(maya, 4)).toContainText(/Moved to the docs.*Maya Member/);
    await expectChange(property(comparison(maya), 'Title'), 'Web engineer', 'Release engineer');
    await expect(property(comparison(maya), 'Variable DEPLOY_TOKEN')).toContainText('Secret changed');
    // The source, because it also carries the data for hydration.
    expect(await maya.content()).not.toMatch(/rotated-secret|sample-token/);
  }
  await expectRevision();
  await reload(maya);
  await expectRevision();

  await test.step('a second edit builds on the first, and leaves the secret alone', async () => {
    await editConfiguration(maya, { 'Monthly budget': '12.50' });
    await expect(property(configuration(maya), 'Title')).toHaveText('Release engineer');
    await openRevision(maya, 5);
    await expectChangedFields(comparison(maya), ['Monthly budget']);
    await expectChange(property(comparison(maya), 'Monthly budget'), '$200', '$12.50');
    await expect(revision(maya, 5)).not.toContainText('Moved to the docs');
  });
});

test('a viewer compares any two revisions, in either direction, one click from the org chart', async ({ signIn }) => {
  const victor = await signIn('victor');
  await goToSection(victor, 'Agents');
  await victor.getByRole('link', { name: 'History of Forge' }).click();
  const shown = comparison(victor);
  await expectChange(property(shown, 'Instructions'), 'asks for a review', 'merges at once');
  await expect(button(victor, 'Undo this change')).toHaveCount(0);

  await choose(victor, 'From revision', 'Revision 1');
  await expect(shown.getByRole('heading')).toHaveText('From revision 1 to revision 3');
  await expectChange(property(shown, 'Monthly budget'), 'No limit', '$200');
  await expectChange(property(shown, 'Time limit'), '', '1 minute');

  await choose(victor, 'To revision', 'Revision 2');
  await expect(shown.getByRole('heading')).toHaveText('Revision 2');
  await choose(victor, 'From revision', 'Revision 3');
  await expectChangedFields(shown, ['Instructions', 'Time limit', 'Variable DEPLOY_TOKEN']);
  await expectChange(property(shown, 'Time limit'), '1 minute', '10 minutes');

  await test.step('a number beyond the latest revision stands for the latest', async () => {
    expect(await visit(victor, '/agents/forge?tab=history&from=1&to=99')).toBe(200);
    await expect(shown.getByRole('heading')).toHaveText('From revision 1 to revision 3');
  });
});

test('long instructions show the changed words, and fold the rest', async ({ signIn }) => {
  const maya = await signIn('maya');
  const filler = 'Keep each note short. '.repeat(40);
  await call(maya, 'PATCH', '/agents/scout', { adapterConfig: { instructions: `Begin here. ${filler}Ask first. ${filler}` } });
  await visit(maya, '/agents/scout?tab=instructions');
  await instructionsEditor(maya).fill(`Begin here. ${filler}Act first. ${filler}`);
  await button(maya, 'Save').click();
  await expect(button(maya, 'Save')).toBeHidden();

  await openTab(maya, 'History');
  await expectChange(property(comparison(maya), 'Instructions'), 'Ask', 'Act');
  await expect(comparison(maya).getByText('Begin here.')).toBeHidden();
  await comparison(maya).getByText('unchanged words').first().click();
  await expect(comparison(maya).getByText('Begin here.')).toBeVisible();
});

test('a revision by an agent arrives by itself, with whom it acted for and its run', async ({ signIn, scout }) => {
  const adam = await signIn('adam');
  await visit(adam, '/agents/scout?tab=history');
  await expect(revisions(adam)).toHaveCount(1);

  const run = '7c9e6679-7425-40de-944b-e07fc1f90ae7';
  const data = { title: 'Licence analyst', reason: 'Closer to my work' };
  await expect(await scout.patch('/api/agents/scout', { data, headers: { 'X-Paperclip-Run-Id': run } })).toBeOK();
  await expect(revision(adam, 2)).toContainText(/Closer to my work.*Scout\s*for Olivia Owner/s);
  const link = comparison(adam).getByRole('link', { name: 'Run that made it' });
  await expect(link).toHaveAttribute('href', `/runs/${run}`);

  await openRevision(adam, 1);
  await expect(property(comparison(adam), 'Name')).toHaveText('Scout');
  await expect(link).toHaveCount(0);
});
