// A model that does what a test tells it to, one call at a time.

import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

import { eventStream, type Json, type Protocol, PROTOCOLS, type Reply } from './protocols';

export const KEY = 'made-up-key-5f1c9a';

/** One request of an engine, which waits for its reply. */
export class Call {
  constructor(
    readonly path: string,
    readonly body: Json,
    private readonly protocol: Protocol,
    private readonly response: ServerResponse,
  ) {}

  get model(): string {
    return this.body.model ?? /models\/([^:]+)/.exec(this.path)?.[1];
  }

  /** All that the model is shown. */
  get text(): string {
    return JSON.stringify(this.body);
  }

  get lastResult(): string {
    const result = this.protocol.lastResult(this.body);
    return typeof result === 'string' ? result : JSON.stringify(result);
  }

  reply(reply: Reply): void {
    this.response.writeHead(200, { 'content-type': 'text/event-stream' });
    this.response.end(eventStream(this.protocol, this.protocol.events(reply, this.body)));
  }

  async hungUp(): Promise<void> {
    if (!this.response.closed) await once(this.response, 'close');
  }
}

export async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export class ScriptedModel {
  url = '';
  /** Those that came with the right key, since the last reset. */
  calls: Call[] = [];
  private taken = 0;
  private readonly arrivals = new EventEmitter();
  private readonly server = createServer((request, response) => void this.receive(request, response));

  async start(): Promise<void> {
    this.url = await listen(this.server);
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  reset(): void {
    this.server.closeAllConnections();
    this.calls = [];
    this.taken = 0;
  }

  async nextCall(signal: AbortSignal): Promise<Call> {
    while (this.taken === this.calls.length) await once(this.arrivals, 'call', { signal });
    return this.calls[this.taken++];
  }

  private async receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url: path = '', headers } = request;
    const body = await json(request);
    const key = headers['x-api-key'] ?? headers['x-goog-api-key'] ?? headers.authorization?.replace('Bearer ', '');
    const protocol = PROTOCOLS.find((known) => known.path.test(path));
    if (key !== KEY) return refuse(response, 401, 'This key is not valid');
    if (!protocol) return refuse(response, 404, 'There is nothing here');
    this.calls.push(new Call(path, body, protocol, response));
    this.arrivals.emit('call');
  }
}

function refuse(response: ServerResponse, code: number, message: string): void {
  response.writeHead(code, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error: { code, message } }));
}
