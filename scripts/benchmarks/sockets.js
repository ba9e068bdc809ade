// Opens a socket for each key on standard input, creates tasks one at a time, and times each event from the start of its request.
// Arguments: the company's URL, and a key that may create tasks.

/* global AbortSignal, WebSocket, console, fetch, performance, process */

import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const [WARM_UP, ROUNDS] = [5, 50];
const [company, key] = process.argv.slice(2);

const sockets = [];
for (const token of (await text(process.stdin)).trim().split('\n')) {
  const socket = new WebSocket(`${company.replace('http', 'ws')}/events/ws?token=${token}`);
  await once(socket, 'open', { signal: AbortSignal.timeout(10_000) });
  sockets.push(socket);
}

const delays = [];
for (let round = -WARM_UP; round < ROUNDS; round++) {
  const arrivals = Promise.all(sockets.map((socket) => new Promise((resolve, reject) => {
    socket.onmessage = () => resolve(performance.now());
    socket.onclose = reject;
  })));
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  const began = performance.now();
  const reply = await fetch(`${company}/issues`, { method: 'POST', headers, body: '{"title": "Sample task"}' });
  if (!reply.ok) throw new Error(await reply.text());
  const times = await arrivals;
  if (round >= 0) delays.push(...times.map((time) => time - began));
  await sleep(100);
}

delays.sort((a, b) => a - b);
const [median, tail] = [0.5, 0.99].map((share) => delays[Math.floor(delays.length * share)].toFixed(0));
console.log(`An event reached ${sockets.length} sockets in ${median} ms at the median, and ${tail} ms at the 99th percentile.`);
process.exit();
