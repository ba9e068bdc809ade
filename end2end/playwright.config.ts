import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { defineConfig } from '@playwright/test';

function installedBrowser(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return ['chromium-headless-shell', 'chromium', 'google-chrome'].flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export default defineConfig({
  projects: [
    { name: 'browser', testDir: 'tests' },
    { name: 'scripts', testDir: 'scripts' },
    { name: 'paperclip', testDir: 'paperclip', timeout: 600_000 },
    { name: 'pictures', testDir: 'pictures' },
  ],
  outputDir: 'test-results',
  workers: 2,
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  // Generous, because a debug build's WASM is large.
  timeout: 180_000,
  expect: { timeout: 20_000 },
  use: {
    actionTimeout: 30_000,
    navigationTimeout: 60_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: installedBrowser(),
      args: ['--disable-background-networking', '--disable-component-update'],
    },
  },
});
