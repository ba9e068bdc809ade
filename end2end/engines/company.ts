// A real server with the installed engines, two people, a scripted model, and a listener that stands for the internet.

import { rm, symlink } from 'node:fs/promises';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';

import { test as base, expect } from '@playwright/test';

import { foldback, outcome, removeFolder, type Server, setting, startServer } from '../support/server';
import type { Engine } from './engines';
import { KEY, listen, ScriptedModel } from './model';
import { type Json, USAGE } from './protocols';

const PRICE = { inputCentsPerMillion: 300, cachedInputCentsPerMillion: 30, outputCentsPerMillion: 1500 };
export const CENTS_PER_CALL =
  (USAGE.input * PRICE.inputCentsPerMillion +
    USAGE.cached * PRICE.cachedInputCentsPerMillion +
    USAGE.output * PRICE.outputCentsPerMillion) /
  1e6;

export class Person {
  constructor(
    private readonly server: Server,
    private readonly account: { companyId: string; apiKey: string },
  ) {}

  /** `path` is under `/api`. A leading `~` stands for the company. */
  async call(method: string, path: string, data?: object): Promise<Json> {
    const address = `${this.server.url}/api${path.replace(/^~/, `/companies/${this.account.companyId}`)}`;
    const headers = { authorization: `Bearer ${this.account.apiKey}`, 'content-type': 'application/json' };
    const response = await fetch(address, { method, headers, body: JSON.stringify(data) });
    const text = await response.text();
    expect(response.ok, `${method} ${path}: ${text}`).toBe(true);
    return JSON.parse(text);
  }

  get(path: string): Promise<Json> {
    return this.call('GET', path);
  }

  post(path: string, data: object = {}): Promise<Json> {
    return this.call('POST', path, data);
  }

  patch(path: string, data: object): Promise<Json> {
    return this.call('PATCH', path, data);
  }
}

async function addPerson(server: Server, name: string, role: string): Promise<Person> {
  const details = ['--name', name, '--email', `${name}@example.com`, '--company', 'Acme', '--role', role];
  const added = await outcome(foldback(server.folder, ['user', 'add', ...details, '--json']));
  expect(added.code, added.stderr).toBe(0);
  return new Person(server, JSON.parse(added.stdout));
}

export interface Company {
  server: Server;
  model: ScriptedModel;
  /** The operator has listed its origin, so open work may reach it. */
  outside: { url: string; paths: string[] };
  olivia: Person;
  maya: Person;
}

/** With a budget, so that a call to any model but the priced ones fails the run. */
export async function hire({ olivia, model }: Company, engine: Engine, config: object = {}, connection: object = {}): Promise<Json> {
  const name = `${engine.title} ${crypto.randomUUID().slice(0, 8)}`;
  const prices = [engine.model, engine.otherModel].map((priced) => ({ model: priced, ...PRICE }));
  const address = { name, provider: engine.provider, baseUrl: model.url, apiKey: KEY, prices, ...connection };
  const { id: connectionId } = await olivia.post('~/model-connections', address);
  const adapterConfig = { engine: engine.name, connectionId, model: engine.model, ...config };
  return olivia.post('~/agents', { name, adapterType: 'acp', adapterConfig, budgetMonthlyCents: 10_000 });
}

function requireNoNetwork(): void {
  const addresses = Object.values(networkInterfaces()).flatMap((each) => each ?? []);
  if (addresses.some(({ internal }) => !internal)) throw new Error('Run scripts/test-peers engines, which cuts off the network');
}

export const test = base.extend<{ company: Company }, { sharedCompany: Company }>({
  sharedCompany: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the names of the fixtures from this pattern
    async ({}, use) => {
      requireNoNetwork();
      const model = new ScriptedModel();
      await model.start();
      const paths: string[] = [];
      const listener = createServer((request, response) => {
        paths.push(request.url ?? '');
        response.end('Greetings from outside');
      });
      const outside = { url: await listen(listener), paths };

      const server = await startServer({ flags: ['--allow-origin', model.url, '--allow-origin', outside.url] });
      await rm(join(server.folder, 'engines'), { recursive: true, force: true });
      await symlink(setting('FOLDBACK_TEST_ENGINES'), join(server.folder, 'engines'));
      const olivia = await addPerson(server, 'olivia', 'owner');
      const maya = await addPerson(server, 'maya', 'member');
      await olivia.patch('~', { requireBoardApprovalForNewAgents: false });
      await use({ server, model, outside, olivia, maya });

      await server.stop();
      await removeFolder(server.folder);
      model.stop();
      listener.close().closeAllConnections();
    },
    { scope: 'worker', timeout: 180_000 },
  ],
  company: async ({ sharedCompany }, use) => {
    sharedCompany.model.reset();
    sharedCompany.outside.paths.length = 0;
    await use(sharedCompany);
  },
});
