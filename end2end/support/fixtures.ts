// Every test gets a server of its own, and fails on anything that a page complains of.

import { test as base, expect } from '@playwright/test';
import type { APIRequestContext, BrowserContext, ConsoleMessage, Page } from '@playwright/test';

import { heading, submitSignIn, visit } from './pages';
import { type Sample, type Server, makeSample, removeFolder, startServer } from './server';

export { expect };

export type Person = 'olivia' | 'adam' | 'maya' | 'victor';

export const SAMPLE_PASSWORD = 'sample-password';

interface Fixtures {
  /** Whether the server starts with the sample company. Change it with `test.use`. */
  demo: boolean;
  /** The server's settings, as environment variables. Change them with `test.use`. */
  environment: NodeJS.ProcessEnv;
  /** Further options of `foldback serve`, with their values. Change them with `test.use`. */
  flags: Record<string, string>;
  server: Server;
  /** A signed-out page in its own browser context. */
  open: (path: string) => Promise<Page>;
  /** One of the sample company's people, on the task list, in their own browser context. */
  signIn: (person: Person) => Promise<Page>;
  /** A REST client that sends a board key or an agent key. */
  withKey: (key: string) => Promise<APIRequestContext>;
  /** A REST client for the sample agent Scout, acting for Olivia. */
  scout: APIRequestContext;
}

/** The loader of a page's code also reports the failure that the page then explains. */
function isLostPageCode(message: string, origin: string): boolean {
  return message.includes('Failed to fetch') && origin.includes('__wasm_split');
}

function isComplaint(message: ConsoleMessage): boolean {
  if (message.type() === 'warning') return /hydrat/i.test(message.text());
  // The browser logs every refusal and lost connection, and the tests provoke them on purpose. A missing asset is no refusal.
  if (/net::ERR_INTERNET_DISCONNECTED|^WebSocket .* failed: (HTTP Authentication|.* code: 40[13])/.test(message.text())) return false;
  if (isLostPageCode(message.text(), message.location().url)) return false;
  const refusal = /^Failed to load resource: .* status of 4\d\d/.test(message.text());
  const asset = /\.(css|js|svg|wasm)$/.test(message.location().url);
  return message.type() === 'error' && (!refusal || asset);
}

export const test = base.extend<Fixtures, { sample: Sample }>({
  demo: [true, { option: true }],
  environment: [{}, { option: true }],
  flags: [{}, { option: true }],

  sample: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const sample = await makeSample();
      await use(sample);
      await removeFolder(sample.folder);
    },
    { scope: 'worker' },
  ],

  server: async ({ demo, sample, environment, flags }, use, testInfo) => {
    const server = await startServer({ sample: demo ? sample : undefined, environment, flags: Object.entries(flags).flat() });
    await use(server);
    await server.stop();
    await removeFolder(server.folder);
    if (testInfo.status !== testInfo.expectedStatus) await testInfo.attach('server output', { body: server.output() });
  },

  open: async ({ browser, server }, use) => {
    const contexts: BrowserContext[] = [];
    const complaints: string[] = [];
    await use(async (path) => {
      const context = await browser.newContext({ baseURL: server.url });
      contexts.push(context);
      context.on('weberror', (thrown) => {
        const { message, stack = '' } = thrown.error();
        if (!isLostPageCode(message, stack)) complaints.push(`${thrown.page()?.url()}: ${message}`);
      });
      context.on('console', (message) => {
        if (isComplaint(message)) complaints.push(`${message.page()?.url()}: ${message.text()}`);
      });
      const page = await context.newPage();
      await visit(page, path);
      return page;
    });
    await Promise.all(contexts.map((context) => context.close()));
    expect(complaints, 'errors in the browser').toEqual([]);
  },

  signIn: async ({ open }, use) => {
    await use(async (person) => {
      const page = await open('/sign-in');
      await submitSignIn(page, `${person}@example.com`, SAMPLE_PASSWORD);
      await expect(heading(page)).toHaveText('Tasks');
      return page;
    });
  },

  withKey: async ({ playwright, server }, use) => {
    const clients: APIRequestContext[] = [];
    await use(async (key) => {
      const extraHTTPHeaders = { Authorization: `Bearer ${key}` };
      const client = await playwright.request.newContext({ baseURL: server.url, extraHTTPHeaders });
      clients.push(client);
      return client;
    });
    await Promise.all(clients.map((client) => client.dispose()));
  },

  scout: async ({ server, withKey }, use) => {
    await use(await withKey(server.printed(/Scout acts for Olivia with the key (\S+)/)));
  },
});
