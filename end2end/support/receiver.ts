// A webhook on loopback that keeps what it is sent.

import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface Message {
  type: string;
  text: string;
  channel?: string;
  recipient?: string;
}

export interface Receiver {
  origin: string;
  /** Those that it accepted. */
  messages: Message[];
  /** What it answers. */
  status: number;
  /** How many requests have arrived. */
  requests: number;
  /** It answers once this has resolved. */
  ready: Promise<void>;
  stop(): void;
}

export async function startReceiver(): Promise<Receiver> {
  const server = createServer((request, response) => {
    void json(request).then(async (message) => {
      receiver.requests += 1;
      await receiver.ready;
      if (receiver.status < 300) receiver.messages.push(message as Message);
      response.writeHead(receiver.status).end();
    });
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const receiver: Receiver = { origin, messages: [], status: 200, requests: 0, ready: Promise.resolve(), stop: () => server.close().closeAllConnections() };
  return receiver;
}
