import { readFile } from 'node:fs/promises';

import type { Page } from '@playwright/test';

import { call, type Created, failNext, holdBack } from '../support/api';
import { expect, test } from '../support/fixtures';
import { answer, button, field, property, reload, section, toast, visit } from '../support/pages';
import { runStatus, steps } from '../support/runs';
import { STAND_IN } from '../support/server';

test.use({ flags: STAND_IN });

/** Hires the stand-in engine, gives it a task that scripts it, and returns the address of its run. */
async function startRun(page: Page, script: string[], settings: object = {}): Promise<string> {
  const adapterConfig = { command: 'stand-in', model: 'tiny', ...settings };
  const hire = await call<{ agent: Created; approval: Created }>(page, 'POST', '~/agent-hires', { name: 'Stan', adapterType: 'acp', adapterConfig });
  await call(page, 'POST', `/approvals/${hire.approval.id}/approve`, {});
  const description = script.map((line) => `do: ${line}`).join('\n');
  const task = await call(page, 'POST', '~/issues', { title: 'Write the notes', description, assigneeAgentId: hire.agent.id });
  const [run] = await call<[Created]>(page, 'GET', `/issues/${task.id}/runs`);
  return `/runs/${run.id}`;
}

test('a run is followed live, asks permission, shows its answer and files, and takes a reply', async ({ signIn }) => {
  const [olivia, victor] = [await signIn('olivia'), await signIn('victor')];
  const command = String.raw`mkdir out; printf 'a draft\n' > out/notes.md; printf '\033[31m%s\033[0m' '<b>red</b>'`;
  const script = ['plan Draft; Polish', 'say I will **draft** it.', `shell ${command}`, 'write out/notes.md the notes', 'tool update_issue {"id": "$TASK", "status": "done"}', 'say All *done*. ![x](https://example.com/x.png)'];
  const address = await startRun(olivia, script, { permissionMode: 'ask' });
  await visit(olivia, address);
  await visit(victor, address);
  await expect(section(victor, 'Plan').getByRole('listitem')).toHaveText([/Draft/, /Polish/]);
  await expect(steps(victor).locator('strong')).toHaveText('draft');

  await test.step('an open call stays open as its result arrives, also after a failed request', async () => {
    const shell = steps(victor).filter({ has: victor.locator('summary', { hasText: 'mkdir out' }) });
    await shell.locator('summary').click();
    await failNext(victor, 'get_timeline');
    await button(section(olivia, 'Waiting for an answer'), 'Confirm').click();
    await expect(shell.getByRole('figure', { name: 'Result' }).locator('div')).toHaveText('<b>red</b>');
    await expect(section(victor, 'Answer').locator('em')).toHaveText('done');
    await expect(steps(victor).filter({ hasText: 'All done' })).toHaveCount(0);
    await expect(victor.getByRole('main').locator('img')).toHaveCount(0);
    await expect(field(victor, 'Reply')).toHaveCount(0);
  });

  await test.step('the diff, the cost and the file', async () => {
    await expect(runStatus(olivia)).toHaveText('Succeeded');
    await expect(property(olivia, 'Model')).toHaveText('tiny');
    await expect(property(olivia, 'Cost')).toHaveText('Not metered');
    await steps(olivia).getByText('Write out/notes.md', { exact: true }).click();
    await expect(steps(olivia).locator('del, ins')).toHaveText(['a draft', 'the notes']);
    await button(section(olivia, 'Files'), 'out').click();
    const saving = olivia.waitForEvent('download');
    await section(olivia, 'Files').getByRole('link', { name: 'notes.md' }).click();
    const file = await saving;
    expect([file.suggestedFilename(), await readFile(await file.path(), 'utf8')]).toEqual(['notes.md', 'the notes']);
  });

  await test.step('a reply survives a failure, and wakes the agent of a closed task', async () => {
    const reply = 'Once more, please.\n\ndo: say On it\ndo: hang';
    await field(olivia, 'Reply').fill(reply);
    await failNext(olivia, 'add_comment');
    await button(olivia, 'Send reply').click();
    await expect(olivia.getByRole('alert').filter({ hasText: 'Cannot reach the server' })).toBeVisible();
    await expect(field(olivia, 'Reply')).toHaveValue(reply);
    await button(olivia, 'Send reply').click();
    await olivia.getByRole('link', { name: 'Open the run that answers it' }).click();
    await expect(steps(olivia)).toContainText(['On it']);
    await button(olivia, 'Stop').click();
    await answer(olivia, 'Stop run');
    await expect(runStatus(olivia)).toHaveText('Cancelled');
  });
});

test('a long run opens at its end, and is read back to its start over a slow link', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const script = Array.from({ length: 120 }, (_, number) => [`say Step ${String(number)}`, `write f.txt ${String(number)}`]).flat();
  await visit(olivia, await startRun(olivia, script));
  await expect(runStatus(olivia)).toHaveText('Succeeded');
  await expect(steps(olivia).filter({ hasText: 'Step 119' })).toBeVisible();

  await reload(olivia);
  await expect(steps(olivia).last()).toContainText('Write f.txt');
  await expect(steps(olivia).getByText('Step 0', { exact: true })).toHaveCount(0);
  // The page also asks for new steps when its socket opens, so failing only the next request could miss.
  await olivia.route('**/rpc/get_timeline*', (route) => route.abort('internetdisconnected'));
  await button(olivia, 'Show earlier steps').click();
  await expect(toast(olivia)).toContainText('Cannot reach the server');
  await olivia.unroute('**/rpc/get_timeline*');

  const release = await holdBack(olivia, 'get_timeline');
  await button(olivia, 'Show earlier steps').dblclick();
  release();
  await expect(steps(olivia)).toHaveCount(script.length);
  await expect(steps(olivia).first()).toHaveText('Step 0');
  await expect(button(olivia, 'Show earlier steps')).toHaveCount(0);
});
