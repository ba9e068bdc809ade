import { openAgent } from '../support/agents';
import { call } from '../support/api';
import { expect, test } from '../support/fixtures';
import { reload, section, submit, visit } from '../support/pages';
import { comments } from '../support/tasks';

test('a table keeps its alignment, and front matter is no heading', async ({ signIn }) => {
  const maya = await signIn('maya');
  await visit(maya, '/issues/ACM-5');
  const frontMatter = '---\ntitle: Costs\n---\n';
  const table = '| Item | State | Monthly price |\n|---|:-:|--:|\n| Domain | ok | 12 |';
  await submit(maya, 'Add comment', { Comment: frontMatter + table });

  const comment = comments(maya).filter({ hasText: 'Monthly price' });
  await expect(comment.getByRole('cell', { name: 'ok' })).toHaveCSS('text-align', 'center');
  await expect(comment.getByRole('cell', { name: '12' })).toHaveCSS('text-align', 'right');
  await expect(comment.locator('pre')).toHaveText('title: Costs');
  await expect(comment.getByRole('heading')).toHaveCount(0);
});

test('on a phone, a wide table scrolls and breaks no word', async ({ signIn }) => {
  const maya = await signIn('maya');
  const words = ['Infrastructure', 'Responsibilities', 'Recommendation', 'Accountability', 'Documentation'];
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const body = [line(words), line(words.map(() => '---')), line(words)].join('\n');
  await call(maya, 'POST', '/issues/ACM-5/comments', { body });
  await call(maya, 'PUT', '/issues/ACM-5/documents/costs', { body });
  await maya.setViewportSize({ width: 390, height: 800 });
  for (const path of ['/issues/ACM-5', '/issues/ACM-5/documents/costs']) {
    await visit(maya, path);
    const measured = await maya.getByRole('table').evaluate((table) => {
      const lines = [...table.querySelectorAll('td')].map((cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
      });
      table.scrollLeft = 50;
      return { lines, scrolled: table.scrollLeft, pageWidth: document.documentElement.scrollWidth };
    });
    expect(measured).toEqual({ lines: [1, 1, 1, 1, 1], scrolled: 50, pageWidth: 390 });
  }
});

test("an agent's page warns of a setting that has no effect", async ({ signIn }) => {
  const maya = await signIn('maya');
  await call(maya, 'PATCH', '/agents/forge', { runtimeConfig: { heartbeat: { cron: '0 9 * * *' } } });
  await openAgent(maya, 'Forge');
  const warnings = section(maya, 'Configuration').getByRole('note');
  await expect(warnings).toHaveText([/no effect: Timer › Cron/]);

  await call(maya, 'PATCH', '/agents/forge', { runtimeConfig: { heartbeat: { cron: null } } });
  await reload(maya);
  await expect(warnings).toHaveCount(0);
});
