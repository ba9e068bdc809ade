import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

import type { Page } from '@playwright/test';

import { call, failNext, holdBack, loseNextReply } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, choose, chosen, dialog, field, follow, fromMenu, goToSection, heading, property, reload, row, section, toast, visit } from '../support/pages';
import { addWebhook, createRoutine, firings, nextTimes, runNow, triggers } from '../support/routines';

test.use({ timezoneId: 'Europe/Berlin' });

/** Runs the example that the page shows, as its reader would. Returns the server's reply. */
async function runExample(page: Page, secret: string): Promise<string> {
  const script = await page.locator('[aria-label=Example] code').textContent();
  const env = { PATH: process.env.PATH, SECRET: secret };
  const { stdout } = await promisify(execFile)('sh', ['-c', String(script)], { env });
  return stdout;
}

test('a routine is scheduled without cron, and a bad schedule makes nothing', async ({ signIn }) => {
  const maya = await signIn('maya');
  await goToSection(maya, 'Routines');
  await maya.getByRole('link', { name: 'New routine' }).click();
  await field(maya, 'Title').fill('Tidy the backlog');
  await choose(maya, 'Agent', 'Scout');
  const preview = section(maya, 'Next times');
  await expect(chosen(maya, 'Time zone')).toHaveText('Europe/Berlin');
  await expect(preview).toContainText('Every Monday at 9:00');
  await expect(nextTimes(maya)).toHaveText(Array(5).fill(/Mon.*09:00/));

  await test.step('each mistake is named', async () => {
    await button(maya, 'Monday').click();
    await expect(preview).toHaveText('Days: choose at least one');
    await button(maya, 'Thursday').click();
    await choose(maya, 'Repeat', 'Custom');
    await expect(field(maya, 'Cron expression')).toHaveValue('0 9 * * 4');
    await field(maya, 'Cron expression').fill('61 9 * * *');
    await expect(preview).toContainText('Cron expression:');
    await button(maya, 'Create routine').click();
    await expect(maya.getByRole('alert')).toContainText(/cron expression:/i);
    expect(await call<unknown[]>(maya, 'GET', '~/routines')).toHaveLength(1);
  });

  await test.step('on a slow link, the old times are marked as old', async () => {
    await choose(maya, 'Repeat', 'Every week');
    await expect(preview).toContainText('Every Thursday at 9:00');
    const release = await holdBack(maya, 'preview_schedule');
    await field(maya, 'Time').fill('17:30');
    await choose(maya, 'Time zone', 'America/New York');
    await expect(preview).toHaveAttribute('aria-busy', 'true');
    release();
    await expect(nextTimes(maya)).toHaveText(Array(5).fill(/Thu.*17:30/));
  });

  await test.step('a second try after a lost reply makes no second routine', async () => {
    await loseNextReply(maya, 'create_routine');
    await button(maya, 'Create routine').click();
    await expect(maya.getByRole('alert')).toContainText('Cannot reach the server');
    await button(maya, 'Create routine').click();
    await expect(heading(maya)).toHaveText('Tidy the backlog');
    await expect(triggers(maya)).toHaveText([/Every Thursday at 17:30.*America\/New York/]);
    await expect(section(maya, 'Acts for')).toContainText('Maya Member');
    expect(await call<unknown[]>(maya, 'GET', '~/routines')).toHaveLength(2);
  });

  await test.step('a stored expression opens in its preset', async () => {
    await fromMenu(maya, 'Schedule actions', 'Edit');
    const form = dialog(maya, 'Edit schedule');
    await expect(chosen(form, 'Repeat')).toHaveText('Every week');
    await expect(form.getByRole('button', { pressed: true })).toHaveText(['Th']);
    await expect(field(form, 'Time')).toHaveValue('17:30');
    await choose(form, 'Repeat', 'Every month');
    await choose(form, 'Day', 'Last day');
    await button(form, 'Save').click();
    await expect(triggers(maya)).toHaveText([/Every month on the last day at 17:30/]);
    await expect(nextTimes(maya)).toHaveText(Array(5).fill(/(28|29|30|31) \w+ \d{4}.*17:30/));
  });

  await test.step('it is paused, archived and deleted, and is on its agent’s page meanwhile', async () => {
    await failNext(maya, 'update_routine');
    await button(maya, 'Pause').click();
    await expect(toast(maya)).toContainText('Cannot reach the server');
    await button(maya, 'Pause').click();
    await expect(section(maya, 'Next times')).toContainText('None while it is paused');
    await property(maya, 'Agent').getByRole('link').click();
    await expect(section(maya, 'Routines').locator('a.row')).toHaveText([/Tidy the backlog.*Paused/]);
    await follow(maya, 'Tidy the backlog');
    await fromMenu(maya, 'Routine actions', 'Archive');
    await expect(button(maya, 'Run now')).toBeHidden();
    await goToSection(maya, 'Routines');
    await expect(row(maya, 'Tidy the backlog')).toBeHidden();
    await maya.getByRole('link', { name: 'Archived', exact: true }).click();
    await follow(maya, 'Tidy the backlog');
    await fromMenu(maya, 'Routine actions', 'Delete routine');
    await answer(maya, 'Delete');
    await expect(heading(maya)).toHaveText('Routines');
    expect(await call<unknown[]>(maya, 'GET', '~/routines')).toHaveLength(1);
  });
});

