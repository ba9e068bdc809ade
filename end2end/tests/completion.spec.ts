import type { Locator, Page } from '@playwright/test';

import { call, recordCalls } from '../support/api';
import { expect, test } from '../support/fixtures';
import { field, visit } from '../support/pages';
import { comments } from '../support/tasks';

function suggestions(page: Page): Locator {
  return page.getByRole('listbox', { name: 'Suggestions' }).getByRole('option');
}

test('people, agents and tasks are completed as they are typed', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/issues/ACM-5');
  const box = field(maya, 'Comment');
  const steps = [
    ['🎁 @oli', 'Olivia Owner'],
    ['and @for', 'Forge'],
    ['see #certif', 'Renew the TLS certificates'],
  ];
  for (const [typed, suggested] of steps) {
    await box.pressSequentially(typed);
    await expect(suggestions(maya)).toHaveText([new RegExp(suggested)]);
    await box.press('Enter');
  }
  await expect(box).toHaveValue(/^🎁 \[@Olivia Owner\]\(user:\/\/[\w-]+\) and \[@Forge\]\(agent:\/\/[\da-f-]{36}\) see ACM-4 $/);
  await box.press('Control+Enter');
  await expect(comments(maya).locator('.prose').getByRole('link')).toHaveText(['@Forge', 'ACM-4']);

  await test.step('Escape closes only the list, and a private task is not offered', async () => {
    await box.pressSequentially('@');
    await expect(suggestions(maya).first()).toBeVisible();
    await box.press('Escape');
    await expect(suggestions(maya)).toHaveCount(0);
    await expect(box).toBeFocused();

    const searched = maya.waitForResponse('**/rpc/search*');
    await box.fill('#globex');
    await searched;
    await expect(suggestions(maya)).toHaveCount(0);
  });

  await test.step('a name is found without its accents, and after a wide sign', async () => {
    await call(maya, 'PATCH', '/agents/forge', { name: 'Łódź' });
    await box.fill('＠lodz');
    await suggestions(maya).filter({ hasText: 'Łódź' }).click();
    await expect(box).toHaveValue(/^\[@Łódź\]\(agent:/);
  });
});

test('nothing is completed in code', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/issues/ACM-5');
  const box = field(maya, 'Comment');
  const calls = await recordCalls(maya);
  const code = '```\n#certif\n@oli\n```\nSet `@oli';
  await box.pressSequentially(code);
  await expect(suggestions(maya)).toHaveCount(0);

  await box.pressSequentially('` as in #certif');
  await expect(suggestions(maya)).toHaveText([/Renew the TLS certificates/]);
  await box.press('Tab');
  await expect(box).toHaveValue(`${code}\` as in ACM-4 `);
  expect(calls).not.toContain('find_people');
});
