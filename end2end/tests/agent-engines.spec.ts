import {
  chartCard,
  comparison,
  configuration,
  expectChange,
  expectChangedFields,
  instructionsEditor,
  openTab,
  testPanel,
} from '../support/agents';
import { call, failNext, holdBack } from '../support/api';
import { decide, openApproval, payload } from '../support/approvals';
import { expect } from '../support/fixtures';
import { answer, button, choose, chosen, field, goToSection, heading, options, property, question, section, submit, visit } from '../support/pages';
import { MODEL, MODEL_REPLY, addConnection, hireStandIn, test } from '../support/provider';
import { addTask, closePanel, offerTo, reader, visitPanel } from '../support/sharing';

const RULES = Array.from({ length: 40 }, (_, index) => `- Rule ${index + 1}: ask first.`).join('\n');

test('Test saves both tabs, shows its progress and its answer, and says why it fails', async ({ signIn, provider }) => {
  const olivia = await signIn('olivia');
  await hireStandIn(olivia, provider, { model: 'other-model' });
  const panel = testPanel(olivia);
  await visit(olivia, '/agents/sage?tab=instructions');
  await instructionsEditor(olivia).fill('Answer in few words.');
  await openTab(olivia, 'Settings');
  await field(olivia, 'Model').fill('SMALL');
  await button(olivia, MODEL).click();

  await test.step('a failed save starts nothing and loses nothing', async () => {
    await failNext(olivia, 'update_agent');
    await button(olivia, 'Save and test').click();
    await expect(panel.getByRole('alert')).toContainText('Cannot reach the server');
    await expect(field(olivia, 'Model')).toHaveValue(MODEL);
  });

  await test.step('on a slow link, with a slow model', async () => {
    let letAnswer = (): void => undefined;
    provider.ready = new Promise((resolve) => (letAnswer = resolve));
    const release = await holdBack(olivia, 'wake_agent');
    await button(olivia, 'Save and test').click();
    await expect(panel).toContainText('Starting the test');
    release();
    await expect(panel).toContainText('Waiting for its answer');
    letAnswer();
    await expect(panel.getByRole('blockquote')).toHaveText(MODEL_REPLY);
    await expect(panel).toContainText(`${MODEL} · 1.1k tokens · $0.012`);
    expect(provider.requests).toMatchObject([{ model: MODEL, messages: [{ content: expect.stringContaining('Answer in few words.') }] }]);
  });

  await test.step('a paused agent', async () => {
    await button(olivia, 'Pause').click();
    await button(olivia, 'Test').click();
    await expect(panel.getByRole('alert')).toHaveText('It is paused. Resume it, and test again.');
    const resumed = olivia.waitForResponse('**/rpc/resume_agent*');
    await button(olivia, 'Resume').click();
    await resumed;
  });

  await test.step('a refused key', async () => {
    provider.key = 'another-key';
    await button(olivia, 'Test').click();
    await expect(panel).toContainText('An admin can give the model connection a new key.');
  });

  await test.step('a model without a price, under a budget', async () => {
    await field(olivia, 'Model').fill('other-model');
    await submit(olivia, 'Save and test', { 'Monthly budget': '10' });
    await expect(panel).toContainText(/other-model.*Choose a model that has a price/);
  });

  await test.step('a model that cannot be reached', async () => {
    provider.stop();
    await submit(olivia, 'Save and test', { Model: MODEL });
    await expect(panel).toContainText("Check the model connection's URL");
    await panel.getByRole('link', { name: 'Open the run' }).click();
    await expect(heading(olivia)).toHaveText('Run of Sage');
  });
});

test('a member hires an engine with long instructions, and the board reads what it approves', async ({ signIn, provider }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await visit(maya, '/ACM/agents/new');
  await expect(maya.getByText(/Only an admin can add one\. Ask .*Olivia Owner/)).toBeVisible();
  await field(maya, 'Name').fill('Quill');

  await test.step("an admin's new connections arrive, and only those that the engine can use are offered", async () => {
    await addConnection(olivia, provider, { name: 'Team plan', baseUrl: undefined, subscription: true, prices: undefined });
    await addConnection(olivia, provider, { name: 'For Codex', provider: 'openai' });
    await expect(async () => {
      await choose(maya, 'Engine', 'Codex');
      await expect(chosen(maya, 'Model connection')).toContainText('For Codex', { timeout: 1000 });
    }).toPass();
    await choose(maya, 'Engine', 'Claude Code');
    await expect(maya.getByRole('note').filter({ hasText: 'Not metered' })).toBeVisible();
    await chosen(maya, 'Model connection').click();
    await expect(options(maya)).toHaveText([/Team plan.*Not metered/, /None/]);
    await maya.keyboard.press('Escape');
  });

  await choose(maya, 'Permission requests', 'Ask on the task');
  const longest = 'Write well. '.repeat(8333) + 'End.';
  await submit(maya, 'Ask the board', { Model: 'large-model', Instructions: `${longest}.` });
  await expect(maya.getByRole('alert')).toContainText(/^Instructions: .*100,?000/);
  await submit(maya, 'Ask the board', { Instructions: longest });
  await expect(heading(maya)).toHaveText('Hire Quill');

  await openApproval(olivia, 'Hire Quill');
  await expect(property(payload(olivia), 'Engine')).toHaveText('Claude Code');
  await expect(property(payload(olivia), 'Model connection')).toHaveText('Team plan (api.anthropic.com)');
  await expect(property(payload(olivia), 'Permission requests')).toHaveText('Ask on the task');
  await expect(property(payload(olivia), 'Contained')).toHaveText('Yes');
  await expect(property(payload(olivia), 'Instructions')).toHaveText(longest);
  await decide(olivia, 'Approve');
  await goToSection(olivia, 'Agents');
  await expect(chartCard(olivia, 'Quill')).toContainText('Claude Code · large-model');
});

