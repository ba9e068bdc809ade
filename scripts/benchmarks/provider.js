// A stand-in for Anthropic's Messages on loopback, which prints its port. It streams as many batches as `max_tokens` says.

/* global console */

import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';

/** @param {{ type: string } & Record<string, unknown>} data */
const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;

// 50 events of 200 bytes.
const delta = (/** @type {string} */ text) => event({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } });
const BATCH = delta('a'.repeat(200 - delta('').length)).repeat(50);

/** @param {number} batches */
async function* answer(batches) {
  yield event({ type: 'message_start', message: { usage: { input_tokens: 1000, output_tokens: 1 } } });
  // No model has finished by the time that its first byte arrives.
  await sleep(10);
  for (let sent = 0; sent < batches; sent++) yield BATCH;
  yield event({ type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: batches } });
  yield event({ type: 'message_stop' });
}

const server = createServer(async (request, response) => {
  const body = /** @type {{ max_tokens: number }} */ (await json(request));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  await pipeline(answer(body.max_tokens), response);
});
server.listen(0, '127.0.0.1', () => {
  console.log(String(/** @type {import('node:net').AddressInfo} */ (server.address()).port));
});
