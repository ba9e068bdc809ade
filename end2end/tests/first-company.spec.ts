import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';

import type { Page } from '@playwright/test';

import { configuration, testPanel } from '../support/agents';
import { call } from '../support/api';
import { expect } from '../support/fixtures';
import { button, choose, chosen, dialog, field, goToSection, heading, property, reload, section, submit } from '../support/pages';
import { MODEL, MODEL_REPLY, PROVIDER_KEY, test } from '../support/provider';
import type { Server } from '../support/server';
import { taskRows } from '../support/tasks';

test.use({ demo: false });

const SET_UP_LINK = /(http\S+\/setup\/\S+)/;
const ADA = { 'Your name': 'Ada', Email: 'ada@example.com', Password: 'first-password', 'Company name': 'Initech' };

async function setUp(server: Server, open: (path: string) => Promise<Page>): Promise<Page> {
  const ada = await open(server.printed(SET_UP_LINK));
  await submit(ada, 'Create account', ADA);
  await expect(section(ada, 'First steps')).toBeVisible();
  return ada;
}

test('a new company is led to a tested agent, and to a task for it', async ({ server, open, provider }) => {
  const ada = await setUp(server, open);
  const steps = section(ada, 'First steps');
  await steps.getByRole('link', { name: 'Add a model connection' }).click();
  await expect(heading(ada)).toHaveText('Models');
  await ada.goBack();
  await steps.getByRole('link', { name: 'Hire your first agent' }).click();

  await test.step('the form gives the command for a missing engine, and notices when it has been run', async () => {
    await expect(field(ada, 'Install command')).toHaveValue('foldback engine install claude');
    await submit(ada, 'Hire and test', { Name: 'Milton', Instructions: 'Guard the stapler.' });
    await expect(ada.getByRole('alert')).toHaveText('Model connection: is needed for the engine to reach a model');
    await mkdir(join(server.folder, 'engines/claude'), { recursive: true });
    await expect(chosen(ada, 'Engine')).toContainText('Installed');
    await expect(field(ada, 'Install command')).toHaveCount(0);
  });

  await test.step('a connection is added in place', async () => {
    await button(ada, 'Add a connection').click();
    const form = dialog(ada, 'Add a model connection');
    await expect(button(form, 'Gemini')).toHaveCount(0);
    await button(form, 'Other or local server').click();
    await submit(form, 'Add connection', { Address: provider.origin, 'API key': PROVIDER_KEY, Name: 'Basement' });
    await expect(chosen(ada, 'Model connection')).toContainText('Basement');
    await field(ada, 'Model').fill(MODEL);
    await expect(ada.getByRole('note')).toContainText(`Basement has no price for ${MODEL}.`);
  });

  await test.step('hiring tests it', async () => {
    await choose(ada, 'Engine', 'stand-in');
    await expect(ada.getByRole('checkbox', { name: 'Contained' })).toBeChecked();
    await button(ada, 'Hire and test').click();
    await expect(testPanel(ada).getByRole('blockquote')).toHaveText(MODEL_REPLY);
    await expect(testPanel(ada)).toContainText(`${MODEL} · 1.1k tokens · Not metered`);
    expect(provider.requests[0].messages[0].content).toContain('Guard the stapler.');
    await expect(property(configuration(ada), 'Model connection')).toHaveText(`Basement (${new URL(provider.origin).host})`);
    await reload(ada);
    await expect(testPanel(ada)).toHaveCount(0);
    expect(provider.requests).toHaveLength(1);
  });

  await goToSection(ada, 'Tasks');
  await expect(steps.getByText(/: done$/)).toHaveText(['Add a model connection: done', 'Hire your first agent: done']);
  await steps.getByRole('button', { name: 'Give your agent a task' }).click();
  await expect(chosen(dialog(ada, 'New task'), 'Assignee')).toContainText('Milton');
  await submit(dialog(ada, 'New task'), 'Create task', { Title: 'Order a stapler' });
  await expect(heading(ada)).toHaveText('Order a stapler');
  await goToSection(ada, 'Tasks');
  await expect(taskRows(ada)).toHaveCount(1);
  await expect(steps).toHaveCount(0);
});

test('a task may come before an agent that needs no model, and a plugin is no colleague', async ({ server, open }) => {
  const ada = await setUp(server, open);
  const steps = section(ada, 'First steps');
  await steps.getByRole('button', { name: 'Write your first task' }).click();
  await submit(dialog(ada, 'New task'), 'Create task', { Title: 'Order a stapler' });
  await expect(dialog(ada, 'New task')).toBeHidden();
  await goToSection(ada, 'Tasks');
  await expect(taskRows(ada)).toHaveText([/Order a stapler/]);
  await expect(steps.getByRole('button', { name: 'Write your first task: done' })).toBeVisible();

  await call(ada, 'POST', '~/plugins', { name: 'Reporter', capabilities: [] });
  await reload(ada);
  await expect(steps.getByText('Invite a colleague', { exact: true })).toBeVisible();

  await steps.getByRole('link', { name: 'Hire your first agent' }).click();
  await ada.getByRole('radio', { name: 'Works elsewhere' }).check();
  await submit(ada, 'Hire', { Name: 'Milton' });
  await expect(heading(ada)).toContainText('Milton');
  await goToSection(ada, 'Tasks');
  await expect(steps).toHaveCount(0);
});