test("a colleague's change of instructions, model, connection and containment is shown, distrusted and rolled back", async ({ signIn, provider }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const host = new URL(provider.origin).host;
  const sage = await hireStandIn(olivia, provider, { instructions: RULES });
  await addConnection(olivia, provider, { name: 'Hosted', baseUrl: undefined });
  const task = await addTask(olivia, { title: 'Move the office', visibility: 'private', status: 'backlog' });
  await call(olivia, 'POST', `${task.path}/access-grants`, { subjectType: 'agent', subjectId: sage.id });

  await visit(maya, '/agents/sage?tab=instructions');
  await instructionsEditor(maya).fill(RULES.replace('Rule 20: ask', 'Rule 20: act'));
  await button(maya, 'Save').click();
  await expect(button(maya, 'Save')).toBeHidden();
  await openTab(maya, 'History');
  await expectChange(property(comparison(maya), 'Instructions'), 'ask', 'act');
  await expect(comparison(maya).locator('summary')).toHaveText(['17 unchanged lines', '18 unchanged lines']);

  await openTab(maya, 'Settings');
  await choose(maya, 'Model connection', 'Hosted');
  await maya.getByRole('checkbox', { name: 'Contained' }).uncheck();
  await submit(maya, 'Save', { Model: 'large-model' });
  await expect(button(maya, 'Save')).toBeHidden();

  await visitPanel(olivia, task.path);
  await expect(reader(olivia, 'Sage')).toContainText(/It is not contained.*Its model provider, Anthropic, sees what it reads\./);
  await visit(olivia, '/agents/sage');
  const change = section(olivia, 'Change to confirm');
  await expectChangedFields(change, ['Instructions', 'Model', 'Model connection', 'Contained']);
  await expectChange(property(change, 'Model connection'), `Local models (${host})`, 'Hosted (api.anthropic.com)');
  await button(change, 'Roll back').click();
  await answer(olivia, 'Roll back');
  await expect(change).toHaveCount(0);
  await expect(property(configuration(olivia), 'Model')).toHaveText(MODEL);
  await expect(maya.getByRole('checkbox', { name: 'Contained' })).toBeChecked();

  await test.step("another way of running keeps the instructions, and none of the engine's settings", async () => {
    await maya.getByRole('radio', { name: 'Works elsewhere' }).check();
    await button(maya, 'Save').click();
    await expect(button(maya, 'Save')).toBeHidden();
    const agent = await call<{ adapterConfig: object }>(maya, 'GET', '/agents/sage');
    expect(agent.adapterConfig).toEqual({ instructions: RULES });
  });
});

test('assigning and sharing say whether an agent is contained, and who sees the task', async ({ signIn, provider }) => {
  const olivia = await signIn('olivia');
  await hireStandIn(olivia, provider);
  const seenBy = `The Anthropic-compatible server at ${new URL(provider.origin).host} sees what it reads.`;
  const task = await addTask(olivia, { title: 'Move the office', visibility: 'private', status: 'backlog' });
  await visit(olivia, task.path);
  await choose(olivia, 'Assignee', 'Sage');
  await expect(question(olivia)).toContainText('It is contained');
  await expect(question(olivia)).toContainText(seenBy);
  await answer(olivia, 'Cancel');

  await offerTo(olivia, 'Sage');
  await expect(question(olivia)).toContainText(seenBy);
  await answer(olivia, 'Share');
  await expect(reader(olivia, 'Sage')).toContainText('It is contained');
  await expect(reader(olivia, 'Sage')).toContainText(seenBy);
  await closePanel(olivia);

  const request = { adapterType: 'http', adapterConfig: { url: 'https://sage.test/work' }, runtimeConfig: { contained: true } };
  await call(olivia, 'PATCH', '/agents/sage', request);
  await button(olivia, 'Sharing').click();
  await expect(reader(olivia, 'Sage')).toContainText('its network and memory are not limited. Its work is sent to sage.test.');

  await call(olivia, 'POST', '/agents/sage/keys', { name: 'Laptop' });
  await visitPanel(olivia, task.path);
  await expect(reader(olivia, 'Sage')).toContainText('It has a key of its own, which works outside the sandbox');
});

test.describe('on a server without a sandbox', () => {
  test.use({ environment: { FOLDBACK_NO_SANDBOX: 'true' } });

  test('nothing says that the network is limited', async ({ signIn, provider }) => {
    const olivia = await signIn('olivia');
    await hireStandIn(olivia, provider);
    await visit(olivia, '/agents/sage?tab=settings');
    await expect(olivia.getByRole('checkbox', { name: 'Contained' })).toHaveAccessibleDescription(/no sandbox to limit its network/);
    await visit(olivia, '/issues/ACM-9');
    await offerTo(olivia, 'Sage');
    await expect(question(olivia)).toContainText(/It is partly contained.*no sandbox to limit its network/);
  });
});
