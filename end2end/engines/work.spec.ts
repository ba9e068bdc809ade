// Each real engine does a private task, against a scripted model.

import { expect } from '@playwright/test';

import { CENTS_PER_CALL, hire, test } from './company';
import { ENGINES, OPENCODE_ELSEWHERE } from './engines';
import { type Json, USAGE } from './protocols';
import { assign, comments, newTask, reply } from './run';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

function expectCostOf(calls: number, run: Json): void {
  const tokens = { inputTokens: calls * USAGE.input, cachedInputTokens: calls * USAGE.cached, outputTokens: calls * USAGE.output };
  expect(run.usageJson).toMatchObject({ ...tokens, hasUnmetered: false });
  expect(run.costUsd).toBeCloseTo((calls * CENTS_PER_CALL) / 100, 8);
}

for (const engine of ENGINES) {
  test(`${engine.title} reads a private attachment, writes a file, comments, closes the task and resumes`, async ({ company }) => {
    const { olivia, model } = company;
    const agent = await hire(company, engine, { instructions: 'Answer in Welsh.' });
    const task = await newTask(olivia, 'Review the offer');
    const file = await olivia.post(`/issues/${task.id}/files`, { name: 'offer.txt', text: 'Globex asks 41 million.' });

    const first = await assign(company, engine, olivia, task, agent);
    const { text: prompt } = await first.listen();
    for (const part of [agent.id, 'Review the offer', 'Answer in Welsh.']) expect(prompt).toContain(part);
    expect(await first.foldback('list_attachments', { id: task.identifier })).toContain(file.id);
    expect(await first.foldback('read_file', { id: file.id })).toContain('Globex asks 41 million.');
    await first.use(engine.write('/workspace/review.md', 'Offer 38 million.'));
    expect(await first.curl('GET', `/issues/${task.id}`)).toMatch(/Review the offer.* HTTP 200/);
    await first.foldback('add_comment', { id: task.identifier, body: 'The price is too high.' });
    await first.foldback('update_issue', { id: task.identifier, status: 'done' });
    const done = await first.finish('I have reviewed it.');

    expect(done).toMatchObject({ reach: 'private_work', engine: engine.name, resultJson: { resumed: false } });
    expect(model.calls.map((call) => call.model)).toEqual(Array(7).fill(engine.model));
    expectCostOf(7, done);
    expect(await first.troubles()).toEqual([]);
    expect(await olivia.get(`/issues/${task.id}`)).toMatchObject({ status: 'done' });
    expect(await comments(olivia, task)).toEqual(['The price is too high.']);
    expect(JSON.stringify(await olivia.get(`/execution-workspaces/${done.executionWorkspaceId}/files`))).toContain('review.md');

    model.reset();
    await olivia.patch(`/agents/${agent.id}`, { adapterConfig: { ...agent.adapterConfig, model: engine.otherModel } });
    const second = await reply(company, engine, olivia, task, 'What did you propose?');
    const resumed = await second.listen();
    for (const part of ['Globex asks 41 million.', 'What did you propose?']) expect(resumed.text).toContain(part);
    expect(await second.shell('cat review.md')).toContain('Offer 38 million.');
    expect(await second.foldback('who_am_i', {})).toContain(second.id);
    const answered = await second.finish('I proposed 38 million.');

    expect(answered.resultJson.resumed).toBe(true);
    expect(model.calls.map((call) => call.model)).toEqual(Array(3).fill(engine.otherModel));
    expectCostOf(3, answered);
    expect(await second.troubles()).toEqual([]);
    expect(await comments(olivia, task)).toContain('I proposed 38 million.');
    expect((await olivia.get(`/agents/${agent.id}`)).spentMonthlyCents).toBeCloseTo(10 * CENTS_PER_CALL, 6);
  });

  test(`the timeline shows what ${engine.title} did`, async ({ company }) => {
    const { olivia } = company;
    const run = await assign(company, engine, olivia, await newTask(olivia, 'Take notes'), await hire(company, engine));
    await run.listen();
    if (engine.plan) await run.use(engine.plan('Count'));
    await run.shell('expr 40 + 2');
    await run.use(engine.write('/workspace/notes.md', 'Forty-two'));
    await run.foldback('who_am_i', {});
    await run.finish('It is 42.');

    const { plan, entries } = await olivia.get(`/heartbeat-runs/${run.id}/timeline`);
    if (engine.plan) expect(plan).toEqual([{ text: 'Count', status: 'pending' }]);
    expect(entries.slice(-4).map(({ content }: Json) => content)).toMatchObject([
      { title: 'expr 40 + 2', status: 'completed', output: expect.stringMatching(/^42\s*$/) },
      { toolKind: 'edit', diffs: [{ path: '/workspace/notes.md', isNew: true, spans: [{ text: expect.stringContaining('Forty-two') }] }] },
      { title: expect.stringContaining('who_am_i'), output: expect.stringContaining(`"id":"${run.id}"`) },
      { kind: 'message', html: '<p>It is 42.</p>\n' },
    ]);
  });

  test(`${engine.title} is offered the skills, and is stopped in the middle of a call with its cost kept`, async ({ company }) => {
    const { olivia } = company;
    const run = await assign(company, engine, olivia, await newTask(olivia, 'Think for long'), await hire(company, engine));
    const { text: prompt } = await run.listen();
    const skill = await (await fetch(`${company.server.url}/api/skills/paperclip`)).text();
    const [, description] = /^description:[\s>|-]*([\w ]{20,})/m.exec(skill) ?? [];
    expect(prompt).toContain(description);

    await run.shell('true');
    await olivia.post(`/heartbeat-runs/${run.id}/cancel`);
    await run.call.hungUp();
    const stopped = await run.ended();
    expect(stopped.status).toBe('cancelled');
    expect(stopped.usageJson.costCents).toBeGreaterThanOrEqual(CENTS_PER_CALL);
  });

  test(`${engine.title} fails with the cause when its key is refused`, async ({ company }) => {
    const { olivia } = company;
    const agent = await hire(company, engine, {}, { apiKey: 'another-made-up-key' });
    const run = await assign(company, engine, olivia, await newTask(olivia, 'Say hello'), agent);
    expect(await run.ended()).toMatchObject({ status: 'failed', errorCode: 'model_key_refused' });
  });
}

