import type { Locator, Page } from '@playwright/test';

import { call, failNext, holdBack, loseNextReply } from '../support/api';
import { expect } from '../support/fixtures';
import { answer, button, choose, chosen, dialog, field, fromMenu, heading, options, question, reload, section, submit, toast, visit } from '../support/pages';
import { MODEL_REPLY, hireStandIn, test } from '../support/provider';

function messages(page: Page): Locator {
  return section(page, 'Messages');
}

function lastAnswer(page: Page): Locator {
  return page.locator('[data-answer]').last();
}

/** The text, followed by lines that script the stand-in. */
function scripted(text: string, ...script: string[]): string {
  return `${text}\n\n${script.map((line) => `do: ${line}`).join('\n')}`;
}

async function send(page: Page, text: string): Promise<void> {
  await field(page, 'Message').fill(text);
  await field(page, 'Message').press('Enter');
}

test('an answer streams, survives a reload, is followed up in its session, and becomes a task', async ({ signIn, provider }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  await hireStandIn(olivia, provider);
  let letAnswer = (): void => undefined;
  provider.ready = new Promise((resolve) => (letAnswer = resolve));
  const first = scripted('Is the <b>zeppelin</b> ready?', 'shell echo checked', 'say **So far** so good. ', 'model');

  await test.step('from the agent, past the warning, over a link that loses the reply', async () => {
    await visit(maya, '/agents/sage');
    await maya.getByRole('main').getByRole('link', { name: 'Ask', exact: true }).click();
    await expect(chosen(maya, 'Agent')).toHaveText('Sage');
    await send(maya, first);
    await expect(question(maya)).toContainText('Sage was last configured by Olivia Owner');
    await answer(maya, 'Cancel');
    await expect(field(maya, 'Message')).toHaveValue(first);

    await loseNextReply(maya, 'start_conversation');
    await button(maya, 'Send').click();
    await answer(maya, 'Ask');
    await expect(maya.getByRole('alert').filter({ hasText: 'Cannot reach the server' })).toBeVisible();
    await reload(maya);
    await expect(field(maya, 'Message')).toHaveValue(first);
    await button(maya, 'Send').click();
    await expect(maya).toHaveURL(/\/conversations\//);
    expect(await call(maya, 'GET', '~/conversations')).toHaveLength(1);
  });

  await test.step('part of the answer shows while the model is still thinking', async () => {
    await expect(lastAnswer(maya).locator('strong')).toHaveText('So far');
    await reload(maya);
    await expect(lastAnswer(maya).locator('strong')).toHaveText('So far');
    await expect(lastAnswer(maya)).toHaveAttribute('data-answer', 'running');
    await expect(lastAnswer(maya).locator('summary')).toHaveText('echo checked');
    await expect(messages(maya).locator('b')).toHaveCount(0);
    letAnswer();
    await expect(lastAnswer(maya)).toHaveAttribute('data-answer', 'succeeded');
    await expect(lastAnswer(maya).locator('summary')).toHaveCount(0);
    await lastAnswer(maya).getByRole('button', { name: /^Worked for/ }).click();
    await expect(lastAnswer(maya).locator('summary')).toHaveText('echo checked');
    await expect(lastAnswer(maya).getByText(MODEL_REPLY)).toHaveCount(1);
  });

  await test.step('a follow-up shows at once on a slow link', async () => {
    const release = await holdBack(maya, 'send_message');
    await send(maya, scripted('And the crew?', 'report'));
    await expect(maya.locator('[data-sending]')).toContainText('And the crew?');
    await field(maya, 'Message').fill('Typed meanwhile');
    release();
    await expect(lastAnswer(maya)).toContainText('"turn":2');
    await expect(maya.locator('[data-sending]')).toHaveCount(0);
    await expect(field(maya, 'Message')).toHaveValue('Typed meanwhile');
    await expect(lastAnswer(maya)).toHaveAttribute('data-answer', 'succeeded');
  });

  const address = maya.url();
  await test.step('the owner of the company cannot see it, and no list has it', async () => {
    expect(await visit(olivia, address)).toBe(404);
    await expect(heading(olivia)).toHaveText('Conversation not found');
    expect(await call(maya, 'GET', '~/issues?q=zeppelin')).toEqual([]);
    await maya.getByRole('main').getByRole('link', { name: 'Ask', exact: true }).click();
    await section(maya, 'Earlier conversations').getByRole('link', { name: 'zeppelin' }).click();
  });

  await button(maya, 'Turn into a task').click();
  await submit(dialog(maya, 'Turn into a task'), 'Turn into a task', { Title: 'Ready the zeppelin' });
  await expect(maya).toHaveURL(/\/issues\/ACM-\d+$/);
  expect(await call(maya, 'GET', '~/issues?q=zeppelin')).toMatchObject([{ title: 'Ready the zeppelin', status: 'backlog', visibility: 'private' }]);
  await visit(maya, address);
  await expect(maya.getByRole('link', { name: 'Open the task' })).toBeVisible();
});

test('a question from the palette waits, asks permission, is stopped, fails, is tried again and is deleted', async ({ signIn, provider }) => {
  const olivia = await signIn('olivia');
  const sage = await hireStandIn(olivia, provider, { permissionMode: 'ask' });
  await call(olivia, 'POST', `/agents/${sage.id}/pause`, {});

  await test.step('the palette fills the box in, and sends nothing', async () => {
    await olivia.keyboard.press('Control+k');
    await olivia.getByRole('combobox', { name: 'Type to narrow' }).fill('fish & chips?');
    await options(olivia).filter({ hasText: 'Ask an agent about this' }).click();
    await expect(field(olivia, 'Message')).toHaveValue('fish & chips?');
    await choose(olivia, 'Agent', 'Sage');
    await expect(chosen(olivia, 'Agent')).toHaveText('Sage');
    expect(await call(olivia, 'GET', `~/conversations?agentId=${sage.id}`)).toEqual([]);
  });

  await test.step('it says why it waits, and then asks to use a tool', async () => {
    await send(olivia, scripted('Lunch?', 'shell echo menu', 'say Let me see', 'hang'));
    await answer(olivia, 'Ask');
    await expect(lastAnswer(olivia)).toContainText('Waits until its agent is resumed');
    await call(olivia, 'POST', `/agents/${sage.id}/resume`, {});
    await button(messages(olivia), 'Confirm').click();
    await expect(lastAnswer(olivia)).toContainText('Let me see');
    await button(olivia, 'Stop').click();
    await expect(lastAnswer(olivia)).toContainText(/Let me see.*Cancelled by Olivia Owner/s);
  });

  await test.step('a failed request keeps the text, and a failed run can be tried again', async () => {
    const key = provider.key;
    provider.key = 'another-key';
    const text = scripted('Dinner?', 'model');
    await failNext(olivia, 'send_message');
    await send(olivia, text);
    await expect(olivia.getByRole('alert').filter({ hasText: 'Cannot reach the server' })).toBeVisible();
    await expect(field(olivia, 'Message')).toHaveValue(text);
    await button(olivia, 'Send').click();
    await expect(lastAnswer(olivia)).toHaveAttribute('data-answer', 'failed');
    provider.key = key;
    await button(olivia, 'Try again').click();
    await expect(lastAnswer(olivia)).toContainText(MODEL_REPLY);
    expect(provider.requests).toMatchObject([{ messages: [{ content: expect.stringContaining('Dinner?') }] }]);
  });

  await fromMenu(olivia, 'Conversation actions', 'Delete');
  await expect(heading(olivia)).toHaveText('Ask');
  expect(await call(olivia, 'GET', `~/conversations?agentId=${sage.id}`)).toEqual([]);

  await button(toast(olivia), 'Undo').click();
  await toast(olivia).getByRole('link', { name: 'Open' }).click();
  await expect(lastAnswer(olivia)).toContainText(MODEL_REPLY);
});
