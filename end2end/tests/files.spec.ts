import { readFile } from 'node:fs/promises';

import { failNext } from '../support/api';
import { attach, attachments, download, givePdf, holdUpload, pasteImage } from '../support/files';
import { expect, test } from '../support/fixtures';
import { button, dialog, field, fromMenu, heading, section, toast, visit } from '../support/pages';
import { comments, editDescription } from '../support/tasks';

test('a file with an awkward name is attached, downloaded and deleted', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/issues/ACM-5');
  const name = "Año 報告; 100% (Maya's) #1 & 2.bin";
  const link = await attach(maya, name, 'application/octet-stream', 'The figures');
  await expect(attachments(maya)).toContainText('11 B');

  const file = await download(link);
  expect(file.suggestedFilename()).toBe(name);
  expect(await readFile(await file.path(), 'utf8')).toBe('The figures');

  await test.step('a deletion that fails leaves its row', async () => {
    await failNext(maya, 'delete_attachment');
    await button(maya, `Delete ${name}`).click();
    await expect(toast(maya)).toContainText('Cannot reach the server');
    await expect(attachments(maya)).toHaveCount(1);
  });

  await button(maya, `Delete ${name}`).click();
  await expect(section(maya, 'Files')).toHaveCount(0);
  expect((await maya.request.get(file.url())).status()).toBe(404);

  await test.step('quotation marks in a name survive', async () => {
    await expect(await attach(maya, 'The "final" plan.txt', 'text/plain', 'Ship')).toBeVisible();
  });
});

test('an HTML or SVG file is downloaded, and never opened as a page', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/issues/ACM-5');
  const script = '<script>localStorage.ran = "yes"</script>';
  const files = [
    ['page.html', 'text/html', `<!doctype html>${script}`],
    ['drawing.svg', 'image/svg+xml', `<svg xmlns="http://www.w3.org/2000/svg">${script}</svg>`],
  ];
  for (const [name, type, text] of files) {
    const file = await download(await attach(maya, name, type, text));
    expect(await readFile(await file.path(), 'utf8')).toBe(text);
  }
  expect(await maya.evaluate(() => localStorage.getItem('ran'))).toBeNull();
});

test("a pasted image is its uploader's alone until the comment is posted", async ({ signIn }) => {
  const [maya, victor] = [await signIn('maya'), await signIn('victor')];
  await visit(maya, '/issues/ACM-5');
  await visit(victor, '/issues/ACM-5');
  const box = field(maya, 'Comment');
  await box.fill('Like this: ');
  await pasteImage(box, 'sketch.png', 24);
  await expect(box).toHaveValue(/^Like this: !\[sketch\.png\]\(\/api\/\S+\)\n$/);
  const draft = (await box.inputValue()).split(/[()]/)[1];
  await expect(await maya.request.get(draft)).toBeOK();
  expect((await victor.request.get(draft)).status()).toBe(404);

  await button(maya, 'Add comment').click();
  await expect(comments(victor).getByRole('img', { name: 'sketch.png' })).toHaveJSProperty('naturalWidth', 24);
});

test('sending waits for an upload, and sends nothing if it fails', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/issues/ACM-5');
  const box = field(maya, 'Comment');
  await box.fill('Before ');

  await test.step('a failed upload', async () => {
    const release = await holdUpload(maya);
    await pasteImage(box, 'lost.png', 8);
    await box.press('Control+Enter');
    release('fail');
    await expect(maya.getByRole('alert').filter({ hasText: 'lost.png did not upload' })).toBeVisible();
    await expect(box).toHaveValue('Before \n');
    await expect(comments(maya)).toHaveCount(0);
  });

  await test.step('typing goes on while a file finds its place', async () => {
    const release = await holdUpload(maya);
    await pasteImage(box, 'first.png', 8);
    await box.pressSequentially('aer');
    await box.press('ArrowLeft');
    await box.press('ArrowLeft');
    release('succeed');
    await expect(box).toHaveValue(/!\[first\.png\]/);
    await maya.keyboard.type('ft');
    await expect(box).toHaveValue(/content\)\nafter$/);
  });

  const release = await holdUpload(maya);
  await pasteImage(box, 'slow.png', 24);
  await button(maya, 'Add comment').click();
  await expect(maya.getByText('Uploading 1 file…')).toBeVisible();
  release('succeed');
  await expect(comments(maya).getByRole('img', { name: 'slow.png' })).toHaveJSProperty('naturalWidth', 24);
  await expect(comments(maya)).toHaveCount(1);
  await expect(attachments(maya)).toHaveCount(2);
  await expect(box).toHaveValue('');
});

test('a PDF becomes a link and a file, in a new task, a description, a comment and a document', async ({ signIn }) => {
  const maya = await signIn('maya');
  await maya.keyboard.press('c');
  const newTask = dialog(maya, 'New task');
  await expect(button(newTask, 'Create task')).toBeVisible();
  await field(newTask, 'Title').fill('Sign the terms');
  await givePdf(field(newTask, 'Description'), 'paste', 'new.pdf');
  await field(newTask, 'Description').press('Control+Enter');
  await expect(newTask).toBeHidden();
  await expect(heading(maya)).toHaveText('Sign the terms');

  await editDescription(maya);
  await givePdf(field(maya, 'Description'), 'drop', 'description.pdf');
  await button(maya, 'Save').click();
  await expect(attachments(maya)).toHaveCount(2);

  await givePdf(field(maya, 'Comment'), 'paste', 'comment.pdf');
  await button(maya, 'Add comment').click();
  const file = await download(comments(maya).getByRole('link', { name: 'comment.pdf' }));
  expect(await readFile(await file.path(), 'utf8')).toBe('comment.pdf');

  await fromMenu(maya, 'Task actions', 'New document');
  await givePdf(field(maya, 'Text'), 'paste', 'document.pdf');
  await button(maya, 'Create document').click();
  await expect(attachments(maya).getByRole('link')).toHaveText(['document.pdf', 'comment.pdf', 'description.pdf', 'new.pdf']);
});

test('a file that is pasted into a new task before the form has arrived is kept', async ({ signIn }) => {
  const maya = await signIn('maya');
  let release = (): void => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  await maya.route('**/split_dialogs.wasm', async (route) => {
    await released;
    await route.continue();
  });
  await visit(maya, '/ACM/issues');

  await maya.keyboard.press('c');
  const newTask = dialog(maya, 'New task');
  await field(newTask, 'Title').fill('Sign the terms');
  await field(newTask, 'Description').fill('Read them first. ');
  await givePdf(field(newTask, 'Description'), 'paste', 'terms.pdf');
  await field(newTask, 'Description').press('Control+Enter');
  release();

  await expect(heading(maya)).toHaveText('Sign the terms');
  await expect(maya.getByText('Read them first.')).toBeVisible();
  await expect(attachments(maya).getByRole('link')).toHaveText(['terms.pdf']);
});
