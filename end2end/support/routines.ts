// The pages of routines.

import { expect, type Locator, type Page } from '@playwright/test';

import { button, choose, dialog, field, heading, section, toast, visit } from './pages';

interface NewRoutine {
  title: string;
  description?: string;
  agent?: string;
  project?: string;
}

/** Fills in the form, keeps its schedule of every Monday at 9:00, and ends on the routine's page. Returns its id. */
export async function createRoutine(page: Page, routine: NewRoutine): Promise<string> {
  await visit(page, '/ACM/routines/new');
  await field(page, 'Title').fill(routine.title);
  if (routine.description) await field(page, 'Description').fill(routine.description);
  if (routine.agent) await choose(page, 'Agent', routine.agent);
  if (routine.project) await choose(page, 'Project', routine.project);
  await button(page, 'Create routine').click();
  await expect(heading(page)).toHaveText(routine.title);
  return new URL(page.url()).pathname.replace('/routines/', '');
}

/** Newest first. */
export function firings(page: Page): Locator {
  return section(page, 'Firings').getByRole('listitem');
}

export function triggers(page: Page): Locator {
  return section(page, 'Triggers').getByRole('listitem');
}

export function nextTimes(scope: Page | Locator): Locator {
  return scope.getByRole('region', { name: 'Next times' }).getByRole('listitem');
}

/** Fires the routine by hand, and returns the identifier of the task that it made or joined. */
export async function runNow(page: Page): Promise<string> {
  const before = await firings(page).count();
  await button(page, 'Run now').click();
  await expect(firings(page)).toHaveCount(before + 1);
  await expect(toast(page)).toContainText(/[A-Z]+-\d+/);
  const href = await firings(page).first().getByRole('link').getAttribute('href');
  return String(href).replace('/issues/', '');
}

/** `mode` is as the form words it. */
export async function addWebhook(page: Page, mode = 'Bearer token'): Promise<{ url: string; secret: string }> {
  const before = await triggers(page).count();
  await button(page, 'Add a webhook').click();
  const form = dialog(page, 'Add a webhook');
  await choose(form, 'Proof of the sender', mode);
  await button(form, 'Save').click();
  await expect(form).toBeHidden();
  await expect(triggers(page)).toHaveCount(before + 1);
  const added = triggers(page).last();
  const url = await added.getByRole('group', { name: 'Webhook URL' }).innerText();
  return { url: url.trim(), secret: await field(added, 'Webhook secret').inputValue() };
}
