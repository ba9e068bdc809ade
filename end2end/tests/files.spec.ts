import { readFile } from 'node:fs/promises';

import { attach, attachments, download, pasteImage } from '../support/files';
import { expect, test } from '../support/fixtures';
import { answer, button, field } from '../support/pages';
import { comments, openTask } from '../support/tasks';

test('a file with an awkward name is attached, downloaded and deleted', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
  const name = "Año 報告; 100% (Maya's) #1 & 2.bin";
  const link = await attach(maya, name, 'application/octet-stream', 'The figures');
  await expect(attachments(maya)).toContainText('11 B');

  const file = await download(link);
  expect(file.suggestedFilename()).toBe(name);
  expect(await readFile(await file.path(), 'utf8')).toBe('The figures');

  await button(maya, `Delete ${name}`).click();
  await answer(maya, 'Delete');
  await expect(attachments(maya)).toHaveCount(0);
  expect((await maya.request.get(file.url())).status()).toBe(404);

  await test.step('quotation marks in a name survive', async () => {
    await expect(await attach(maya, 'The "final" plan.txt', 'text/plain', 'Ship')).toBeVisible();
  });
});

test('an HTML or SVG file is downloaded, and never opened as a page', async ({ signIn }) => {
  const maya = await signIn('maya');
  await openTask(maya, 'Tidy the changelog');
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
  await openTask(maya, 'Tidy the changelog');
  await openTask(victor, 'Tidy the changelog');
  const box = field(maya, 'Comment');
  await box.fill('Like this: ');
  await pasteImage(box, 'sketch.png', 24);
  await expect(box).toHaveValue(/^Like this: !\[sketch\.png\]\(\/api\/\S+\)\n$/);
  const draft = (await box.inputValue()).split(/[()]/)[1];
  await expect(await maya.request.get(draft)).toBeOK();
  expect((await victor.request.get(draft)).status()).toBe(404);

  await button(maya, 'Add comment').click();
  await comments(victor).scrollIntoViewIfNeeded();
  await expect(comments(victor).getByRole('img', { name: 'sketch.png' })).toHaveJSProperty('naturalWidth', 24);
});
