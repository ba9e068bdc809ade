// The whole way from a routine to a pushed branch, on private work, with two contained agents.

import type { Page } from '@playwright/test';

import { call, type Created } from '../support/api';
import { askForChanges, branch, changedFile, connectRepository, diffLines, pushState } from '../support/code';
import { expect } from '../support/fixtures';
import { type GitRemote, startGitRemote, TOKEN, USERNAME } from '../support/git';
import { waiting } from '../support/inbox';
import { answer, button, goToSection, section, visit } from '../support/pages';
import { addConnection, MODEL, test as base } from '../support/provider';
import { createRoutine, nextTimes, runNow } from '../support/routines';
import { STAND_IN } from '../support/server';

const test = base.extend<{ remote: GitRemote }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  remote: async ({}, use) => {
    const remote = await startGitRemote();
    await use(remote);
    await remote.stop();
  },
  environment: async ({ provider, remote }, use) => use({ FOLDBACK_ALLOW_ORIGIN: `${provider.origin},${remote.origin}` }),
  // eslint-disable-next-line no-empty-pattern -- As above.
  flags: async ({}, use) => use(STAND_IN),
});

interface Run {
  status: string;
  errorCode: string | null;
  wakeReason: string;
}

async function hire(admin: Page, name: string, connection: Created): Promise<Created> {
  const adapterConfig = { command: 'stand-in', connectionId: connection.id, model: MODEL };
  const hired = await call<{ agent: Created; approval: Created | null }>(admin, 'POST', '~/agent-hires', { name, adapterType: 'acp', adapterConfig });
  if (hired.approval) await call(admin, 'POST', `/approvals/${hired.approval.id}/approve`, {});
  return hired.agent;
}

function workerScript(price: number): string {
  return ['do: model', `do: write price.txt ${price}`, 'do: tool update_issue {"id": "$TASK", "status": "done"}'].join('\n');
}

function leadScript(worker: Created): string {
  const subtask = { parentId: 'PARENT', title: 'Set the new price', assigneeAgentId: worker.id, description: workerScript(49) };
  // The stand-in fills in $TASK before it reads the JSON, so the worker's own is escaped.
  const input = JSON.stringify(subtask).replace('$', String.raw`\u0024`).replace('PARENT', '$TASK');
  return [
    '```',
    `do: on issue_assigned tool create_issue ${input}`,
    'do: on issue_children_completed tool update_issue {"id": "$TASK", "status": "in_review"}',
    'do: on issue_children_completed say The branch is ready for you.',
    '```',
  ].join('\n');
}

/** Oldest first. */
async function runsOf(page: Page, identifier: string): Promise<Run[]> {
  return (await call<Run[]>(page, 'GET', `/issues/${identifier}/runs`)).reverse();
}

test('a routine wakes a lead, whose work survives a restart and a rate limit, and ends in a reviewed branch', async ({ signIn, server, provider, remote }) => {
  test.setTimeout(360_000);
  const [olivia, adam] = [await signIn('olivia'), await signIn('adam')];
  const connection = await addConnection(olivia, provider);
  await hire(olivia, 'Lead', connection);
  const worker = await hire(olivia, 'Worker', connection);
  const project = await call(olivia, 'POST', '~/projects', { name: 'Repricing', visibility: 'private' });
  // A contained lead can delegate only to an agent that reads its task already.
  await call(olivia, 'POST', `/projects/${project.id}/access-members`, { subjectType: 'agent', subjectId: worker.id });
  await visit(olivia, `/projects/${project.id}`);
  await connectRepository(olivia, { Address: remote.url, 'User name': USERNAME, 'Access token': TOKEN });

  // The model never answers the worker's first call, so that run is under way when the server stops.
  provider.ready = new Promise(() => undefined);
  const routine = { title: 'Weekly repricing', description: leadScript(worker), agent: 'Lead', project: 'Repricing' };
  const routineId = await createRoutine(olivia, routine);
  await expect(nextTimes(olivia).first()).toContainText(/Mon.*9:00/);
  const task = await runNow(olivia);

  await test.step('the lead delegates, and its task says what it waits for', async () => {
    await visit(olivia, `/issues/${task}`);
    await expect(section(olivia, 'Standing')).toContainText('Lead waits for its subtasks.');
    await expect.poll(() => provider.arrivals).toBe(1);
  });
  const [subtask] = await call<Created[]>(olivia, 'GET', `~/issues?parentId=${task}`);

  await test.step('the server restarts, and the model then asks for a pause', async () => {
    await Promise.all([olivia.goto('about:blank'), adam.goto('about:blank')]);
    provider.ready = Promise.resolve();
    provider.retryAfter = 2;
    await server.restart();
    await visit(olivia, '/ACM/inbox');
    await expect(waiting(olivia, 'Weekly repricing')).toContainText('ready for review', { timeout: 90_000 });
    expect(await runsOf(olivia, subtask.identifier)).toMatchObject([
      { status: 'interrupted', errorCode: 'server_stopped' },
      { status: 'failed', errorCode: 'rate_limited' },
      {},
    ]);
    expect(await runsOf(olivia, task)).toMatchObject([{ wakeReason: 'issue_assigned' }, { wakeReason: 'issue_children_completed' }]);
  });

  await test.step("she reviews the subtask's branch on the lead's task, and asks for a change", async () => {
    await visit(olivia, `/issues/${task}`);
    await expect(section(olivia, 'Thread')).toContainText('The branch is ready for you.');
    await expect(diffLines(changedFile(olivia, 'price.txt'), 'added')).toHaveText('49');
    await askForChanges(olivia, `Make it 59.\n\n${workerScript(59)}`);
    await expect(diffLines(changedFile(olivia, 'price.txt'), 'added')).toHaveText('59', { timeout: 60_000 });
  });

  await test.step('nothing leaves before she pushes it', async () => {
    expect(await remote.branches()).toEqual(['main']);
    await button(branch(olivia), 'Push').click();
    await answer(olivia, 'Push');
    await expect(pushState(olivia)).toHaveText('Pushed');
    const [name] = await remote.branches();
    expect(name).toContain(`foldback/${subtask.identifier}`);
    expect(await remote.git('show', `${name}:price.txt`)).toBe('59');
  });

  await test.step('an admin finds none of it', async () => {
    expect(await visit(adam, `/issues/${task}`)).toBe(404);
    expect(await visit(adam, `/routines/${routineId}`)).toBe(404);
    await goToSection(adam, 'Routines');
    await expect(adam.getByRole('main')).not.toContainText('repricing');
  });
});
