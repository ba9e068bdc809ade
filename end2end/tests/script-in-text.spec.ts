import type { Locator } from '@playwright/test';

import { expect, test } from '../support/fixtures';
import { heading, reload, section, submit, unfold } from '../support/pages';
import { createDocument, createTask } from '../support/tasks';

const script = (place: string): string => `${place} </script><script>alert(1)</script><img src=x onerror=alert(2)>`;

// The fixtures fail a test on any console error.
test('script in a title, a description, a comment and a document stays text', async ({ signIn }) => {
  const maya = await signIn('maya');
  const dialogs: string[] = [];
  maya.on('dialog', (dialog) => {
    dialogs.push(dialog.message());
    void dialog.dismiss();
  });

  /** As the browser draws it, and then as the server does. */
  async function expectText(places: Record<string, Locator>): Promise<void> {
    for (const fromServer of [false, true]) {
      if (fromServer) await reload(maya);
      for (const [place, shown] of Object.entries(places)) {
        await expect(shown).toContainText(script(place));
        await expect(shown.locator('script, img')).toHaveCount(0);
      }
    }
  }

  await createTask(maya, script('Title'));
  const description = maya.locator('.prose').filter({ hasText: 'Description' });
  await unfold(maya, 'Edit');
  await submit(maya, 'Save', { Description: script('Description') });
  await expect(description).toBeVisible();
  await submit(maya, 'Add comment', { Comment: script('Comment') });
  const comment = section(maya, 'Thread').getByRole('listitem');
  await expectText({ Title: heading(maya), Description: description, Comment: comment });

  await createDocument(maya, 'notes', script('Document'), script('Text'));
  await expectText({ Document: heading(maya), Text: maya.getByRole('article') });
  expect(dialogs).toEqual([]);
});
