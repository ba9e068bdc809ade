import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { defineConfig } from '@playwright/test';

function installed(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

const MAIN_FLOWS = /\/(a-days-work|agent-rollback|approval-links|keyboard|share-a-branch)\.spec\.ts$/;

export default defineConfig({
  projects: [
    { name: 'browser', testDir: 'tests' },
    {
      name: 'firefox',
      testDir: 'tests',
      testMatch: MAIN_FLOWS,
      // The system's own Firefox. Playwright 1.65 and later send it a command that it does not know, so 1.64 is pinned.
      use: {
        browserName: 'firefox',
        channel: 'moz-firefox',
        launchOptions: { executablePath: installed('firefox-esr', 'firefox') },
        // For a screenshot there, Playwright adds a style that the pages' policy refuses.
        screenshot: 'off',
      },
    },
    { name: 'scripts', testDir: 'scripts' },
    { name: 'paperclip', testDir: 'paperclip', timeout: 600_000 },
    { name: 'engines', testDir: 'engines', timeout: 600_000 },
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
      executablePath: installed('chromium-headless-shell', 'chromium', 'google-chrome'),
      args: ['--disable-background-networking', '--disable-component-update'],
    },
  },
});
