// The real binary, on a port and a data folder of its own.

import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';

export interface Server {
  url: string;
  folder: string;
  /** The first group of `pattern` in what the server has printed. */
  printed(pattern: RegExp): string;
  output(): string;
  stop(): Promise<void>;
  /** Stops it, and starts it again at the same address, on the same data. */
  restart(): Promise<void>;
}

const STAND_IN_SCRIPT = join(import.meta.dirname, '../../server/tests/runs/stand-in.mjs');

/** The flag that registers a small ACP program as the command `stand-in`. */
export const STAND_IN = { '--agent-command': `stand-in=${process.execPath} ${STAND_IN_SCRIPT}` };

const READY = /Foldback is ready at (\S+)\n/;

/** Without the caller's database and settings. */
function cleanEnvironment(): NodeJS.ProcessEnv {
  const settings = /^(DATABASE_URL|(FOLDBACK|PAPERCLIP)_.*)$/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !settings.test(name)));
}

/** A variable that the test scripts set. */
export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}, or run scripts/test`);
  return value;
}

/** Starts a command of the binary on this data folder. */
export function foldback(folder: string, args: string[], environment: NodeJS.ProcessEnv = {}): ChildProcessWithoutNullStreams {
  return spawn(setting('FOLDBACK_BINARY'), ['--data-dir', folder, ...args], { env: { ...cleanEnvironment(), ...environment } });
}

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

export async function outcome(child: ChildProcessWithoutNullStreams): Promise<Outcome> {
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

/** A stopped server's data folder, and what that server printed. */
export interface Sample {
  folder: string;
  output: string;
}

interface Settings {
  /** With the sample company, from a copy of this. Copying is several times faster than filling a new database. */
  sample?: Sample;
  environment?: NodeJS.ProcessEnv;
  flags?: string[];
}

function newFolder(): Promise<string> {
  return mkdtemp(join(tmpdir(), 'foldback-end2end-'));
}

export function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true });
}

export async function makeSample(): Promise<Sample> {
  const server = await serve(await newFolder(), ['--demo'], {}, '');
  await server.stop();
  return { folder: server.folder, output: server.output().replace(READY, '') };
}

export async function startServer({ sample, environment = {}, flags = [] }: Settings): Promise<Server> {
  const folder = await newFolder();
  if (!sample) return serve(folder, flags, environment, '');
  // Node's own copy would lose the owner of PostgreSQL's files.
  await promisify(execFile)('cp', ['-a', `${sample.folder}/.`, folder]);
  return serve(folder, ['--demo', ...flags], environment, sample.output);
}

async function serve(folder: string, flags: string[], environment: NodeJS.ProcessEnv, printedBefore: string, address = '127.0.0.1:0'): Promise<Server> {
  const child = foldback(folder, ['serve', '--listen', address, ...flags], environment);

  let output = printedBefore;
  const ended = new Promise<void>((resolve) => {
    child.once('exit', () => resolve());
    child.once('error', (error) => {
      output += error.message;
      resolve();
    });
  });
  const ready = new Promise<void>((resolve) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (chunk: string) => {
        output += chunk;
        if (READY.test(output)) resolve();
      });
    }
  });

  function printed(pattern: RegExp): string {
    const match = pattern.exec(output);
    if (!match) throw new Error(`The server did not print ${pattern}. It printed:\n${output}`);
    return match[1];
  }

  async function stop(): Promise<void> {
    child.kill('SIGTERM');
    await ended;
  }

  async function restart(): Promise<void> {
    await server.stop();
    const next = await serve(folder, flags, environment, server.output().replace(READY, ''), new URL(server.url).host);
    Object.assign(server, next, { restart });
  }

  await Promise.race([ready, ended]);
  const server: Server = { url: printed(READY), folder, printed, output: () => output, stop, restart };
  return server;
}
