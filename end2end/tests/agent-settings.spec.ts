import { configuration, expectChange, expectChangedFields, instructionsEditor, openAgent, openTab } from '../support/agents';
import { call, failNext, holdBack } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, choose, field, heading, property, question, reload, row, submit, toast, visit } from '../support/pages';

test('saving asks before it drops secrets, and says which', async ({ signIn }) => {
  const maya = await signIn('maya');
  await call(maya, 'PATCH', '/agents/forge', { adapterConfig: { env: { MODEL_KEY: 'old-key' } } });
  await visit(maya, '/agents/forge?tab=settings');
  await choose(maya, 'Command', 'demo');
  await button(maya, 'Save').click();
  await expect(question(maya).getByRole('listitem')).toHaveText(['Variable DEPLOY_TOKEN', 'Variable MODEL_KEY']);
  await answer(maya, 'Cancel');
  expect(await call(maya, 'GET', '/agents/forge')).toMatchObject({ adapterConfig: { command: 'forge' } });

  await submit(maya, 'Save', { 'Value of MODEL_KEY': 'new-key' });
  await expect(question(maya).getByRole('listitem')).toHaveText(['Variable DEPLOY_TOKEN']);
  await answer(maya, 'Drop and save');
  await expect(field(maya, 'Value of DEPLOY_TOKEN')).toHaveCount(0);
  await expect(field(maya, 'Value of MODEL_KEY')).toHaveValue('');

  await test.step('another way of running leaves none of the old settings behind', async () => {
    await maya.getByRole('radio', { name: 'Gets a web request' }).check();
    await submit(maya, 'Save', { URL: 'no address' });
    await expect(maya.getByRole('alert')).toContainText(/^URL: must be an http/);
    await submit(maya, 'Save', { URL: 'https://forge.test/work' });
    await answer(maya, 'Drop and save');
    await expect(button(maya, 'Save')).toBeHidden();
    const agent = await call<{ adapterConfig: object }>(maya, 'GET', '/agents/forge');
    expect(agent.adapterConfig).toEqual({ url: 'https://forge.test/work', timeoutSec: 60, instructions: expect.stringContaining('Builds the website') });
  });
});

test("settings follow a colleague until you type, and then show their change before replacing it", async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await visit(olivia, '/agents/forge?tab=settings');
  await call(maya, 'PATCH', '/agents/forge', { title: 'Builder' });
  await expect(field(olivia, 'Title')).toHaveValue('Builder');

  await field(olivia, 'Title').fill('Chief builder');
  await call(maya, 'PATCH', '/agents/forge', { title: 'Tester', budgetMonthlyCents: 700 });
  await openTab(olivia, 'Overview');
  await expect(property(configuration(olivia), 'Title')).toHaveText('Tester');
  await openTab(olivia, 'Settings');
  await expect(field(olivia, 'Title')).toHaveValue('Chief builder');

  await button(olivia, 'Save').click();
  await expectChangedFields(question(olivia), ['Title', 'Monthly budget']);
  await answer(olivia, 'Save mine');
  await expect(field(olivia, 'Monthly budget')).toHaveValue('7');
  expect(await call(maya, 'GET', '/agents/forge')).toMatchObject({ title: 'Chief builder', budgetMonthlyCents: 700 });

  await test.step('a change that lands while the save is on its way refuses the save', async () => {
    const release = await holdBack(olivia, 'update_agent');
    const sent = olivia.waitForRequest('**/rpc/update_agent*');
    await submit(olivia, 'Save', { Title: 'Mine' });
    await sent;
    await call(maya, 'PATCH', '/agents/forge', { title: 'Theirs' });
    release();
    await expect(olivia.getByRole('alert')).toContainText('Someone has just changed this agent');
    await expect(field(olivia, 'Title')).toHaveValue('Mine');
  });
});

test('an agent that was opened by its name stays on the page when it is renamed', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/agents/forge?tab=settings');
  await submit(maya, 'Save', { Name: 'Anvil' });
  await expect(heading(maya)).toHaveText('Anvil');
  await openTab(maya, 'History');
  expect(await reload(maya)).toBe(200);
});

test("unsaved instructions survive a reload, and never silently replace someone else's", async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  await visit(olivia, '/agents/scout?tab=instructions');
  await instructionsEditor(olivia).fill('Reads contracts with care.');
  await expect(await scout.patch('/api/agents/scout', { data: { adapterConfig: { instructions: 'Reads licences.' } } })).toBeOK();
  await reload(olivia);
  await expect(instructionsEditor(olivia)).toHaveValue('Reads contracts with care.');

  await button(olivia, 'Save').click();
  await expectChange(property(question(olivia), 'Instructions'), '', 'Reads licences.');
  await answer(olivia, 'Cancel');
  await button(olivia, 'Discard').click();
  await expect(instructionsEditor(olivia)).toHaveValue('Reads licences.');
});

test('a permission changes at once, and goes back if the save fails', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/agents/forge?tab=settings');
  const mayHire = maya.getByRole('checkbox', { name: 'May hire agents' });
  await failNext(maya, 'update_agent_permissions');
  await mayHire.click();
  await expect(toast(maya)).toContainText('Cannot reach the server');
  await expect(mayHire).not.toBeChecked();

  await mayHire.check();
  await expect.poll(() => call(maya, 'GET', '/agents/forge')).toMatchObject({ permissions: { canCreateAgents: true } });
});

test('settings that have no effect can be removed', async ({ signIn }) => {
  const maya = await signIn('maya');
  await call(maya, 'PATCH', '/agents/forge', { runtimeConfig: { heartbeat: { cron: '0 9 * * *' } } });
  await openAgent(maya, 'Forge');
  await expect(configuration(maya).getByRole('note')).toHaveText('1 setting has no effect: Timer › Cron.');
  await button(maya, 'Remove unused settings').click();
  await expect(configuration(maya).getByRole('note')).toHaveCount(0);
});

test('an agent key acts for the person who made it, until it is revoked', async ({ signIn, withKey }) => {
  const maya = await signIn('maya');
  await visit(maya, '/agents/forge?tab=settings');
  await submit(maya, 'Create key', { 'Key name': 'Build machine' });
  const forge = await withKey(await field(maya, 'New key').inputValue());
  await expect(row(maya, 'Build machine')).toContainText('Acts for Maya Member');
  expect(await (await forge.get('/api/agents/me')).json()).toMatchObject({ name: 'Forge' });

  await button(maya, 'Revoke Build machine').click();
  await answer(maya, 'Revoke');
  await expect(field(maya, 'New key')).toHaveCount(0);
  expect((await forge.get('/api/agents/me')).status()).toBe(401);
});
