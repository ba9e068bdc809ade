// The real binary, on a port and a data folder of its own.

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export interface Server {
  url: string;
  folder: string;
  /** The first group of `pattern` in what the server has printed. */
  printed(pattern: RegExp): string;
  output(): string;
  stop(): Promise<void>;
}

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

export async function startServer(demo: boolean, environment: NodeJS.ProcessEnv, extra: string[]): Promise<Server> {
  const folder = await mkdtemp(join(tmpdir(), 'foldback-end2end-'));
  const args = ['serve', '--listen', '127.0.0.1:0', ...(demo ? ['--demo'] : []), ...extra];
  const child = foldback(folder, args, environment);

  let output = '';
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
    await rm(folder, { recursive: true, force: true });
  }

  await Promise.race([ready, ended.then(stop)]);
  return { url: printed(READY), folder, printed, output: () => output, stop };
}
