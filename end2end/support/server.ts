// The real binary, on a port and a data folder of its own.

import { spawn } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Server {
  url: string;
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

export async function startServer(demo: boolean, environment: NodeJS.ProcessEnv, extra: string[]): Promise<Server> {
  const binary = process.env.FOLDBACK_BINARY;
  if (!binary) throw new Error('Set FOLDBACK_BINARY to the foldback binary, or run scripts/test');
  const folder = await mkdtemp(join(tmpdir(), 'foldback-end2end-'));
  const args = ['serve', '--listen', '127.0.0.1:0', '--data-dir', folder, ...(demo ? ['--demo'] : []), ...extra];
  const child = spawn(binary, args, { env: { ...cleanEnvironment(), ...environment }, stdio: ['ignore', 'pipe', 'pipe'] });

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
      stream.setEncoding('utf8').on('data', (text: string) => {
        output += text;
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
  return { url: printed(READY), printed, output: () => output, stop };
}
