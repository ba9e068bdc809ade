// Calls the functions in scripts/lib.

import { spawn } from 'node:child_process';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { test as base } from '@playwright/test';

import { type Outcome, outcome, removeFolder } from './server';

export const test = base.extend<{ folder: string }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  folder: async ({}, use) => {
    const folder = await mkdtemp(join(tmpdir(), 'scripts-'));
    await use(folder);
    await removeFolder(folder);
  },
});

/** Runs `commands` in `folder`, after reading `scripts/lib/<library>`. */
export function shell(library: string, folder: string, commands: string, variables: NodeJS.ProcessEnv = {}): Promise<Outcome> {
  const path = join(test.info().config.rootDir, '../scripts/lib', library);
  const script = `set -euo pipefail; source "$0"; ${commands}`;
  return outcome(spawn('bash', ['-c', script, path], { cwd: folder, env: { ...process.env, ...variables } }));
}
