import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { openAgent } from '../support/agents';
import { linkedApprovals, openApproval } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import {
  answer,
  button,
  choose,
  chosen,
  goToSection,
  heading,
  pick,
  property,
  reload,
  row,
  section,
  statusBadge,
  visit,
} from '../support/pages';
import { log, runNow, runs } from '../support/runs';
import { comments, createTask, taskRows } from '../support/tasks';

test('the sample agent works on a task while its page is open, and closes it once approved', async ({ signIn }) => {
  const [maya, olivia] = [await signIn('maya'), await signIn('olivia')];
  const task = await createTask(maya, 'Order new laptops');
  await pick(maya, 'Assignee', 'Demo script (agent)');

  const report = comments(maya).filter({ hasText: `I have read ${task.identifier}` });
  await expect(report.getByRole('heading')).toHaveText(['Summary', 'Actions', 'Next']);
  await expect(report).toContainText('I am a script, not a model.');
  await expect(taskRows(maya).filter({ hasText: `Check the result of ${task.identifier}` }).first()).toBeVisible();
  await expect(linkedApprovals(maya)).toContainText([`Close ${task.identifier}`]);
  await expect(runs(maya)).toHaveText([/Succeeded.*Demo script.*Task assigned/s]);
  await expect(chosen(maya, 'Status')).toHaveText('In review');

  await openApproval(olivia, `Close ${task.identifier}`);
  await button(olivia, 'Approve').click();
  await expect(chosen(maya, 'Status')).toHaveText('Done');
  await expect(comments(maya).filter({ hasText: 'My request came back as approved.' })).toBeVisible();
  await expect(runs(maya)).toHaveText([/Succeeded/, /Succeeded/]);

  await runs(maya).filter({ hasText: 'Task assigned' }).getByRole('link').click();
  await expect(log(maya)).toContainText(`Done with ${task.identifier}.`);
  await expect(property(maya, 'Acts for')).toContainText('Maya Member');
});

test('a run on a private task is a locked row for others, and its page is not found', async ({ signIn }) => {
  const [maya, adam] = [await signIn('maya'), await signIn('adam')];
  await goToSection(adam, 'Runs');
  const task = await createTask(maya, 'Plan my sabbatical', 'Private');
  await choose(maya, 'Assignee', 'Demo script (agent)');
  await answer(maya, 'Change');
  await runs(maya).filter({ hasText: 'Succeeded' }).getByRole('link').click();
  await expect(log(maya)).toContainText(`Done with ${task.identifier}.`);

  const locked = row(adam.getByRole('main'), 'Demo script');
  // The socket says nothing of a hidden run.
  await reload(adam);
  await expect(locked).toHaveText([/Succeeded.*Private run/s]);
  await expect(locked.getByRole('link')).toHaveCount(0);
  expect(await adam.content()).not.toMatch(new RegExp(`sabbatical|${task.identifier}`));

  expect(await visit(adam, maya.url())).toBe(404);
  await expect(heading(adam)).toHaveText('Run not found');
});

test('a command that the operator did not name is warned of, and its run says why it failed', async ({ signIn }) => {
  const why = 'The command forge is not one that the operator named with --agent-command';
  const maya = await signIn('maya');
  await openAgent(maya, 'Forge');
  await expect(section(maya, 'Runs').getByRole('note')).toContainText([why]);

  await runNow(maya, 'Forge');
  await expect(statusBadge(maya)).toHaveText('Failed');
  await expect(maya.getByRole('note')).toContainText(why);
  await property(maya, 'Agent').getByRole('link').click();
  await expect(runs(maya).first()).toHaveText(new RegExp(`Failed.*${why}`, 's'));
});

test.describe('with a command that runs until it is stopped', () => {
  const markup = '<script>document.title=1</script><img src=x onerror=document.title=1>';
  // Prints each file that appears in its workspace, so that the test decides when the log grows.
  const loop = 'while :; do for f in *.txt; do [ -s $f ] && cat $f && rm $f; done; sleep 0.1; done';
  test.use({ flags: { '--agent-command': `forge=sh -c 'echo Listening; ${loop}'` } });

  test('the log grows live and stays text, and Cancel run ends it', async ({ signIn }) => {
    const maya = await signIn('maya');
    await createTask(maya, 'Watch the build');
    await pick(maya, 'Assignee', 'Forge (agent)');
    await runs(maya).getByRole('link').click();
    await expect(statusBadge(maya)).toHaveText('Running');
    await expect(log(maya)).toContainText('Listening');

    const folder = await section(maya, 'Workspace').getByRole('paragraph').innerText();
    for (const [index, line] of ['Compiling the site', markup].entries()) {
      await writeFile(join(folder, `${index}.txt`), `${line}\n`);
      await expect(log(maya)).toContainText(line);
    }
    await expect(log(maya).locator('script, img')).toHaveCount(0);

    await button(maya, 'Cancel run').click();
    await answer(maya, 'Stop run');
    await expect(statusBadge(maya)).toHaveText('Cancelled');
    await expect(button(maya, 'Run again')).toBeVisible();

    await reload(maya);
    await expect(log(maya)).toContainText(`Listening Compiling the site ${markup}`);
    await expect(log(maya).locator('script, img')).toHaveCount(0);
    await expect(maya).toHaveTitle(/Run of Forge/);
  });
});
