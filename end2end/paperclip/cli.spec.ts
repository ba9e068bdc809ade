// Paperclip's command line, unchanged, against Foldback's sample company.

import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { expect, SAMPLE_PASSWORD, test as base } from '../support/fixtures';
import { button, heading, submitSignIn } from '../support/pages';
import { paperclipCli } from '../support/paperclip';
import { foldback, outcome } from '../support/server';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- whatever the command prints
type Json = any;

interface Cli {
  /** Runs the words of `command`, then `more` as they are; an object goes as JSON. It must succeed. */
  (command: string, ...more: (string | object)[]): Promise<Json>;
  text(command: string, ...more: (string | object)[]): Promise<string>;
  as(key: string, environment?: NodeJS.ProcessEnv): Cli;
}

function client(home: string, environment: NodeJS.ProcessEnv): Cli {
  const text = async (command: string, ...more: (string | object)[]): Promise<string> => {
    const args = [...command.split(' '), ...more.map((item) => (typeof item === 'string' ? item : JSON.stringify(item)))];
    const { code, stdout, stderr } = await outcome(paperclipCli(home, args, environment));
    if (code !== 0) throw new Error(`${command} failed: ${stderr}${stdout}`);
    return stdout;
  };
  const json = async (command: string, ...more: (string | object)[]): Promise<Json> => JSON.parse(await text(command, ...more, '--json'));
  const as = (key: string, more = {}): Cli => client(home, { ...environment, PAPERCLIP_API_KEY: key, ...more });
  return Object.assign(json, { text, as });
}

const test = base.extend<{ home: string; board: { cli: Cli; company: string; C: string } }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  home: async ({}, use, testInfo) => {
    await mkdir(testInfo.outputPath('home'), { recursive: true });
    await use(testInfo.outputPath('home'));
  },
  board: async ({ home, server }, use) => {
    const person = ['--email', 'ada@example.com', '--name', 'Ada', '--company', 'Initech', '--role', 'owner', '--json'];
    const { apiKey, companyId } = JSON.parse((await outcome(foldback(server.folder, ['user', 'add', ...person]))).stdout);
    const cli = client(home, { PAPERCLIP_API_URL: server.url, PAPERCLIP_API_KEY: apiKey, PAPERCLIP_COMPANY_ID: companyId });
    await use({ cli, company: companyId, C: `-C ${companyId}` });
  },
});

test.use({ environment: { FOLDBACK_AGENT_COMMAND: 'greet=echo hello from the agent\nwait=sleep 600' } });

const WORKER = { name: 'Worker', adapterType: 'process', adapterConfig: { command: 'greet' } };

async function hire(cli: Cli, agent: object): Promise<string> {
  const hired = await cli('agent hire --payload-json', agent);
  expect(await cli(`approval approve ${hired.approval.id} --decision-note Welcome`)).toMatchObject({ status: 'approved' });
  return hired.agent.id;
}

test('it signs in through the browser, and out again', async ({ home, server, open, withKey }) => {
  const environment = { PAPERCLIP_API_URL: server.url };
  const cli = client(home, environment);
  const login = async (): Promise<[string, Promise<unknown>]> => {
    const child = paperclipCli(home, ['auth', 'login'], environment);
    let printed = '';
    child.stderr.on('data', (chunk: Buffer) => (printed += chunk));
    const ended = new Promise((resolve) => child.once('close', resolve));
    await expect.poll(() => printed).toMatch(/cli-auth\S+\n/);
    return [/http\S+/.exec(printed)![0], ended];
  };
  expect(await cli('health')).toMatchObject({ status: 'ok' });

  const [first, refused] = await login();
  const maya = await open(first);
  await submitSignIn(maya, 'maya@example.com', SAMPLE_PASSWORD);
  await expect(heading(maya)).toHaveText('Sign in a command line?');
  await button(maya, 'Refuse').click();
  expect(await refused).toBe(1);

  const [second, approved] = await login();
  await maya.goto(second);
  await button(maya, 'Approve').click();
  await expect(heading(maya)).toHaveText('Signed in');
  expect(await approved).toBe(0);
  expect(await cli('whoami')).toMatchObject({ user: { email: 'maya@example.com' }, source: 'board_key' });
  await expect(cli('issue get ACM-6')).rejects.toThrow('Task not found');

  const key = /pcp_board_\w+/.exec(await readFile(join(home, 'auth.json'), 'utf8'))![0];
  expect(await cli('auth logout')).toMatchObject({ revoked: true });
  expect((await (await withKey(key)).get('/api/cli-auth/me')).status()).toBe(401);
});

