// A model provider on loopback that speaks Anthropic's protocol, and tests whose server may reach it.

import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

import type { Page } from '@playwright/test';

import { call, type Created } from './api';
import { test as base } from './fixtures';
import { STAND_IN } from './server';

export const PROVIDER_KEY = 'made-up-key';
export const MODEL = 'small-model';
export const MODEL_REPLY = 'Ready for work.';

/** A call of 1,000 tokens in and 100 out then costs 1.2 cents. */
const PRICE = { model: MODEL, inputCentsPerMillion: 1000, outputCentsPerMillion: 2000 };

interface ModelRequest {
  model: string;
  messages: { content: string }[];
}

export interface Provider {
  origin: string;
  /** Those that came with the key that it takes. */
  requests: ModelRequest[];
  /** The key that it takes. */
  key: string;
  /** It answers once this has settled. */
  ready: Promise<void>;
  /** How many requests have arrived, answered or not. */
  arrivals: number;
  /** If set, the next request to arrive gets 429, with these seconds as its `Retry-After`. */
  retryAfter?: number;
  stop(): void;
}

async function startProvider(): Promise<Provider> {
  async function answer(key: unknown, request: ModelRequest): Promise<[number, object]> {
    await provider.ready;
    if (key !== provider.key) return [401, { type: 'error', error: { type: 'authentication_error', message: 'invalid x-api-key' } }];
    provider.requests.push(request);
    const content = [{ type: 'text', text: MODEL_REPLY }];
    const usage = { input_tokens: 1000, output_tokens: 100 };
    return [200, { type: 'message', role: 'assistant', model: request.model, content, stop_reason: 'end_turn', usage }];
  }
  const server = createServer((request, response) => {
    provider.arrivals += 1;
    if (provider.retryAfter !== undefined) {
      response.writeHead(429, { 'content-type': 'application/json', 'retry-after': String(provider.retryAfter) });
      response.end(JSON.stringify({ type: 'error', error: { type: 'rate_limit_error', message: 'Too many requests' } }));
      provider.retryAfter = undefined;
      return;
    }
    void json(request)
      .then((body) => answer(request.headers['x-api-key'], body as ModelRequest))
      .then(([status, body]) => response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const stop = (): void => server.close().closeAllConnections();
  const provider: Provider = { origin, requests: [], key: PROVIDER_KEY, ready: Promise.resolve(), arrivals: 0, stop };
  return provider;
}

export const test = base.extend<{ provider: Provider }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  provider: async ({}, use) => {
    const provider = await startProvider();
    await use(provider);
    provider.stop();
  },
  flags: async ({ provider }, use) => use({ ...STAND_IN, '--allow-origin': provider.origin }),
});

/** As an admin. `fields` replace those of a priced connection to the provider. */
export function addConnection(admin: Page, provider: Provider, fields: object = {}): Promise<Created> {
  const connection = { name: 'Local models', provider: 'anthropic', baseUrl: provider.origin, apiKey: PROVIDER_KEY, prices: [PRICE] };
  return call(admin, 'POST', '~/model-connections', { ...connection, ...fields });
}

/** As an admin, hires and approves the agent Sage, which is the stand-in on a new connection to the provider. */
export async function hireStandIn(admin: Page, provider: Provider, adapterConfig: object = {}): Promise<Created> {
  const connection = await addConnection(admin, provider);
  const settings = { command: 'stand-in', connectionId: connection.id, model: MODEL, ...adapterConfig };
  const hire = { name: 'Sage', adapterType: 'acp', adapterConfig: settings };
  const { agent, approval } = await call<{ agent: Created; approval: Created | null }>(admin, 'POST', '~/agent-hires', hire);
  if (approval) await call(admin, 'POST', `/approvals/${approval.id}/approve`, {});
  return agent;
}
