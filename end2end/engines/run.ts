// One run, in which the test plays the model.

import { expect } from '@playwright/test';

import type { Company, Person } from './company';
import type { Engine, Use } from './engines';
import type { Call, ScriptedModel } from './model';
import type { Json } from './protocols';

const PATIENCE = { timeout: 120_000, intervals: [250] };

export class Run {
  /** The call that waits for the model's next move. */
  call!: Call;
  private readonly model: ScriptedModel;

  private constructor(
    readonly id: string,
    private readonly engine: Engine,
    private readonly person: Person,
    company: Company,
  ) {
    this.model = company.model;
  }

  /** The run that `wake` causes on this task. */
  static async after(company: Company, engine: Engine, person: Person, task: Json, wake: () => Promise<unknown>): Promise<Run> {
    const ids = async (): Promise<string[]> => (await person.get(`/issues/${task.id}/runs`)).map((run: Json) => run.runId);
    const earlier = await ids();
    await wake();
    const added = (await ids()).filter((id) => !earlier.includes(id));
    expect(added).toHaveLength(1);
    return new Run(added[0], engine, person, company);
  }

  /** Waits for the engine's next call, and says why if the run ends instead. */
  async listen(): Promise<Call> {
    const giveUp = new AbortController();
    const next = this.model.nextCall(giveUp.signal);
    let hasCalled = false;
    next.then(() => (hasCalled = true)).catch(() => undefined);
    try {
      const hasNews = async (): Promise<boolean> => hasCalled || (await this.hasEnded());
      await expect.poll(hasNews, PATIENCE).toBe(true);
      if (!hasCalled) throw new Error(`The run has ended: ${JSON.stringify(await this.record(), null, 2)}`);
    } finally {
      giveUp.abort();
    }
    this.call = await next;
    return this.call;
  }

  /** Calls a tool, and returns what the model is told of its result. */
  async use(tool: Use): Promise<string> {
    this.call.reply({ id: `call_${crypto.randomUUID().replaceAll('-', '')}`, ...tool });
    return (await this.listen()).lastResult;
  }

  shell(command: string): Promise<string> {
    return this.use(this.engine.shell(command));
  }

  foldback(tool: string, input: object): Promise<string> {
    return this.use(this.engine.foldback(tool, input));
  }

  /** Calls the REST API from the engine's shell. The result ends with `HTTP` and the status. */
  curl(method: string, path: string, body?: object): Promise<string> {
    const data = body ? `-H 'Content-Type: application/json' -d '${JSON.stringify(body)}'` : '';
    const credential = '-H "Authorization: Bearer $PAPERCLIP_API_KEY"';
    return this.shell(`curl -sS -w ' HTTP %{http_code}' -X ${method} ${credential} ${data} "$PAPERCLIP_API_URL/api${path}"`);
  }

  /** Gives the final answer, and returns the run once it has succeeded. */
  async finish(answer: string): Promise<Json> {
    this.call.reply(answer);
    const run = await this.ended();
    expect(run).toMatchObject({ status: 'succeeded', error: null, resultJson: { summary: answer } });
    return run;
  }

  async ended(): Promise<Json> {
    await expect.poll(() => this.hasEnded(), PATIENCE).toBe(true);
    return this.record();
  }

  /** Its refused hosts and its warnings. */
  async troubles(): Promise<string[]> {
    const events: Json[] = await this.person.get(`/heartbeat-runs/${this.id}/events`);
    const troubles = events.filter(({ eventType }) => !['lifecycle', 'adapter.invoke'].includes(eventType));
    return troubles.map(({ message }) => message);
  }

  private record(): Promise<Json> {
    return this.person.get(`/heartbeat-runs/${this.id}`);
  }

  private async hasEnded(): Promise<boolean> {
    return !['queued', 'running'].includes((await this.record()).status);
  }
}

export function newTask(person: Person, title: string, visibility = 'private'): Promise<Json> {
  return person.post('~/issues', { title, visibility, status: 'todo' });
}

export function assign(company: Company, engine: Engine, person: Person, task: Json, agent: Json): Promise<Run> {
  return Run.after(company, engine, person, task, () => person.patch(`/issues/${task.id}`, { assigneeAgentId: agent.id }));
}

export function reply(company: Company, engine: Engine, person: Person, task: Json, body: string): Promise<Run> {
  return Run.after(company, engine, person, task, () => person.post(`/issues/${task.id}/comments`, { body, reopen: true }));
}

export async function comments(person: Person, task: Json): Promise<string[]> {
  const found: Json[] = await person.get(`/issues/${task.id}/comments`);
  return found.map(({ body }) => body);
}
