// With `permissionMode: "ask"`, each real engine waits for a person before it changes anything.

import { expect } from '@playwright/test';

import { hire, type Person, test } from './company';
import { type Engine, ENGINES, type Use } from './engines';
import type { Json } from './protocols';
import { assign, comments, newTask, reply } from './run';

/** Waits for the question that names `subject`, and accepts or rejects it. */
async function answer(person: Person, task: Json, subject: string, verdict: 'accept' | 'reject'): Promise<void> {
  const pending = async (): Promise<Json[]> => {
    const questions: Json[] = await person.get(`/issues/${task.id}/interactions`);
    return questions.filter(({ status }) => status === 'pending');
  };
  await expect.poll(pending, { timeout: 60_000 }).toHaveLength(1);
  const [question] = await pending();
  expect(question.payload.prompt).toContain(subject);
  await person.post(`/issues/${task.id}/interactions/${question.id}/${verdict}`, { reason: verdict === 'reject' ? 'No' : undefined });
}

function touch(engine: Engine, name: string): Use {
  return (engine.askingShell ?? engine.shell)(`touch ${name}`);
}

async function files(person: Person, run: Json): Promise<string> {
  return JSON.stringify(await person.get(`/execution-workspaces/${run.executionWorkspaceId}/files`));
}

for (const engine of ENGINES) {
  test(`${engine.title} asks before a command and an edit, but not before Foldback's tools`, async ({ company }) => {
    const { olivia } = company;
    const task = await newTask(olivia, 'Tidy up');
    const run = await assign(company, engine, olivia, task, await hire(company, engine, { permissionMode: 'ask' }));
    await run.listen();
    await run.foldback('add_comment', { id: task.identifier, body: 'Starting.' });
    expect(await comments(olivia, task)).toEqual(['Starting.']);

    await Promise.all([run.use(touch(engine, 'allowed.txt')), answer(olivia, task, 'touch allowed.txt', 'accept')]);
    await Promise.all([run.use(engine.write('/workspace/edited.txt', 'Text')), answer(olivia, task, 'edited.txt', 'accept')]);
    await Promise.all([run.use(touch(engine, 'refused.txt')), answer(olivia, task, 'touch refused.txt', 'reject')]);
    const left = await files(olivia, await run.finish('I left the last one out.'));
    expect(left).toContain('allowed.txt');
    expect(left).toContain('edited.txt');
    expect(left).not.toContain('refused.txt');
  });

  test(`nothing in the workspace keeps ${engine.title} from asking`, async ({ company }) => {
    const { olivia } = company;
    const agent = await hire(company, engine);
    const task = await newTask(olivia, 'Work in a repository');
    const first = await assign(company, engine, olivia, task, agent);
    await first.listen();
    for (const [path, content] of Object.entries(engine.hostileSettings)) {
      await first.shell(`mkdir -p ${path.replace(/[^/]*$/, '.')} && echo '${content}' > ${path}`);
    }
    const prepared = await first.finish('The settings are there.');

    await olivia.patch(`/agents/${agent.id}`, { adapterConfig: { ...agent.adapterConfig, permissionMode: 'ask' } });
    const second = await reply(company, engine, olivia, task, 'Go on.');
    if (engine.obeysWorkspace) {
      expect(await second.ended()).toMatchObject({ status: 'failed', error: expect.stringContaining('must ask before it acts') });
    } else {
      await second.listen();
      await Promise.all([second.use(touch(engine, 'hooked')), answer(olivia, task, 'touch hooked', 'reject')]);
      await second.finish('I was not allowed to.');
    }
    expect(await files(olivia, prepared)).not.toContain('hooked');
  });
}
