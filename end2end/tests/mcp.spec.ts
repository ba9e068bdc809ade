import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';

import { linkedApprovals } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import { follow } from '../support/pages';
import { comments, openTask } from '../support/tasks';

async function connect(url: string, key: string): Promise<Client> {
  const client = new Client({ name: 'foldback-end2end', version: '1.0.0' });
  const requestInit = { headers: { Authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/api/mcp', url), { requestInit }));
  return client;
}

/** Calls a tool that must succeed, and returns its JSON. */
async function call(client: Client, name: string, input: Record<string, unknown>): Promise<Record<string, unknown>> {
  const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: input }));
  const text = result.content.map((block) => (block.type === 'text' ? block.text : '')).join('');
  expect(result.isError, text).toBeFalsy();
  return JSON.parse(text) as Record<string, unknown>;
}

test("the official MCP client does an agent's work, and sees only what its key may read", async ({ server, signIn }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  const scout = await connect(server.url, server.printed(/Scout acts for Olivia with the key (\S+)/));

  await test.step('it lists tools, reads and searches', async () => {
    const { tools } = await scout.listTools();
    const needed = ['get_heartbeat_context', 'search', 'create_issue', 'add_comment', 'put_document', 'create_approval'];
    expect(tools.map((tool) => tool.name)).toEqual(expect.arrayContaining(needed));
    expect(tools.flatMap((tool) => tool.inputSchema.required ?? [])).not.toContain('companyId');

    const title = 'Review their open-source licences';
    const { identifier } = await openTask(olivia, title);
    expect(await call(scout, 'get_heartbeat_context', { id: identifier })).toMatchObject({ issue: { title } });
    expect(JSON.stringify(await call(scout, 'search', { q: 'AGPL' }))).toContain(title);
  });

  await test.step('what it writes shows in the browser', async () => {
    const { identifier: id } = await call(scout, 'create_issue', { title: 'Compare hosting plans' });
    await call(scout, 'add_comment', { id, body: 'Three plans fit.' });
    await call(scout, 'put_document', { id, key: 'plans', title: 'The three plans', body: 'Small, medium and large.' });
    const file = await call(scout, 'add_file', { id, name: 'prices.csv', text: 'small,5' });
    const { content } = CallToolResultSchema.parse(await scout.callTool({ name: 'read_file', arguments: { id: file.id } }));
    expect(content[1]).toEqual({ type: 'text', text: 'small,5' });
    const payload = { title: 'Buy the medium plan' };
    await call(scout, 'create_approval', { type: 'request_board_approval', issueId: id, payload });

    await openTask(olivia, 'Compare hosting plans');
    await expect(comments(olivia)).toHaveText([/Scout.*Three plans fit\./s]);
    await expect(linkedApprovals(olivia)).toContainText(['Buy the medium plan']);
    await expect(olivia.getByRole('main')).toContainText('prices.csv');
    await follow(olivia, 'The three plans');
    await expect(olivia.getByRole('main')).toContainText('Small, medium and large.');
  });

  await test.step('a hidden task is the same error as a missing one', async () => {
    const { identifier } = await openTask(maya, 'Draft my conference talk');
    const read = (id: string): Promise<unknown> => scout.callTool({ name: 'get_heartbeat_context', arguments: { id } });
    const missing = await read('ACM-9999');
    expect(missing).toMatchObject({ isError: true });
    expect(await read(identifier)).toEqual(missing);
    expect(await call(scout, 'search', { q: 'conference' })).toMatchObject({ results: [] });
  });

  await scout.close();
  await expect(connect(server.url, 'pcp_not_a_key')).rejects.toMatchObject({ code: 401 });
});
