// Calls the model at ANTHROPIC_BASE_URL, and reports what it measured. The job is its argument. Without one it is an ACP
// agent, and its prompt has the job after "JOB:".
//
//   first-byte-N   the median and 99th percentile, in ms, until the first byte of the answer to a request of N kB
//   stream-N       reads one answer of N MB, and reports how many came

/* global console, performance, process */

import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { createInterface } from 'node:readline';

const [WARM_UP, ROUNDS] = [20, 300];
const BATCHES_PER_MB = 100;
const agent = new Agent({ keepAlive: true });

/**
 * @param {number} kilobytes of the request, in messages of 1 kB
 * @param {number} batches of the answer
 */
async function call(kilobytes, batches) {
  const message = { role: 'user', content: [{ type: 'text', text: 'A line of a sample prompt.\n'.repeat(34) }] };
  const body = JSON.stringify({ model: 'bench', stream: true, max_tokens: batches, messages: Array(kilobytes).fill(message) });
  const headers = { 'x-api-key': process.env.ANTHROPIC_API_KEY ?? '', 'content-type': 'application/json' };
  const began = performance.now();
  const sent = request(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, { method: 'POST', headers, agent }).end(body);
  const [response] = await once(sent, 'response');
  if (response.statusCode !== 200) throw new Error(`The model answered ${response.statusCode}`);

  let firstByteMs = 0;
  let bytes = 0;
  for await (const chunk of response) {
    firstByteMs ||= performance.now() - began;
    bytes += chunk.length;
  }
  return { firstByteMs, bytes };
}

/** @param {string} job */
async function measure(job) {
  const size = Number(job.split('-').pop());
  if (job.startsWith('stream')) {
    const { bytes } = await call(1, size * BATCHES_PER_MB);
    return (bytes / 1e6).toFixed(0);
  }
  const delays = [];
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    const { firstByteMs } = await call(size, 1);
    if (round >= 0) delays.push(firstByteMs);
  }
  delays.sort((a, b) => a - b);
  return `${delays[ROUNDS / 2]} ${delays[Math.floor(ROUNDS * 0.99)]}`;
}

/** @param {object} message */
const say = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

async function serveAcp() {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method } = JSON.parse(line);
    if (method === 'initialize') {
      say({ id, result: { protocolVersion: 1, agentCapabilities: {} } });
    } else if (method === 'session/new') {
      say({ id, result: { sessionId: 'bench' } });
    } else if (method === 'session/prompt') {
      const text = await measure(line.match(/JOB:([\w-]+)/)?.[1] ?? '');
      const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } };
      say({ method: 'session/update', params: { sessionId: 'bench', update } });
      say({ id, result: { stopReason: 'end_turn' } });
    } else if (id !== undefined) {
      say({ id, error: { code: -32601, message: 'No such method' } });
    }
  }
}

if (process.argv[2]) {
  console.log(await measure(process.argv[2]));
} else {
  await serveAcp();
}
agent.destroy();
