import type { Locator, Page } from '@playwright/test';

import { call, holdBack, loseNextReply } from '../support/api';
import { pasteImage } from '../support/files';
import { expect, test } from '../support/fixtures';
import { answer, button, dialog, field, follow, fromMenu, heading, reload, section, submit, visit } from '../support/pages';
import { createDocument } from '../support/tasks';

const PLAN = '/issues/ACM-5/documents/plan';

function revisions(page: Page): Locator {
  return section(page, 'Revisions').getByRole('listitem');
}

async function overwritePlan(page: Page, body: string): Promise<void> {
  const { latestRevisionId } = await call<{ latestRevisionId: string }>(page, 'GET', PLAN);
  await call(page, 'PUT', PLAN, { body, baseRevisionId: latestRevisionId });
}

test('a document is written, edited, restored and deleted, and a stale edit is refused', async ({ signIn }) => {
  const maya = await signIn('maya');
  const adam = await signIn('adam');
  await visit(maya, '/issues/ACM-5');
  const text = maya.getByRole('article');
  await createDocument(maya, 'plan', 'The plan', 'Newest **first**');
  await expect(text.getByRole('strong')).toHaveText('first');

  await test.step('an edit and a restore each add a revision', async () => {
    await button(maya, 'Edit').click();
    await submit(maya, 'Save', { Text: 'Oldest first', 'What changed': 'Turned around' });
    await expect(text).toHaveText('Oldest first');
    await revisions(maya).last().locator('summary').click();
    await button(revisions(maya).last(), 'Restore as a new revision').click();
    await expect(text).toHaveText('Newest first');
    await expect(revisions(maya)).toHaveText([/#3.*Restored revision 1/, /#2.*Turned around/, /#1.*Maya Member/]);
  });

  await test.step('an edit that was overtaken is refused, and keeps what was typed', async () => {
    await maya.keyboard.press('e');
    await expect(field(maya, 'Text')).toBeFocused();
    await expect(field(maya, 'Text')).toHaveValue('Newest **first**');
    await field(maya, 'Text').fill('By release');
    await overwritePlan(adam, 'By author');
    await expect(section(maya, 'Their version')).toContainText('By author');

    await button(maya, 'Save').click();
    await expect(maya.getByRole('alert')).toContainText('Someone changed this while you typed');
    await expect(field(maya, 'Text')).toHaveValue('By release');
    await expect(revisions(maya)).toHaveCount(4);
  });

  await test.step('a second save overrides theirs', async () => {
    await button(maya, 'Save').click();
    await expect(text).toHaveText('By release');
    await expect(revisions(maya)).toHaveCount(5);
  });

  await test.step('a save whose reply was lost is no conflict, and is made once', async () => {
    await button(maya, 'Edit').click();
    await loseNextReply(maya, 'put_document');
    await submit(maya, 'Save', { Text: 'By date' });
    await expect(maya.getByRole('alert')).toContainText('Cannot reach the server');
    await button(maya, 'Save').click();
    await expect(field(maya, 'Text')).toHaveCount(0);
    await expect(text).toHaveText('By date');
    await expect(revisions(maya)).toHaveCount(6);
  });

  await test.step('what is typed during a slow save stays in the form', async () => {
    await button(maya, 'Edit').click();
    const release = await holdBack(maya, 'put_document');
    await submit(maya, 'Save', { Text: 'By size' });
    await field(maya, 'Text').fill('By size and date');
    release();
    await expect(revisions(maya)).toHaveCount(7);
    await expect(field(maya, 'Text')).toHaveValue('By size and date');
    await button(maya, 'Save').click();
    await expect(text).toHaveText('By size and date');
  });

  await fromMenu(maya, 'Document actions', 'Delete document');
  await expect(heading(maya)).toHaveText('Tidy the changelog');
  await expect(section(maya, 'Documents')).toHaveCount(0);
});

test('an edit that is only a pasted image is checked for conflicts too', async ({ signIn }) => {
  const maya = await signIn('maya');
  await call(maya, 'PUT', PLAN, { body: 'Mine' });
  await visit(maya, PLAN);
  await button(maya, 'Edit').click();
  await pasteImage(field(maya, 'Text'), 'chart.png', 8);
  await expect(field(maya, 'Text')).toHaveValue(/!\[chart\.png\]/);
  await overwritePlan(maya, 'Theirs');
  await expect(section(maya, 'Their version')).toContainText('Theirs');

  // The page need not catch up before the edit can be sent again.
  const release = await holdBack(maya, 'get_issue');
  await overwritePlan(maya, 'Theirs again');
  await button(maya, 'Save').click();
  await expect(maya.getByRole('alert')).toContainText('Someone changed this while you typed');
  expect(await call(maya, 'GET', PLAN)).toMatchObject({ body: 'Theirs again' });
  await button(maya, 'Save').click();
  release();
  await expect(maya.getByRole('article').getByRole('img', { name: 'chart.png' })).toBeVisible();
});

test('unsent text waits for its author, and outlasts its document', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/issues/ACM-5');

  await test.step('a new document', async () => {
    await fromMenu(maya, 'Task actions', 'New document');
    await field(maya, 'Document title').fill('Plan');
    await field(maya, 'Text').fill('First words');
    await reload(maya);
    await fromMenu(maya, 'Task actions', 'New document');
    await expect(field(maya, 'Text')).toHaveValue('First words');
    await button(maya, 'Create document').click();
    await expect(dialog(maya, 'New document')).toBeHidden();

    await fromMenu(maya, 'Task actions', 'New document');
    await expect(field(maya, 'Text')).toHaveValue('');
    await submit(maya, 'Create document', { 'Short name': 'plan', Text: 'Another' });
    await expect(maya.getByRole('alert')).toHaveText('Short name: belongs to another document of this task');
    await button(maya, 'Cancel').click();
  });

  await test.step('an edit, which still knows what it started from', async () => {
    await section(maya, 'Documents').getByRole('link').click();
    await expect(maya).toHaveURL(PLAN);
    await button(maya, 'Edit').click();
    await field(maya, 'Text').fill('Half a thought');
    await follow(maya, 'Tidy the changelog');
    await overwritePlan(maya, 'Theirs');
    await maya.goBack();
    await expect(field(maya, 'Text')).toHaveValue('Half a thought');
    await button(maya, 'Save').click();
    await expect(maya.getByRole('alert')).toContainText('Someone changed this while you typed');

    await button(maya, 'Cancel').click();
    await answer(maya, 'Discard');
    await reload(maya);
    await expect(maya.getByRole('article')).toHaveText('Theirs');
  });

  await button(maya, 'Edit').click();
  await field(maya, 'Text').fill('Worth keeping');
  await call(maya, 'DELETE', PLAN);
  await expect(heading(maya)).toHaveText('Document not found');
  await expect(section(maya, 'Your unsaved text')).toContainText('Worth keeping');
});
