import { agentStatus, openAgent, openRevision, openTab, revisions } from '../support/agents';
import { decide, decision } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import { openWaiting } from '../support/inbox';
import { answer, button, choose, chosen, field, find, follow, goToSection, heading, question, row, section, visit } from '../support/pages';
import { openPanel, previewed, reader, shareWith } from '../support/sharing';
import { breakGlass, comments, createSubtask, createTask, taskItem } from '../support/tasks';

test("a day's work for three people and the sample agent", async ({ signIn }) => {
  test.slow();
  const olivia = await signIn('olivia');
  const adam = await signIn('adam');
  const maya = await signIn('maya');

  const deal = await test.step('Olivia plans a confidential acquisition', async () => {
    const deal = await createTask(olivia, 'Buy Initech', 'Private');
    await expect(section(olivia, 'Thread')).toContainText('Only you will see it');
    await createSubtask(olivia, 'Agree the price');
    await follow(olivia, 'Buy Initech');
    await createSubtask(olivia, 'Audit their code');
    await expect(adam.getByRole('main')).not.toContainText('Initech');
    return deal;
  });

  await test.step('she delegates one part to Maya and the agent', async () => {
    await shareWith(olivia, 'Maya Member');
    await expect(section(olivia, 'Thread')).toContainText('Only you and Maya Member will see it');
    await chosen(olivia, 'Assignee').click();
    await find(olivia, 'demo', 'Demo script');
    await expect(previewed(olivia, 'Gains access')).toHaveText([/Demo script\s*1 task/]);
    await answer(olivia, 'Change');
    await expect(comments(olivia).filter({ hasText: 'Demo script' })).toContainText('Handed off');

    await expect(taskItem(maya, 'Audit their code')).toContainText('Private');
    await expect(maya.getByRole('main')).not.toContainText(/Buy Initech|Agree the price/);
    await goToSection(maya, 'Inbox');
    await openWaiting(maya, 'Close ACM-');
    await decide(maya, 'Approve');
    await expect(chosen(olivia, 'Status')).toHaveText('Done');
    await goToSection(maya, 'Tasks');
    await createTask(maya, 'Note what the audit missed', 'Private');
  });

  await test.step('she decides a hire from her inbox', async () => {
    await goToSection(olivia, 'Inbox');
    await expect(row(olivia, 'Hire Pixel')).toContainText('It waits for a decision by the board.');
    await openWaiting(olivia, 'Hire Pixel');
    await decide(olivia, 'Approve', 'Welcome aboard');
    await expect(decision(olivia)).toContainText('Approved by Olivia Owner');
    await openAgent(adam, 'Pixel');
    await expect(agentStatus(adam)).toHaveText('Idle');
  });

  await test.step('Adam undoes a bad change to an agent', async () => {
    await openAgent(adam, 'Forge');
    await expect(section(adam, 'Instructions')).toContainText('merges at once');
    await openRevision(adam, 2);
    await button(adam, 'Roll back to revision 2').click();
    await field(question(adam), 'Reason').fill('Reviews stay');
    await answer(adam, 'Roll back');
    await expect(revisions(adam)).toHaveCount(4);
    await openTab(adam, 'Overview');
    await expect(section(adam, 'Instructions')).toContainText('asks for a review');
  });

  await test.step('Adam investigates with break-glass, and Olivia is told', async () => {
    expect(await visit(adam, deal.path)).toBe(404);
    await breakGlass(adam, 'A leak was reported');
    await expect(section(adam, 'Break-glass read')).toContainText('Buy Initech');
    await olivia.keyboard.press('Control+k');
    await find(olivia, 'buy initech', 'Buy Initech');
    await expect(comments(olivia)).toHaveText([/Adam Admin.*A leak was reported/s]);
  });

  await test.step('Olivia removes Maya, and takes over her private work', async () => {
    await goToSection(olivia, 'Members');
    await button(olivia, 'Remove Maya Member').click();
    await answer(olivia, 'Remove');
    await expect(heading(maya)).toHaveText('You are in no company');
    await goToSection(olivia, 'Ownerless work');
    await field(olivia, 'Select all').check();
    await choose(olivia, 'New owner', 'Olivia Owner');
    await button(olivia, 'Appoint owner').click();
    await answer(olivia, 'Appoint');
    await goToSection(olivia, 'Tasks');
    await expect(taskItem(olivia, 'Note what the audit missed')).toBeVisible();
    await visit(olivia, '/ACM/issues?status=done');
    await follow(olivia, 'Audit their code');
    await openPanel(olivia);
    await expect(reader(olivia, 'Olivia Owner')).toBeVisible();
    await expect(reader(olivia, 'Maya Member')).toHaveCount(0);
  });
});
