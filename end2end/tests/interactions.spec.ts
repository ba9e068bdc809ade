import type { Locator } from '@playwright/test';

import { failNext } from '../support/api';
import { expect, test } from '../support/fixtures';
import { openWaiting, waiting } from '../support/inbox';
import { button, field, goToSection, heading, submit } from '../support/pages';
import { ask, interactions, openTask } from '../support/tasks';

const LICENCES = 'Review their open-source licences';

test("an agent's question is answered from the inbox, and its confirmations are settled", async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');

  await test.step('the question', async () => {
    await goToSection(olivia, 'Inbox');
    await openWaiting(olivia, LICENCES);
    await expect(heading(olivia)).toHaveText(LICENCES);
    await button(olivia, 'Answer').click();
    await expect(interactions(olivia).getByRole('alert')).toContainText('Answer this first: Which way should I cost?');
    await field(olivia, 'Buy commercial licences').check();
    await button(olivia, 'Answer').click();
    await expect(interactions(olivia)).toContainText('Answered by Olivia Owner');
    await expect(interactions(olivia)).toContainText('Which way should I cost? Buy commercial licences');
    await goToSection(olivia, 'Inbox');
    await expect(waiting(olivia, LICENCES)).toHaveCount(0);
  });

  await test.step('one confirmation is accepted, and another declined', async () => {
    const task = await openTask(olivia, LICENCES);
    const card = (prompt: string): Locator => interactions(olivia).filter({ hasText: prompt });
    const request = (prompt: string): Promise<void> =>
      ask(scout, task, { kind: 'request_confirmation', payload: { version: 1, prompt } });
    await request('Ask for a quote?');
    await button(card('Ask for a quote?'), 'Confirm').click();
    await expect(card('Ask for a quote?')).toContainText('Confirmed by Olivia Owner');
    await request('Sign it?');
    await submit(card('Sign it?'), 'Decline', { Reason: 'Too dear' });
    await expect(card('Sign it?')).toContainText('by Olivia Owner: Too dear');
    const settled: unknown = await (await scout.get(`/api${task.path}/interactions`)).json();
    expect((settled as { status: string }[]).map(({ status }) => status).sort()).toEqual(['accepted', 'answered', 'rejected']);
  });
});

test('several options are chosen, and outlast a change to the task and a failed answer', async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  const task = await openTask(olivia, LICENCES);
  const options = ['Paris', 'Rome', 'Oslo'].map((label) => ({ id: label, label }));
  const questions = [{ id: 'where', prompt: 'Which offices?', selectionMode: 'multi', options }];
  await ask(scout, task, { kind: 'ask_user_questions', payload: { version: 1, questions } });
  const card = interactions(olivia).filter({ hasText: 'Which offices?' });
  for (const office of ['Paris', 'Rome', 'Oslo']) await field(card, office).check();
  await field(card, 'Rome').uncheck();
  await field(card, 'In your own words').fill('Lima');

  await ask(scout, task, { kind: 'request_confirmation', payload: { version: 1, prompt: 'Still there?' } });
  const other = interactions(olivia).filter({ hasText: 'Still there?' });
  await button(other, 'Dismiss').click();
  await expect(other).toContainText('Cancelled by Olivia Owner');

  await failNext(olivia, 'respond_to_interaction');
  await button(card, 'Answer').click();
  await expect(card.getByRole('alert')).toContainText('Cannot reach the server');
  await button(card, 'Answer').click();
  await expect(card).toContainText('Which offices? Paris, Oslo, Lima');
});