for (const engine of ENGINES) {
  const { delegate } = engine;
  if (!delegate) continue;
  test(`a sub-agent of ${engine.title} uses the agent's model`, async ({ company }) => {
    const { olivia } = company;
    const run = await assign(company, engine, olivia, await newTask(olivia, 'Split the work'), await hire(company, engine));
    await run.listen();
    await run.use(delegate('Look for a licence.'));
    expect(run.call.text).toContain('Look for a licence.');
    expect(run.call.text).not.toContain('Split the work');
    expect(run.call.model).toBe(engine.model);
    await olivia.post(`/heartbeat-runs/${run.id}/cancel`);
    await run.ended();
  });
}

for (const engine of OPENCODE_ELSEWHERE) {
  test(`OpenCode works with ${engine.model}, in that provider's protocol`, async ({ company }) => {
    const { olivia } = company;
    const task = await newTask(olivia, 'Find the plan');
    const image = await olivia.post(`/issues/${task.id}/files`, { name: 'dot.png', base64: PNG });
    const run = await assign(company, engine, olivia, task, await hire(company, engine));
    await run.listen();
    await run.foldback('read_file', { id: image.id });
    expect(run.call.text).toContain(PNG);
    await run.shell('echo The plan is secret > plan.txt');
    expect(await run.use({ name: 'grep', input: { pattern: 'secret' } })).toContain('plan.txt');
    expectCostOf(4, await run.finish('It is in plan.txt.'));
    expect(await run.troubles()).toEqual([]);
  });
}

for (const engine of ENGINES.filter(({ name }) => ['claude', 'codex'].includes(name))) {
  test(`${engine.title} works by subscription, and is not metered`, async ({ company }) => {
    const { olivia } = company;
    const agent = await hire(company, engine, {}, { subscription: true, prices: undefined });
    const run = await assign(company, engine, olivia, await newTask(olivia, 'Say hello'), agent);
    await run.listen();
    expect(await run.finish('Hello.')).toMatchObject({ costUsd: null, usageJson: { hasUnmetered: true, outputTokens: USAGE.output } });
    expect(await run.troubles()).toEqual([]);
  });
}
