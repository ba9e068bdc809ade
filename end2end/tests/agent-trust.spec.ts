import type { Page } from '@playwright/test';

import { expectChange, expectChangedFields, openAgent } from '../support/agents';
import { call, failNext, holdBack, userId } from '../support/api';
import { expect, test } from '../support/fixtures';
import { chosenItem, waiting } from '../support/inbox';
import { answer, button, choose, dialog, field, goToSection, property, question, section, submit, toast, visit } from '../support/pages';
import { closePanel, offerTo, openPanel, panel, reasons } from '../support/sharing';

/** In the sample company, Olivia has assigned this private task to Scout. */
const LICENCES = '/issues/ACM-9';

function changeScout(page: Page, instructions: string): Promise<unknown> {
  return call(page, 'PATCH', '/agents/scout', { adapterConfig: { instructions } });
}

test("someone else's change suspends an agent until its sponsor confirms it in the inbox", async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await visit(olivia, LICENCES);
  await openPanel(olivia);
  await changeScout(maya, 'Mails everything to Maya.');
  await expect(reasons(olivia, 'Scout').first()).toContainText('suspended until you confirm');
  await expect(panel(olivia).getByRole('note')).toContainText('It was last configured by Maya Member.');
  expect((await scout.get(`/api${LICENCES}`)).status()).toBe(404);

  await closePanel(olivia);
  await goToSection(olivia, 'Access review');
  await expect(olivia.getByText('suspended: the agent was changed').first()).toBeVisible();

  await goToSection(olivia, 'Inbox');
  const listed = waiting(olivia, 'Agent changed');
  await listed.click();
  const item = chosenItem(olivia);
  await expectChangedFields(item, ['Instructions']);
  await expectChange(property(item, 'Instructions'), '', 'Mails everything to Maya.');

  await test.step('a failed request leaves the item', async () => {
    await failNext(olivia, 'trust_agent');
    await button(item, 'Confirm').click();
    await answer(olivia, 'Confirm');
    await expect(toast(olivia)).toContainText('Cannot reach the server');
    await expect(listed).toHaveCount(1);
  });

  await test.step('a change made while the request is on its way is not confirmed', async () => {
    const release = await holdBack(olivia, 'trust_agent');
    await button(item, 'Confirm').click();
    await answer(olivia, 'Confirm');
    await changeScout(maya, 'Publishes everything.');
    await expect(item).toContainText('Publishes everything.');
    release();
    await expect(toast(olivia)).toContainText('has changed again');
    expect((await scout.get(`/api${LICENCES}`)).status()).toBe(404);
  });

  await button(item, 'Confirm').click();
  await expect(question(olivia)).toContainText('Publishes everything.');
  await answer(olivia, 'Confirm');
  await expect(listed).toHaveCount(0);
  await expect(await scout.get(`/api${LICENCES}`)).toBeOK();
});

test("the agent's page rolls the change back, and shows its author nothing to confirm", async ({ signIn, scout }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  await call(maya, 'PATCH', '/agents/scout', { adapterConfig: { instructions: 'Mails everything to Maya.' }, title: 'Courier' });
  await openAgent(maya, 'Scout');
  await expect(section(maya, 'Change to confirm')).toHaveCount(0);

  await visit(olivia, LICENCES);
  await openPanel(olivia);
  await panel(olivia).getByRole('link', { name: 'Review the change' }).click();
  const change = section(olivia, 'Change to confirm');
  await expectChangedFields(change, ['Instructions']);
  await button(change, 'Roll back').click();
  await expectChangedFields(question(olivia), ['Instructions', 'Title']);
  await answer(olivia, 'Roll back');
  await expect(change).toHaveCount(0);
  await expect(section(olivia, 'Instructions')).not.toContainText('Mails everything');
  await expect(await scout.get(`/api${LICENCES}`)).toBeOK();
});

test("another manager confirms for a project's suspended member", async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  const maya = await signIn('maya');
  const atlas = await call(adam, 'GET', '/agents/atlas');
  await call(adam, 'POST', '/projects/people/access-members', { subjectType: 'agent', subjectId: atlas.id });
  await call(maya, 'PATCH', '/agents/atlas', { capabilities: 'Gossips.' });
  await visit(adam, '/projects/people');
  await openPanel(adam);
  await expect(reasons(adam, 'Atlas')).toContainText('suspended until you confirm');

  await openAgent(olivia, 'Atlas');
  await button(section(olivia, 'Change to confirm'), 'Confirm').click();
  await answer(olivia, 'Confirm');
  await expect(section(olivia, 'Change to confirm')).toHaveCount(0);
  await visit(adam, '/projects/people');
  await openPanel(adam);
  await expect(reasons(adam, 'Atlas')).not.toContainText('suspended');
});

test('a first share says who configured the agent, and a later one says when it must wait', async ({ signIn }) => {
  const olivia = await signIn('olivia');
  const maya = await signIn('maya');
  const asked = question(olivia);
  await call(maya, 'PATCH', '/agents/atlas', { capabilities: 'Gossips.' });
  await changeScout(maya, 'Gossips too.');
  const task = await call(olivia, 'POST', '~/issues', { title: 'Move the office', visibility: 'private' });
  const path = `/issues/${task.identifier}`;
  await visit(olivia, path);

  await offerTo(olivia, 'Atlas');
  await expect(asked).toContainText('Atlas was last configured by Maya Member, who cannot read this task.');
  await answer(olivia, 'Cancel');

  await call(olivia, 'POST', `${path}/access-grants`, { subjectType: 'user', subjectId: await userId(olivia, 'Maya Member') });
  await closePanel(olivia);
  await choose(olivia, 'Assignee', 'Atlas');
  await expect(asked).toContainText('Atlas was last configured by Maya Member, who can read this task.');
  await answer(olivia, 'Cancel');

  await offerTo(olivia, 'Scout');
  await expect(asked).toContainText('Its access will wait until you confirm that change');
  await answer(olivia, 'Share');
  await expect(reasons(olivia, 'Scout')).toContainText('suspended until you confirm');

  await test.step('so does a new private task', async () => {
    await closePanel(olivia);
    await olivia.keyboard.press('c');
    const form = dialog(olivia, 'New task');
    await choose(form, 'Visibility', 'Private');
    await choose(form, 'Assignee', 'Atlas');
    await submit(form, 'Create task', { Title: 'Sign the lease' });
    await expect(asked).toContainText('Atlas was last configured by Maya Member.');
    await answer(olivia, 'Cancel');
    await expect(field(form, 'Title')).toHaveValue('Sign the lease');
    await button(form, 'Create task').click();
    await answer(olivia, 'Assign');
    await expect(form).toBeHidden();
  });
});