test('a routine fires by hand, and by the example of each signing mode', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const project = await call(olivia, 'POST', '~/projects', { name: 'Support' });
  const id = await createRoutine(olivia, { title: 'Answer <b>tickets</b>', description: 'Be **kind**.', agent: 'Scout', project: 'Support' });
  const task = await runNow(olivia);
  await expect(firings(olivia)).toHaveText([new RegExp(`Made a task.*${task}.*By Olivia Owner`)]);
  expect(await runNow(olivia)).toBe(task);
  await expect(firings(olivia).first()).toContainText('Joined an earlier task');
  await call(olivia, 'PATCH', `/issues/${task}`, { status: 'done' });
  await expect(firings(olivia).last()).toContainText('Done');

  const { secret } = await addWebhook(olivia);
  expect(await runExample(olivia, secret)).toContain('"issue_created"');
  await expect(firings(olivia)).toHaveCount(3);
  for (const mode of ['Signature with a timestamp', 'GitHub signature']) {
    await fromMenu(olivia, 'Webhook actions', 'Edit');
    await choose(dialog(olivia, 'Edit webhook'), 'Proof of the sender', mode);
    await button(dialog(olivia, 'Edit webhook'), 'Save').click();
    await expect(triggers(olivia).last()).toContainText(mode);
    expect(await runExample(olivia, secret)).toContain('"coalesced"');
  }
  await expect(firings(olivia)).toHaveCount(5);

  await reload(olivia);
  await expect(field(olivia, 'Webhook secret')).toBeHidden();
  await fromMenu(olivia, 'Webhook actions', 'Replace the secret');
  await answer(olivia, 'Replace');
  const newSecret = await field(olivia, 'Webhook secret').inputValue();
  expect(await runExample(olivia, secret)).toContain('"unauthenticated"');

  await test.step('a firing that fails says why', async () => {
    for (const { id: taskId } of await call<{ id: string }[]>(olivia, 'GET', `~/issues?projectId=${project.id}`)) {
      await call(olivia, 'DELETE', `/issues/${taskId}`);
    }
    await call(olivia, 'DELETE', `/projects/${project.id}`);
    await fromMenu(olivia, 'Webhook actions', 'Edit');
    await choose(dialog(olivia, 'Edit webhook'), 'Proof of the sender', 'Bearer token');
    await button(dialog(olivia, 'Edit webhook'), 'Save').click();
    await expect(triggers(olivia).last()).toContainText('Bearer token');
    await runExample(olivia, newSecret);
    await expect(firings(olivia).first()).toContainText(/Failed.*project has been deleted/);
    await expect(olivia.getByRole('note')).toContainText('project has been deleted');
  });

  await test.step('older firings are a page away', async () => {
    await call(olivia, 'PATCH', `/routines/${id}`, { projectId: null });
    for (let count = 0; count < 45; count += 1) await call(olivia, 'POST', `/routines/${id}/run`, {});
    await olivia.getByRole('link', { name: 'Older' }).click();
    await expect(firings(olivia)).toHaveText([/Made a task.*By Olivia Owner/]);
  });
});

test('a second person changes a routine, takes it over, and loses it', async ({ signIn }) => {
  const adam = await signIn('adam');
  const maya = await signIn('maya');
  const victor = await signIn('victor');
  await goToSection(victor, 'Routines');
  await expect(victor.getByRole('link', { name: 'New routine' })).toBeHidden();
  await expect(victor.getByRole('main')).not.toContainText('Globex');
  const id = await createRoutine(adam, { title: 'Check the backups', description: 'Restore one.' });
  await follow(victor, 'Check the backups');
  await expect(nextTimes(victor)).toHaveCount(5);
  await expect(victor.getByRole('main').getByRole('button')).toHaveCount(0);

  await visit(maya, `/routines/${id}`);
  await button(maya, 'Edit').click();
  const mayasForm = dialog(maya, 'Edit routine');
  await expect(chosen(mayasForm, 'Visibility')).toBeDisabled();
  await field(mayasForm, 'Title').fill('Check the nightly backups');

  await test.step('nobody answers for text that they have not seen', async () => {
    await call(adam, 'PATCH', `/routines/${id}`, { description: 'Restore two.' });
    await button(mayasForm, 'Save').click();
    await expect(mayasForm.getByRole('alert')).toContainText('Someone has changed this routine meanwhile');
    await expect(field(mayasForm, 'Description')).toHaveValue('Restore two.');
    await button(mayasForm, 'Save').click();
    await expect(heading(adam)).toHaveText('Check the nightly backups');
    await expect(section(adam, 'Description')).toContainText('Restore two.');
    await expect(section(adam, 'Acts for')).toContainText('Maya Member');
  });

  await button(adam, 'Act for me').click();
  await answer(adam, 'Act for me');
  await expect(section(maya, 'Acts for')).toContainText('Adam Admin');

  await test.step('a private project makes it private, and it leaves the others’ screens', async () => {
    await goToSection(victor, 'Routines');
    await expect(row(victor, 'nightly backups')).toBeVisible();
    await button(adam, 'Edit').click();
    const form = dialog(adam, 'Edit routine');
    await choose(form, 'Project', 'People');
    await expect(chosen(form, 'Visibility')).toHaveText('Private');
    await button(form, 'Save').click();
    await expect(section(adam, 'Who can read it')).toContainText('private work');
    await expect(heading(maya)).toHaveText('Routine not found');
    await expect(maya.locator('body')).not.toContainText(/backups|Restore/);
    await expect(row(victor, 'nightly backups')).toBeHidden();
  });
});
