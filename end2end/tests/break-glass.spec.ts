import { call, recordCalls } from '../support/api';
import { expect, test } from '../support/fixtures';
import { choose, goToSection, heading, reload, row, section, visit } from '../support/pages';
import { breakGlass } from '../support/tasks';

const PRIVATE_TASK = '/issues/ACM-6';
const REASON = 'Legal hold: **urgent**, see [this](/nowhere) <b>now</b>';

test('an admin breaks the glass for one read, which the owner and the audit log show', async ({ signIn }) => {
  const [adam, maya, olivia] = [await signIn('adam'), await signIn('maya'), await signIn('olivia')];

  await test.step('only an admin gets the offer, whether or not the task exists', async () => {
    for (const path of ['/issues/ACM-999', PRIVATE_TASK]) {
      expect([await visit(adam, path), await visit(maya, path)]).toEqual([404, 404]);
      await expect(adam.getByText('Break-glass access')).toBeVisible();
      await expect(maya.getByText('Break-glass access')).toHaveCount(0);
    }
  });

  await test.step('the read outlasts what colleagues do, and ends with the page', async () => {
    await breakGlass(adam, REASON);
    await expect(section(adam, 'Break-glass read').getByRole('heading')).toHaveText('ACM-6 Acquire Globex');
    await recordCalls(adam);
    const askedAgain = adam.waitForResponse('**/rpc/get_task_page*');
    await call(maya, 'PATCH', '/issues/ACM-5', { priority: 'high', comment: 'Meanwhile' });
    await askedAgain;
    await recordCalls(adam);
    await expect(heading(adam)).toHaveText('ACM-6 Acquire Globex');
    expect(await reload(adam)).toBe(404);
    await expect(heading(adam)).toHaveText('Task not found');
    expect(await adam.content()).not.toContain('Globex');
  });

  await test.step('the owner sees a notice, with the reason as plain text', async () => {
    await visit(olivia, PRIVATE_TASK);
    const notice = row(section(olivia, 'Thread'), 'used break-glass access');
    await expect(notice).toContainText('Adam Admin');
    await expect(notice).toContainText(REASON);
    await expect(notice.locator('a, b, strong')).toHaveCount(0);
  });

  await test.step('the filters of the audit log find it', async () => {
    const events = olivia.getByRole('main').locator('tbody').getByRole('row');
    await goToSection(olivia, 'Audit log');
    await olivia.getByRole('link', { name: 'Break-glass reads' }).click();
    await expect(events).toHaveText([/Break-glass read.*ACM-6.*Adam Admin/s]);
    await choose(olivia, 'Who', 'Maya Member');
    await expect(olivia.getByText('No change matches these filters.')).toBeVisible();
    await choose(olivia, 'Who', 'Adam Admin');
    await expect(events).toHaveText([/Break-glass read.*ACM-6.*Adam Admin/s]);
  });
});
