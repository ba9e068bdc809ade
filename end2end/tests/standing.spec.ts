import type { Locator, Page } from '@playwright/test';

import { call, type Created, failNext, holdBack } from '../support/api';
import { decide } from '../support/approvals';
import { expect, test } from '../support/fixtures';
import { chosenItem, waiting } from '../support/inbox';
import { button, field, goToSection, toast, visit } from '../support/pages';
import { runs } from '../support/runs';

function standing(page: Page): Locator {
  return page.getByRole('region', { name: 'Standing' });
}

test('a task says where it stands, a stall is tried again from the inbox, and a closed task offers to reopen', async ({ signIn }) => {
  const [maya, olivia] = [await signIn('maya'), await signIn('olivia')];
  const agent = await call(maya, 'POST', '/agents/demo-script/pause', {});
  const task = await call(maya, 'POST', '~/issues', { title: 'Renew the lease', status: 'todo', assigneeAgentId: agent.id });
  await visit(olivia, `/issues/${task.identifier}`);
  await goToSection(maya, 'Inbox');
  await expect(standing(olivia)).toContainText('Waits until its agent is resumed');

  const item = waiting(maya, 'Renew the lease');
  await test.step('a cancelled run reaches the inbox of whoever assigned the task', async () => {
    const [queued] = await call<Created[]>(olivia, 'GET', `/issues/${task.id}/live-runs`);
    await call(olivia, 'POST', `/heartbeat-runs/${queued.id}/cancel`, {});
    await expect(standing(olivia)).toContainText('It waits until Demo script is resumed.');
    await call(olivia, 'POST', `/agents/${agent.id}/resume`, {});
    await expect(standing(olivia)).toContainText("Demo script's run was cancelled by you. It waits for Maya Member.");
    await expect(item).toContainText("Demo script's run was cancelled by Olivia");
  });

  await test.step('trying again survives a failed request and a slow link', async () => {
    await item.click();
    const again = button(chosenItem(maya), 'Try again');
    await failNext(maya, 'try_again');
    await again.click();
    await expect(toast(maya)).toContainText('Cannot reach the server');
    const release = await holdBack(maya, 'try_again');
    await again.click();
    await expect(again).toHaveAttribute('aria-busy', 'true');
    release();
    await expect(again).toHaveCount(0);
    await expect(standing(olivia)).toContainText('Demo script waits for an approval.');
  });

  await standing(olivia).getByRole('link', { name: 'View the approval' }).click();
  await decide(olivia, 'Approve');
  await visit(maya, `/issues/${task.identifier}`);

  await test.step('a comment on the closed task wakes its agent only once it is reopened', async () => {
    await expect(maya.getByText('This task is closed, so a comment wakes nobody.')).toBeVisible();
    await expect(standing(maya)).toHaveCount(0);
    await call(maya, 'POST', `/agents/${agent.id}/pause`, {});
    await field(maya, 'Comment').fill('One more thing');
    await button(maya, 'Add comment').click();
    await button(maya, 'Reopen and wake it').click();
    await expect(standing(maya)).toContainText('is queued');

    await call(olivia, 'PATCH', `/issues/${task.id}`, { status: 'cancelled' });
    await field(maya, 'Comment').fill('And another');
    await button(maya, 'Reopen and comment').click();
    await expect(standing(maya)).toContainText('is queued');
    await expect(runs(maya).filter({ hasText: 'Queued' })).toHaveCount(1);
  });
});
