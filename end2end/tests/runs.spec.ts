import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import type { Page } from '@playwright/test';

import { openAgent } from '../support/agents';
import { call, type Created, failNext, loseNextReply, recordCalls } from '../support/api';
import { decide, linkedApprovals, openApproval } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import { answer, button, choose, chosen, goToSection, heading, property, reload, section, toast, visit } from '../support/pages';
import { log, runNow, runs, runStatus } from '../support/runs';
import { comments } from '../support/tasks';

/** Creates a task for the agent with this key, and opens it. */
async function assign(page: Page, agent: string, fields: object): Promise<Created> {
  const { id: assigneeAgentId } = await call(page, 'GET', `/agents/${agent}`);
  const task = await call(page, 'POST', '~/issues', { ...fields, assigneeAgentId });
  await visit(page, `/issues/${task.identifier}`);
  return task;
}

test('the sample agent works on a task while its page is open, and closes it once approved', async ({ signIn }) => {
  const [maya, olivia] = [await signIn('maya'), await signIn('olivia')];
  const task = await call(maya, 'POST', '~/issues', { title: 'Order new laptops', status: 'todo' });
  await visit(maya, `/issues/${task.identifier}`);
  await choose(maya, 'Assignee', 'Demo script');

  const report = comments(maya).filter({ hasText: `I have read ${task.identifier}` });
  await expect(report.getByRole('heading')).toHaveText(['Summary', 'Actions', 'Next']);
  await expect(report).toContainText('I am a script, not a model.');
  await expect(maya.getByRole('link', { name: `Check the result of ${task.identifier}` }).first()).toBeVisible();
  await expect(linkedApprovals(maya)).toContainText([`Close ${task.identifier}`]);
  await expect(runs(maya)).toHaveText([/Demo script.*Succeeded.*Task assigned/s]);
  await expect(chosen(maya, 'Status').first()).toHaveText('In review');

  await openApproval(olivia, `Close ${task.identifier}`);
  await decide(olivia, 'Approve');
  await expect(chosen(maya, 'Status').filter({ hasText: 'Done' })).toBeVisible();
  await expect(comments(maya).filter({ hasText: 'My request came back as approved.' })).toBeVisible();
  await expect(runs(maya)).toHaveText([/Succeeded/, /Succeeded/]);

  await runs(maya).filter({ hasText: 'Task assigned' }).getByRole('link').click();
  await expect(log(maya)).toContainText(`Done with ${task.identifier}.`);
  await expect(property(maya, 'Acts for')).toContainText('Maya Member');
  await expect(section(maya, 'Tasks').getByRole('link').first()).toContainText('Order new laptops');
});

test('a run on a private task is a locked row for others, and its page is not found', async ({ signIn }) => {
  const [maya, adam] = [await signIn('maya'), await signIn('adam')];
  const task = await assign(maya, 'demo-script', { title: 'Plan my sabbatical', visibility: 'private' });
  await runs(maya).filter({ hasText: 'Succeeded' }).getByRole('link').click();
  await expect(log(maya)).toContainText(`Done with ${task.identifier}.`);

  await goToSection(adam, 'Runs');
  await choose(adam, 'Agent', 'Demo script');
  await expect(runs(adam)).toHaveText([/Succeeded.*Private run/s]);
  await expect(runs(adam).getByRole('link')).toHaveCount(0);
  expect(await adam.content()).not.toMatch(new RegExp(`sabbatical|${task.identifier}`));

  await choose(adam, 'Status', 'Failed');
  await expect(adam.getByText('No runs match these filters.')).toBeVisible();
  await choose(adam, 'Agent', 'Any agent');
  await expect(runs(adam)).toHaveText([/Failed/, /Failed/]);

  expect(await visit(adam, maya.url())).toBe(404);
  await expect(heading(adam)).toHaveText('Run not found');
});

