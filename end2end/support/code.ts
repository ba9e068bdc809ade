// A project's repository, and a branch with its diff.

import { join } from 'node:path';

import { expect, type Locator, type Page } from '@playwright/test';

import { button, dialog, field, section, submit } from './pages';

/** The flag that makes `coder.mjs` the command of the sample agent Forge. */
export const CODER = { '--agent-command': `forge=${process.execPath} ${join(import.meta.dirname, 'coder.mjs')}` };

export function repositoryDialog(page: Page): Locator {
  return dialog(page, 'Repository');
}

/** From a project's page. `fields` are named by their labels. */
export async function connectRepository(page: Page, fields: Record<string, string>): Promise<void> {
  await button(page, 'Connect repository').click();
  await submit(repositoryDialog(page), 'Connect', fields);
  await expect(repositoryDialog(page)).toBeHidden();
}

/** On a task's page. */
export function branch(page: Page): Locator {
  return section(page, 'Branch');
}

export function changedFile(page: Page, path: string): Locator {
  return page.locator('.code-file').filter({ has: page.locator('[data-path]').getByText(path, { exact: true }) });
}

/** The text of a file's lines of one kind. */
export function diffLines(file: Locator, kind: 'added' | 'removed' | 'context'): Locator {
  return file.locator(`.code-line[data-kind="${kind}"] > code`);
}

export function pushState(page: Page): Locator {
  return page.locator('[data-push]');
}

export function requestField(page: Page): Locator {
  return field(page, 'Changes to ask for');
}

export async function askForChanges(page: Page, text: string): Promise<void> {
  await button(page, 'Ask for changes').click();
  await submit(page, 'Send request', { 'Changes to ask for': text });
  await expect(requestField(page)).toBeHidden();
}
