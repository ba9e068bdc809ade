import type { Locator, Page } from '@playwright/test';

import { attach, attachments } from '../support/files';
import { expect, test } from '../support/fixtures';
import { openWaiting } from '../support/inbox';
import { changes, results } from '../support/overview';
import { goToSection, heading, reload, submit } from '../support/pages';
import { ask, comments, createDocument, createTask, editDescription, interactions, search } from '../support/tasks';

const script = (place: string): string => `${place} </script><script>alert(1)</script><img src=x onerror=alert(2)>`;

/** The messages of the alerts that the page raises from now on. */
function watchAlerts(page: Page): string[] {
  const messages: string[] = [];
  page.on('dialog', (dialog) => {
    messages.push(dialog.message());
    void dialog.dismiss();
  });
  return messages;
}

/** As the browser draws it, and then as the server does. */
async function expectText(page: Page, places: Record<string, Locator>, text = script): Promise<void> {
  for (const fromServer of [false, true]) {
    if (fromServer) await reload(page);
    for (const [place, shown] of Object.entries(places)) {
      await expect(shown).toContainText(text(place));
      await expect(shown.locator('script, img')).toHaveCount(0);
    }
  }
}

// The fixtures fail a test on any console error.
test('script in a title, a description, a comment and a document stays text', async ({ signIn }) => {
  const maya = await signIn('maya');
  const dialogs = watchAlerts(maya);

  await createTask(maya, script('Title'));
  const description = maya.locator('.prose').filter({ hasText: 'Description' });
  await editDescription(maya);
  await submit(maya, 'Save', { Description: script('Description') });
  await expect(description).toBeVisible();
  await submit(maya, 'Add comment', { Comment: script('Comment') });
  const comment = comments(maya);
  await expectText(maya, { Title: heading(maya), Description: description, Comment: comment });

  await createDocument(maya, 'notes', script('Document'), script('Text'));
  await expectText(maya, { Document: heading(maya), Text: maya.getByRole('article') });
  expect(dialogs).toEqual([]);
});

test('script in a filename, a question, the inbox, a snippet and the feed stays text', async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  const dialogs = watchAlerts(olivia);
  const task = await createTask(olivia, script('Title'));

  const filename = (place: string): string => `${place} <img src=x onerror=alert(3)>.txt`;
  await attach(olivia, filename('File'), 'text/plain', 'Harmless');
  await expectText(olivia, { File: attachments(olivia) }, filename);

  const options = ['Option', 'Other'].map((place) => ({ id: place, label: script(place) }));
  const questions = [{ id: 'which', prompt: script('Prompt'), selectionMode: 'single', options }];
  await ask(scout, task, { kind: 'ask_user_questions', title: script('Question'), payload: { version: 1, questions } });
  const card = interactions(olivia);
  await expectText(olivia, { Question: card, Prompt: card, Option: card });

  await goToSection(olivia, 'Inbox');
  await expectText(olivia, { Question: olivia.getByRole('main'), Title: olivia.getByRole('main') });

  await openWaiting(olivia, script('Question'));
  await submit(card, 'Answer', { 'In your own words': script('Answer') });
  await expectText(olivia, { Answer: card });

  await submit(olivia, 'Add comment', { Comment: script('Zebra') });
  await expect(comments(olivia)).toContainText('Zebra');
  await goToSection(olivia, 'Search');
  await search(olivia, 'zebra onerror');
  await expectText(olivia, { Title: results(olivia), Zebra: results(olivia) });

  await goToSection(olivia, 'Activity');
  await expectText(olivia, { Title: changes(olivia).first() });
  expect(dialogs).toEqual([]);
});