test('a run says why it failed, and neither a double click nor a retry starts two', async ({ signIn }) => {
  const why = 'The command forge is not one that the operator named with --agent-command';
  const maya = await signIn('maya');
  const forge = await call(maya, 'GET', '/agents/forge');
  const listed = (): Promise<{ status: string }[]> => call(maya, 'GET', `~/heartbeat-runs?agentId=${forge.id}`);
  await openAgent(maya, 'Forge');
  await expect(maya.getByRole('note')).toContainText([why]);

  await runNow(maya, 'Forge');
  await expect(runStatus(maya)).toHaveText('Failed');
  await expect(maya.getByRole('note')).toContainText(why);

  await test.step('a double click', async () => {
    const first = maya.url();
    await button(maya, 'Run again').dblclick();
    await expect(maya).not.toHaveURL(first);
    await expect(runStatus(maya)).toHaveText('Failed');
    expect(await listed()).toHaveLength(2);
  });

  await test.step('a retry after a lost reply, once the run has ended', async () => {
    const second = maya.url();
    await loseNextReply(maya, 'wake_agent');
    await button(maya, 'Run again').click();
    await expect(toast(maya)).toContainText('Cannot reach the server');
    await expect.poll(async () => (await listed()).map((run) => run.status)).toEqual(['failed', 'failed', 'failed']);
    await button(maya, 'Run again').click();
    await expect(maya).not.toHaveURL(second);
    expect(await listed()).toHaveLength(3);
  });

  await property(maya, 'Agent').getByRole('link').click();
  await expect(runs(maya).first()).toHaveText(new RegExp(`Failed.*${why}`, 's'));
});

test.describe('with a command that runs until it is stopped', () => {
  const markup = '<script>document.title=1</script><img src=x onerror=document.title=1>';
  // Prints each file that appears in its workspace, so that the test decides when the log grows.
  const loop = 'while :; do for f in *.txt; do [ -s $f ] && cat $f && rm $f; done; sleep 0.1; done';
  test.use({ flags: { '--agent-command': `forge=sh -c 'echo Listening; ${loop}'` } });

  test('the log grows by what is new and stays text, and Stop ends it', async ({ signIn }) => {
    const maya = await signIn('maya');
    await assign(maya, 'forge', { title: 'Watch the build' });
    await runs(maya).getByRole('link').click();
    await expect(runStatus(maya)).toHaveText('Running');
    await expect(log(maya)).toContainText('Listening');
    const folder = await section(maya, 'Workspace').getByRole('paragraph').innerText();
    await expect(section(maya, 'Files')).toContainText('This folder is empty.');

    await test.step('a new line costs one request, which holds no earlier line', async () => {
      const calls = await recordCalls(maya);
      const reply = maya.waitForResponse('**/rpc/get_run_output*');
      await writeFile(join(folder, '0.txt'), 'Compiling the site\n');
      await expect(log(maya)).toContainText('Compiling the site');
      expect(await (await reply).text()).not.toContain('Listening');
      expect(calls).toEqual(['get_run_output']);
    });

    await test.step('a failed request is made again', async () => {
      await failNext(maya, 'get_run_output');
      await writeFile(join(folder, '1.txt'), `${markup}\n`);
      await expect(log(maya)).toContainText(`Listening Compiling the site ${markup}`);
      await expect(log(maya).locator('script, img')).toHaveCount(0);
    });

    await button(maya, 'Stop').click();
    await answer(maya, 'Stop run');
    await expect(runStatus(maya)).toHaveText('Cancelled');
    await expect(log(maya)).toContainText('Run cancelled');
    await expect(button(maya, 'Run again')).toBeVisible();

    await reload(maya);
    await expect(log(maya)).toContainText(`Listening Compiling the site ${markup}`);
    await expect(log(maya).locator('script, img')).toHaveCount(0);
    await expect(maya).toHaveTitle(/Run of Forge/);

    await button(maya, 'Archive workspace').click();
    await answer(maya, 'Archive');
    await expect(section(maya, 'Workspace')).toContainText('Its files are gone.');
  });
});
