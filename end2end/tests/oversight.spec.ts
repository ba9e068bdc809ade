import { readFile } from 'node:fs/promises';

import type { Page } from '@playwright/test';

import { expect, test } from '../support/fixtures';
import { answer, button, choose, field, goToSection, heading, row, section, submit, unfold, visit } from '../support/pages';
import { changeVisibility, previewed, revoke, shareWith } from '../support/sharing';
import { comments, createSubtask, createTask, openTask } from '../support/tasks';

async function openAccess(page: Page): Promise<void> {
  await page.getByRole('link', { name: 'Explain access, and see its history' }).click();
  await expect(heading(page)).toContainText('Access to');
}

test('an explanation draws the path, and says for whom an agent reads', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  await openTask(olivia, 'Review their open-source licences');
  await openAccess(olivia);
  const explanation = section(olivia, 'Explain');
  await choose(olivia, 'Person or agent', 'Maya Member');
  await expect(explanation.getByRole('listitem')).toHaveText([/Shared\s*on\s*ACM-8\s*subtask\s*ACM-9/]);
  await choose(olivia, 'Person or agent', 'Scout (agent)');
  await expect(explanation).toContainText('Only while it acts for Olivia Owner or Maya Member.');
  await choose(olivia, 'Person or agent', 'Adam Admin');
  await expect(explanation).toContainText('Adam Admin cannot read it');
});

test('an explanation shows a seal, which its manager lifts', async ({ signIn }) => {
  const [adam, maya] = [await signIn('adam'), await signIn('maya')];
  const parent = await createTask(adam, 'Reorganise');
  await visit(maya, parent.path);
  await createSubtask(maya, 'My own plans');
  await changeVisibility(maya, 'Make private');
  await changeVisibility(adam, 'Make private');
  await openAccess(maya);
  await choose(maya, 'Person or agent', 'Adam Admin');
  await expect(section(maya, 'Explain')).toContainText('Adam Admin cannot read it');
  await button(maya, 'Lift seal').click();
  await expect(previewed(maya, 'Gains access')).toHaveText([/Adam Admin\s*1 task/]);
  await answer(maya, 'Lift seal');
  await expect(section(maya, 'Explain')).toContainText('Adam Admin can read it, through work above it that you cannot read.');
});

test('history lists shares, revocations and break-glass reads, and the audit log has a head', async ({ signIn }) => {
  const [olivia, adam] = [await signIn('olivia'), await signIn('adam')];
  const task = await openTask(olivia, 'Acquire Globex');
  await shareWith(olivia, 'Maya Member');
  await revoke(olivia, 'Maya Member');
  await visit(adam, task.path);
  await unfold(adam, 'Break-glass access');
  await submit(adam, 'Continue', { Reason: 'Legal hold' });
  await answer(adam, 'Read the task');
  await openAccess(olivia);
  await expect(section(olivia, 'History').getByRole('listitem')).toContainText([
    'Break-glass read · by Adam Admin',
    'Maya Member lost access · Shared · by Olivia Owner',
    'Maya Member gained access · Shared · by Olivia Owner',
  ]);
  await goToSection(adam, 'Audit log');
  await expect(section(adam, 'Head of the chain').locator('code')).toHaveText(/^[0-9a-f]{64}$/);
});

test('the review finds a grant left by an old assignment, exports it and revokes it', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const task = await createTask(olivia, '=Salaries', 'Private');
  await choose(olivia, 'Assignee', 'Adam Admin');
  await answer(olivia, 'Change');
  await choose(olivia, 'Assignee', 'Maya Member');
  await answer(olivia, 'Change');
  await goToSection(olivia, 'Access review');
  await choose(olivia, 'Show', 'Flagged only');
  await expect(olivia.getByRole('main').getByRole('listitem')).toHaveText([/Adam Admin.*No longer assigned/]);

  const download = olivia.waitForEvent('download');
  await olivia.getByRole('link', { name: 'Export CSV' }).click();
  const lines = (await readFile(await (await download).path(), 'utf8')).trim().split('\n');
  expect(lines).toEqual([expect.stringMatching(/^identifier,title,/), expect.stringContaining(`${task.identifier},'=Salaries,user,`)]);

  await olivia.getByRole('checkbox').check();
  await button(olivia, 'Revoke ticked grants').click();
  await expect(previewed(olivia, 'Loses access')).toHaveText([/Adam Admin\s*1 task/]);
  await answer(olivia, 'Revoke');
  await expect(olivia.getByText('No private work that you manage matches these filters.')).toBeVisible();
});

test("a removed member's private task is listed by identifier, and gets a new owner", async ({ signIn }) => {
  const [olivia, adam, maya] = [await signIn('olivia'), await signIn('adam'), await signIn('maya')];
  const task = await createTask(maya, 'Vendor passwords', 'Private');
  await maya.close();
  await goToSection(adam, 'Members');
  await button(row(adam, 'Maya Member'), 'Remove Maya Member').click();
  await answer(adam, 'Remove');
  await field(adam, task.identifier).check();
  expect(await adam.content()).not.toContain('Vendor passwords');
  await choose(adam, 'New owner', 'Olivia Owner');
  await button(adam, 'Appoint owner').click();
  await answer(adam, 'Appoint');
  await expect(field(adam, task.identifier)).toHaveCount(0);

  expect([await visit(adam, task.path), await visit(olivia, task.path)]).toEqual([404, 200]);
  await expect(comments(olivia)).toContainText(['made Olivia Owner the owner of this task']);
});
