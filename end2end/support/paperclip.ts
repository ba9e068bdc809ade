// The real Paperclip: its command line and its server, each with a home of its own and no way out to the network.

import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';

import { expect } from '@playwright/test';

import { setting } from './server';

const QUIET = {
  PAPERCLIP_TELEMETRY_DISABLED: '1',
  DO_NOT_TRACK: '1',
  PAPERCLIP_UPDATE_CHECK: '0',
  PAPERCLIP_ANNOUNCEMENTS_ENABLED: 'false',
  PAPERCLIP_NO_BROWSER: '1',
  PAPERCLIP_OPEN_ON_LISTEN: 'false',
  AWS_EC2_METADATA_DISABLED: 'true',
  NO_COLOR: '1',
};

function node(script: string, args: string[], home: string, environment: NodeJS.ProcessEnv): ChildProcessWithoutNullStreams {
  const peer = setting('PEER_FOLDER');
  const env = { PATH: `${peer}/node/bin:/usr/bin:/bin`, HOME: home, PAPERCLIP_HOME: home, NODE_COMPILE_CACHE: join(home, 'cache'), ...QUIET, ...environment };
  return spawn(join(peer, 'node/bin/node'), [join(peer, 'node_modules', script), ...args], { cwd: home, env });
}

export function paperclipCli(home: string, args: string[], environment: NodeJS.ProcessEnv): ChildProcessWithoutNullStreams {
  return node('paperclipai/dist/index.js', args, home, environment);
}

/** A database on the tests' PostgreSQL. */
export function databaseUrl(name: string): string {
  const url = new URL(setting('SCRATCH_URL'));
  url.pathname = name;
  return url.href;
}

export function sql(database: string, statements: string): string {
  const args = [databaseUrl(database), '--quiet', '--no-align', '--tuples-only', '--set', 'ON_ERROR_STOP=1'];
  return execFileSync('psql', args, { input: statements, encoding: 'utf8', maxBuffer: 1 << 28 }).trim();
}

export function newDatabase(name: string, template = 'template0'): string {
  sql('postgres', `SET client_min_messages = warning; DROP DATABASE IF EXISTS ${name} WITH (FORCE); CREATE DATABASE ${name} TEMPLATE ${template}`);
  return name;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

export interface Paperclip {
  url: string;
  stop(): Promise<void>;
}

/** Whoever calls it is the user `local-board`. */
export async function startPaperclip(home: string, database: string): Promise<Paperclip> {
  const [port, postgres] = [await freePort(), new URL(databaseUrl(database))];
  const child = node('@paperclipai/server/dist/index.js', [], home, {
    HOST: '127.0.0.1',
    PORT: String(port),
    PAPERCLIP_BIND: 'loopback',
    PAPERCLIP_DEPLOYMENT_MODE: 'local_trusted',
    // Its driver takes a socket only from the environment.
    DATABASE_URL: `postgres:///${database}`,
    PGHOST: postgres.searchParams.get('host') ?? postgres.hostname,
    PGPORT: postgres.port || '5432',
    PGUSER: postgres.username,
    PAPERCLIP_MIGRATION_AUTO_APPLY: 'true',
    PAPERCLIP_DB_BACKUP_ENABLED: 'false',
    PAPERCLIP_AGENT_JWT_SECRET: 'a sample secret for the tokens of runs',
    BETTER_AUTH_SECRET: 'a sample secret for signing people in',
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => (output += chunk));
  const [url, ended] = [`http://127.0.0.1:${port}`, once(child, 'exit')];
  const stop = async (): Promise<void> => {
    child.kill('SIGKILL');
    await ended;
  };
  const health = (): Promise<string> => fetch(`${url}/api/health`).then((reply) => reply.text(), () => output);
  await expect.poll(health, { timeout: 180_000 }).toContain('"status":"ok"').catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return { url, stop };
}