test('companies, keys, projects and agents', async ({ board: { cli, company, C }, withKey }) => {
  expect((await cli('openapi')).paths).toHaveProperty(['/api/issues/{id}']);
  expect(await cli.text('company list')).toContain('name=Initech status=active');
  expect(await cli('company current')).toMatchObject({ id: company });
  const other = await cli('company create --payload-json', { name: 'Hooli' });
  expect(await cli(`company get ${other.id}`)).toMatchObject({ issuePrefix: 'HOO' });

  const { key } = await cli('token board create --name laptop --ttl-days 3');
  expect(await cli.text('token board list')).toContain('laptop');
  await cli(`token board revoke ${key.id}`);
  await expect(cli.as(key.token)('whoami')).rejects.toThrow('401');

  const project = await cli(`project create ${C} --name Billing --target-date 2030-01-31 --color #336699`);
  expect(await cli('project update billing --status in_progress')).toMatchObject({ status: 'in_progress' });
  expect(await cli(`project get ${project.id}`)).toMatchObject({ targetDate: '2030-01-31' });
  expect(await cli.text('project list')).toContain('urlKey=billing');
  expect(await cli('project delete billing --yes')).toMatchObject({ id: project.id });

  const id = await hire(cli, WORKER);
  expect(await cli(`agent update ${id} --payload-json`, { title: 'Tester' })).toMatchObject({ title: 'Tester' });
  const permissions = { canCreateAgents: true, canAssignTasks: false };
  expect(await cli(`agent permissions:update ${id} --payload-json`, permissions)).toMatchObject({ permissions });
  const original = (await cli(`agent config-revisions ${id}`)).at(-1);
  expect(await cli(`agent config-revision:get ${id} ${original.id}`)).toMatchObject({ afterConfig: { title: null } });
  expect(await cli(`agent config-revision:rollback ${id} ${original.id}`)).toMatchObject({ title: null });
  expect(await cli(`agent configuration ${id}`)).toMatchObject({ adapterConfig: { command: 'greet' } });
  expect(await cli(`agent pause ${id}`)).toMatchObject({ status: 'paused' });
  expect(await cli(`agent resume ${id}`)).toMatchObject({ status: 'idle' });
  expect(await cli.text(`agent list ${C}`)).toContain('name=Worker');

  const token = (await cli(`token agent create ${C} --agent worker --name ci`)).key;
  expect(await cli.as(token.token)('agent me')).toMatchObject({ id });
  expect(await cli.as(token.token).text('company list')).toContain('name=Initech');
  expect(await cli.text(`token agent list ${C} --agent ${id}`)).toContain('name=ci');
  await cli(`token agent revoke ${token.id} ${C} --agent worker`);
  expect(await cli.text(`agent local-cli worker ${C} --no-install-skills`)).toMatch(/PAPERCLIP_API_KEY='pcp_/);
  expect(await cli(`agent terminate ${id}`)).toMatchObject({ status: 'terminated' });

  const owner = await withKey((await cli('token board create')).key.token);
  await expect(await owner.patch(`/api/companies/${company}`, { data: { requireBoardApprovalForNewAgents: false } })).toBeOK();
  const created = await cli('agent create --payload-json', { name: 'Second', adapterType: 'process' });
  expect(await cli(`agent get ${created.id}`)).toMatchObject({ status: 'idle' });
});

test('tasks and what hangs off them', async ({ board: { cli, C }, home }) => {
  expect(await cli(`issue create ${C} --title Launch --description`, 'Ship the rocket')).toMatchObject({ identifier: 'INI-1' });
  expect(await cli('issue update INI-1 --priority high --comment Raised')).toMatchObject({ priority: 'high', comment: { body: 'Raised' } });
  const subtask = { title: 'Fuel', acceptanceCriteria: ['Full tank'], blockParentUntilDone: true };
  expect(await cli('issue child:create INI-1 --payload-json', subtask)).toMatchObject({ description: '## Acceptance Criteria\n\n- Full tank' });
  expect(await cli('issue get INI-1')).toMatchObject({ blockedBy: [{ identifier: 'INI-2' }] });
  expect(await cli.text('issue list --status backlog --match rocket')).toMatch(/^identifier=INI-1 .*\n$/);
  expect(await cli('issue heartbeat-context INI-2')).toMatchObject({ ancestors: [{ title: 'Launch' }] });

  const comment = await cli('issue comment INI-1 --body Ready');
  expect(await cli('issue comments INI-1 --order asc --limit 5')).toMatchObject([{ body: 'Raised' }, { body: 'Ready' }]);
  expect(await cli(`issue comment:get INI-1 ${comment.id}`)).toMatchObject({ body: 'Ready' });
  expect(await cli(`issue comment:delete INI-1 ${comment.id}`)).toMatchObject({ body: '' });

  const first = (await cli('issue document:put INI-1 plan --body One')).latestRevisionId;
  await cli(`issue document:put INI-1 plan --body Two --base-revision-id ${first}`);
  expect(await cli('issue document:revisions INI-1 plan')).toHaveLength(2);
  await cli(`issue document:restore INI-1 plan ${first}`);
  expect(await cli('issue document:get INI-1 plan')).toMatchObject({ body: 'One', latestRevisionNumber: 3 });
  expect(await cli('issue documents INI-1 --include-system')).toMatchObject([{ key: 'plan' }]);
  expect(await cli('issue document:delete INI-1 plan')).toEqual({ ok: true });

  const product = await cli('issue work-product:create INI-1 --payload-json', { type: 'branch', provider: 'git', title: 'main' });
  await cli(`issue work-product:update ${product.id} --payload-json`, { status: 'merged' });
  expect(await cli('issue work-products INI-1')).toMatchObject([{ status: 'merged' }]);
  expect(await cli(`issue work-product:delete ${product.id}`)).toMatchObject({ id: product.id });

  const ask = async (kind: string, payload: object): Promise<string> =>
    (await cli('issue interaction:create INI-1 --payload-json', { kind, payload: { version: 1, ...payload } })).id;
  for (const [verb, status] of [['accept', 'accepted'], ['reject', 'rejected'], ['cancel', 'cancelled']]) {
    expect(await cli(`issue interaction:${verb} INI-1 ${await ask('request_confirmation', { prompt: 'Go?' })}`)).toMatchObject({ status });
  }
  const question = { id: 'day', prompt: 'When?', selectionMode: 'single', options: [{ id: 'mon', label: 'Monday' }] };
  const asked = await ask('ask_user_questions', { questions: [question] });
  await cli(`issue interaction:respond INI-1 ${asked} --summary-markdown Soon --answers-json`, [{ questionId: 'day', optionIds: ['mon'] }]);
  expect((await cli('issue interactions INI-1'))[0]).toMatchObject({ status: 'answered', result: { summaryMarkdown: 'Soon' } });

  expect(await cli('issue tree-preview INI-1 --payload-json', { mode: 'pause' })).toMatchObject({ totals: { affectedIssues: 2 } });
  const { hold } = await cli('issue tree-hold:create INI-1 --payload-json', { mode: 'pause' });
  expect(await cli('issue tree-state INI-2')).toMatchObject({ activePauseHold: { holdId: hold.id } });
  expect(await cli('issue tree-holds INI-1 --status active --mode pause --include-members')).toMatchObject([{ members: [{}, {}] }]);
  await cli(`issue tree-hold:release INI-1 ${hold.id}`);
  expect(await cli(`issue tree-hold:get INI-1 ${hold.id}`)).toMatchObject({ status: 'released' });
  expect(await cli('issue tree-holds INI-1 --status active')).toEqual([]);

  await writeFile(join(home, 'notes.txt'), 'Pack a towel');
  const file = await cli('issue attachment:upload INI-1 --file notes.txt');
  await cli.text(`issue attachment:download ${file.id} --out copy.txt`);
  expect(await readFile(join(home, 'copy.txt'), 'utf8')).toBe('Pack a towel');

  const approval = await cli(`approval create ${C} --type request_board_approval --payload`, { title: 'Buy fuel' });
  await cli(`issue approval:link INI-1 ${approval.id}`);
  expect(await cli('issue approvals INI-1')).toMatchObject([{ id: approval.id }]);
  expect(await cli(`issue approval:unlink INI-1 ${approval.id}`)).toEqual({ ok: true });
  expect(await cli(`approval comment ${approval.id} --body Cheaper?`)).toMatchObject({ body: 'Cheaper?' });
  expect(await cli(`approval request-revision ${approval.id}`)).toMatchObject({ status: 'revision_requested' });
  expect(await cli(`approval resubmit ${approval.id} --payload`, { title: 'Buy less fuel' })).toMatchObject({ status: 'pending' });
  expect(await cli.text(`approval list ${C} --status pending`)).toContain(approval.id);
  await cli(`approval reject ${approval.id}`);
  expect(await cli(`approval get ${approval.id}`)).toMatchObject({ status: 'rejected', payload: { title: 'Buy less fuel' } });

  expect(await cli('issue delete INI-2 --yes')).toMatchObject({ identifier: 'INI-2' });
  expect(await cli.text(`activity list ${C} --entity-type issue`)).toContain('action=issue.created');
});

test('runs, costs and budgets', async ({ board: { cli, C }, withKey }) => {
  const id = await hire(cli, WORKER);
  // It prints the output only of a run that it finds still running.
  expect(await cli.text(`heartbeat run --agent-id ${id}`)).toContain('completed with status succeeded');
  const [run] = await cli('run list');
  expect(await cli.text(`run events ${run.id}`)).toContain('adapter.invoke');
  expect((await cli(`run log ${run.id}`)).content).toContain('hello from the agent');
  expect(await cli(`run issues ${run.id}`)).toEqual([]);
  expect(await cli('run live --min-count 1')).toMatchObject([{ id: run.id }]);
  expect(await cli(`agent wake worker --reason Check`)).toMatchObject({ agentId: id });
  expect(await cli(`agent heartbeat:invoke ${id}`)).toMatchObject({ agentId: id });

  const { issue } = await cli('board prompt --agent worker Count the stars');
  await expect.poll(() => cli(`issue runs ${issue.id}`)).toContainEqual(expect.objectContaining({ status: 'succeeded' }));
  const key = (await cli(`token agent create ${C} --agent worker`)).key.token;
  expect(await cli.as(key)(`agent prompt --issue ${issue.id} --no-wake Counted`)).toMatchObject({ comment: { authorAgentId: id } });
  expect(await cli.as(key).text('agent inbox')).toContain('identifier=INI-1');

  await test.step('checkout, within a run that lasts', async () => {
    const waiter = await hire(cli, { name: 'Waiter', adapterConfig: { command: 'wait' } });
    const running = await cli(`agent wake ${waiter}`);
    const agent = cli.as((await cli(`token agent create ${C} --agent waiter`)).key.token, { PAPERCLIP_RUN_ID: running.id });
    await cli(`issue create ${C} --title Wait`);
    expect(await agent(`issue checkout INI-2 --agent-id ${waiter}`)).toMatchObject({ status: 'in_progress', checkoutRunId: running.id });
    expect(await agent('issue release INI-2')).toMatchObject({ status: 'todo', checkoutRunId: null });
    expect(await cli(`run cancel ${running.id}`)).toMatchObject({ status: 'cancelled' });
  });

  await cli('budget company:update --payload-json', { budgetMonthlyCents: 9000 });
  await cli(`budget agent:update ${id} --payload-json`, { budgetMonthlyCents: 100 });
  const cost = { agentId: id, issueId: issue.id, provider: 'sample', model: 'sample', billingType: 'metered_api', costCents: 150 };
  await cli('cost event:create --payload-json', { ...cost, occurredAt: new Date().toISOString() });
  expect(await cli('cost summary')).toMatchObject({ spendCents: 150, budgetCents: 9000 });
  expect(await cli('cost by-agent')).toMatchObject([{ agentName: 'Worker', costCents: 150 }]);
  expect(await cli(`cost issue ${issue.id}`)).toMatchObject({ costCents: 150 });
  expect(await cli(`dashboard get ${C}`)).toMatchObject({ agents: { paused: 1 } });
  expect(await cli('sidebar badges')).toMatchObject({ approvals: 1 });
  const [incident] = (await cli('budget overview')).activeIncidents;
  await cli(`budget incident:resolve ${incident.id} --payload-json`, { action: 'raise_budget_and_resume', amount: 500 });
  expect(await (await (await withKey(key)).get('/api/agents/me')).json()).toMatchObject({ status: 'idle', budgetMonthlyCents: 500 });
});
