import type { Locator, Page } from '@playwright/test';

import { call, failNext, holdBack, loseNextReply } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, dialog, field, fromMenu, goToSection, section, submit, toast } from '../support/pages';

function priceOf(card: Locator, model: string): Locator {
  return card.getByRole('row').filter({ hasText: model }).getByRole('cell');
}

async function type(row: Locator, cells: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(cells)) await field(row, label).fill(value);
}

function adding(page: Page): Locator {
  return dialog(page, 'Add a model connection');
}

test('an admin connects a provider and a local server, and a member watches the prices change', async ({ signIn }) => {
  const adam = await signIn('adam');
  const maya = await signIn('maya');
  await goToSection(adam, 'Models');
  await goToSection(maya, 'Models');
  await expect(adam.getByRole('navigation', { name: 'Settings' }).locator('[aria-current]')).toHaveText('Models');
  await expect(section(maya, 'Connections')).toContainText('An admin can add one');

  await button(adam, 'Add connection').click();
  await submit(adding(adam), 'Add connection', { 'API key': 'Bearer made-up' });
  await expect(adding(adam).locator('label:has([type=password]) + [role=alert]')).toContainText('Must be the key alone');
  await loseNextReply(adam, 'create_model_connection');
  await submit(adding(adam), 'Add connection', { 'API key': ' made-up ' });
  await expect(adding(adam).getByRole('alert')).toContainText('Cannot reach the server');
  await button(adding(adam), 'Add connection').click();
  await expect(adding(adam)).toBeHidden();
  expect(await call(adam, 'GET', '~/model-connections')).toHaveLength(1);
  await expect(section(maya, 'Anthropic')).toContainText('a starting point');

  await button(adam, 'Add connection').click();
  await field(adding(adam), 'API key').fill('for-anthropic-only');
  await button(adding(adam), 'Other or local server').click();
  await expect(field(adding(adam), 'API key')).toHaveValue('');
  await submit(adding(adam), 'Add connection', { Name: '<b>Ollama</b>', Address: 'localhost:11434' });
  await expect(adding(adam).locator('label:has([name=Address]) + [role=alert]')).toContainText('Must start with');
  await submit(adding(adam), 'Add connection', { Address: 'http://localhost:11434/' });
  const local = section(adam, '<b>Ollama</b>');
  await expect(local).toContainText('http://localhost:11434/v1 · No key');
  await expect(local).toContainText('the operator has not listed it with --allow-origin');

  await button(local, 'Edit').click();
  const editing = dialog(adam, 'Edit connection');
  const rows = editing.getByRole('group', { name: 'Price', exact: true });
  await button(editing, 'Add a model').click();
  await button(editing, 'Add a model').click();
  await type(rows.nth(1), { Model: 'qwen', Input: '$0.07', Output: '1,5' });
  await type(rows.nth(2), { Model: 'QWEN', Input: '0', Output: '0' });
  await button(editing, 'Save').click();
  await expect(rows.nth(1).getByRole('alert')).toContainText('Output: must be dollars');
  await field(editing, 'Name').fill('Local');
  await type(rows.nth(1), { Output: '1.5' });
  await button(editing, 'Save').click();
  await expect(rows.nth(2).getByRole('alert')).toContainText('QWEN is listed twice');
  await button(rows.nth(2), 'Remove this model').click();
  const release = await holdBack(adam, 'update_model_connection');
  await button(editing, 'Save').click();
  await expect(button(editing, 'Save')).toHaveAttribute('aria-busy', 'true');
  release();
  await expect(editing).toBeHidden();
  await expect(priceOf(section(maya, 'Local'), 'qwen')).toHaveText(['qwen', '$0.07', '$1.50', 'As input', 'As input']);
  await expect(section(maya, 'Connections').getByRole('button')).toHaveCount(0);
});

test('replacing a key moves the agents, asks their sponsors, and leaves the old connection to delete', async ({ signIn }) => {
  const adam = await signIn('adam');
  const olivia = await signIn('olivia');
  const old = await call(adam, 'POST', '~/model-connections', { name: 'Main', provider: 'anthropic', apiKey: 'made-up' });
  const adapterConfig = { engine: 'claude', connectionId: old.id, model: 'made-up' };
  const scout = await call(olivia, 'PATCH', '/agents/scout', { adapterType: 'acp', adapterConfig, replaceAdapterConfig: true });
  await call(olivia, 'POST', '/projects/people/access-members', { subjectType: 'agent', subjectId: scout.id });
  await goToSection(adam, 'Models');
  const current = section(adam, 'Connections');
  await fromMenu(current, 'Actions for Main', 'Delete');
  await expect(adam.getByText('An agent still uses this connection')).toBeVisible();

  await fromMenu(current, 'Actions for Main', 'Replace key or address');
  const replacing = dialog(adam, 'Replace key or address');
  await expect(replacing).toContainText('This changes the settings of 1 agent in your name');
  await failNext(adam, 'replace_model_connection');
  await submit(replacing, 'Replace connection', { 'API key': 'another' });
  await expect(replacing.getByRole('alert')).toContainText('Cannot reach the server');
  await button(replacing, 'Replace connection').click();
  await expect(toast(adam)).toContainText('Connection replaced');
  const replaced = section(adam, 'Replaced');
  await expect(replaced).toContainText('No agent uses it');
  await expect(current.getByRole('link', { name: 'Scout' })).toBeVisible();

  await goToSection(olivia, 'Inbox');
  await expect(olivia.getByRole('main')).toContainText(/Adam Admin.*Scout|Scout.*Adam Admin/s);
  await goToSection(olivia, 'Activity');
  await expect(olivia.getByRole('main')).toContainText('Adam Admin replaced the key or address of the model connection Main');

  await fromMenu(replaced, 'Actions for Main', 'Delete');
  await answer(adam, 'Delete');
  await expect(replaced).toBeHidden();
  await goToSection(adam, 'Audit log');
  await expect(adam.getByRole('main')).toContainText('Model connection deleted');
});
