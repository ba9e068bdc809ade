import type { Page } from '@playwright/test';

import { expectAccessible } from '../support/accessibility';
import { call, type Created, failNext, grant, holdBack, loseNextReply, setVisibility } from '../support/api';
import { askForChanges, branch, changedFile, CODER, diffLines, pushState, repositoryDialog, requestField } from '../support/code';
import { test as base, expect } from '../support/fixtures';
import { type GitRemote, startGitRemote, TOKEN, USERNAME } from '../support/git';
import { answer, button, expectFocus, field, heading, property, question, reload, submit, visit } from '../support/pages';
import { comments } from '../support/tasks';

const test = base.extend<{ remote: GitRemote }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  remote: async ({}, use) => {
    const remote = await startGitRemote();
    await use(remote);
    await remote.stop();
  },
  flags: async ({ remote }, use) => {
    await use({ ...CODER, '--allow-repository': remote.folder, '--allow-origin': remote.origin });
  },
});

/** Gives Forge a task in the project Website. */
async function assign(page: Page, description: string, more: object = {}): Promise<Created> {
  const [project, forge] = [await call(page, 'GET', '/projects/website'), await call(page, 'GET', '/agents/forge')];
  return call(page, 'POST', '~/issues', { title: 'Greet the visitor', description, projectId: project.id, assigneeAgentId: forge.id, ...more });
}

/** It fits a phone, and axe finds nothing serious on it in either theme. */
async function audit(page: Page, name: string): Promise<void> {
  for (const [colorScheme, width] of [['dark', 390], ['light', 1280]] as const) {
    await expectAccessible(page, name, colorScheme, width);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.${colorScheme}.png`, fullPage: true });
  }
}

test('a repository is connected, and its first branch is reviewed, changed and pushed', async ({ signIn, remote }) => {
  const [olivia, victor] = [await signIn('olivia'), await signIn('victor')];
  await remote.commit('main', 'greet.js', 'export function greet(name) {\n  return "Hi, " + name;\n}\n');
  await visit(victor, '/projects/website');

  await test.step('each mistake is explained beside its field', async () => {
    await visit(olivia, '/projects/website');
    await button(olivia, 'Connect repository').click();
    const form = repositoryDialog(olivia);
    await expect(form.getByRole('note')).toContainText('Everyone in the company can read this code');
    const mistakes = [
      ['Address', { Address: `${remote.folder}/missing.git` }, /repository/],
      ['Access token', { Address: remote.url, 'User name': USERNAME, 'Access token': 'wrong' }, /refused the credential/],
      ['Base branch', { 'Access token': TOKEN, 'Base branch': 'trunk' }, /no branch named trunk/],
    ] as const;
    for (const [label, fields, problem] of mistakes) {
      await submit(form, 'Connect', fields);
      await expect(field(form, label)).toHaveAttribute('aria-invalid', 'true');
      await expect(form.getByRole('alert')).toHaveText(problem);
    }
    await audit(olivia, 'repository');
    await submit(form, 'Connect', { 'Base branch': '', 'Commit name': 'Acme Bot' });
    await expect(form).toBeHidden();
  });

  await test.step('its token is kept but not shown, and a reader sees only the facts', async () => {
    await button(olivia, 'app').click();
    await expect(field(olivia, 'Base branch')).toHaveValue('main');
    await expect(field(olivia, 'Access token')).toHaveValue('');
    // The open form follows a change from elsewhere, so saving it cannot undo that by accident.
    const pushesAutomatically = repositoryDialog(olivia).getByRole('checkbox', { name: 'Push the branches of open tasks automatically' });
    await call(olivia, 'PUT', '/projects/website/repository', { url: remote.url, username: USERNAME, commitName: 'Acme Bot', autoPush: false });
    await expect(pushesAutomatically).not.toBeChecked();
    await pushesAutomatically.check();
    await submit(repositoryDialog(olivia), 'Save', { 'Commit email': 'bot@example.com' });
    await expect(repositoryDialog(olivia)).toBeHidden();
    await button(victor, 'app').click();
    await expect(property(repositoryDialog(victor), 'Address')).toHaveText(remote.url);
    await expect(repositoryDialog(victor).getByRole('textbox')).toHaveCount(0);
  });

  const script = [
    'sed -i s/Hi/Hello/ greet.js',
    'git mv README.md GUIDE.md',
    String.raw`printf '\0\1' > logo.png`,
    String.raw`printf '<b>bold</b> \342\200\256 %0300d' 0 > notes.txt`,
  ];
  const task = await assign(olivia, `do: ${script.join('; ')}`, { status: 'backlog' });
  await visit(olivia, `/issues/${task.identifier}`);
  await visit(victor, `/issues/${task.identifier}`);
  await expect(branch(olivia)).toHaveCount(0);
  await call(olivia, 'PATCH', `/issues/${task.id}`, { status: 'todo' });

  await test.step('the diff arrives on the open task, and its text stays text', async () => {
    await expect(diffLines(changedFile(olivia, 'greet.js'), 'added')).toHaveText('  return "Hello, " + name;');
    await expect(changedFile(olivia, 'greet.js').locator('mark')).toHaveText(['Hi', 'Hello']);
    await expect(changedFile(olivia, 'GUIDE.md')).toContainText(/README\.md → GUIDE\.md\s*Renamed/);
    await expect(changedFile(olivia, 'logo.png')).toContainText('A binary file');
    await expect(diffLines(changedFile(olivia, 'notes.txt'), 'added')).toContainText('<b>bold</b> U+202E 000');
    await expect(changedFile(olivia, 'notes.txt')).toContainText(/Invisible characters.*No line break/);
    await expect(pushState(olivia)).toHaveText('Pushed');
    await branch(olivia).getByText('1 commit', { exact: true }).click();
    await expect(branch(olivia).getByRole('list', { name: 'Commits' })).toContainText(/Do the work\s*Acme Bot/);
    await expect(changedFile(victor, 'greet.js')).toBeVisible();
    await expect(victor.getByRole('button', { name: /^Quote|^Ask for changes/ })).toHaveCount(0);
  });

  await test.step('a line is quoted from the keyboard, and the request outlives a reload and a lost reply', async () => {
    await button(changedFile(olivia, 'greet.js'), 'Quote unchanged line 1').focus();
    for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await olivia.keyboard.press(key);
    await expectFocus(requestField(olivia));
    await olivia.keyboard.insertText('Be warmer.\n\ndo: sed -i s/Hello/Welcome/ greet.js');
    await expect(branch(olivia)).toContainText(`This reopens ${task.identifier} with a comment, and wakes Forge.`);
    await audit(olivia, 'review');
    await reload(olivia);
    await expect(requestField(olivia)).toHaveValue(/^`greet.js`, line 2:\n```diff\n\+ {2}return "Hello, " \+ name;\n```\nBe warmer/);

    await loseNextReply(olivia, 'add_comment');
    await button(olivia, 'Send request').click();
    await expect(branch(olivia).getByRole('alert')).toContainText('Cannot reach the server');
    await button(olivia, 'Send request').click();
    await expect(requestField(olivia)).toBeHidden();
    const quotation = comments(victor).locator('pre > code', { hasText: 'return "Hello, "' });
    await expect(quotation).toHaveCount(1);
    await expect(quotation).toHaveCSS('white-space', 'pre-wrap');
  });

  await test.step('the agent answers, and both people and the remote get its commit', async () => {
    await expect(diffLines(changedFile(victor, 'greet.js'), 'added')).toContainText('Welcome');
    await expect(branch(olivia)).toContainText('2 commits');
    await expect(pushState(olivia)).toHaveText('Pushed');
    await olivia.getByRole('link', { name: 'Open the branch' }).click();
    await expect(heading(olivia)).toHaveText(new RegExp(`^foldback/${task.identifier}-`));
    expect(await remote.git('show', `${await heading(olivia).innerText()}:greet.js`)).toContain('Welcome');
  });
});

test('a private branch is pushed by its manager, at the commit that they saw', async ({ signIn, remote }) => {
  const [olivia, maya] = [await signIn('olivia'), await signIn('maya')];
  await call(olivia, 'PUT', '/projects/website/repository', { url: remote.url, username: USERNAME, token: TOKEN });
  const task = await assign(olivia, 'do: echo 49 > price.txt', { visibility: 'private' });
  const revoke = await grant(olivia, task.id, 'Maya Member');
  await visit(olivia, `/issues/${task.identifier}`);
  await visit(maya, `/issues/${task.identifier}`);

  await test.step('a grantee reviews it, and is told why she cannot push', async () => {
    await expect(diffLines(changedFile(maya, 'price.txt'), 'added')).toHaveText('49');
    await expect(branch(maya)).toContainText('a manager has to push it');
    await expect(button(maya, 'Push')).toHaveCount(0);
  });

  await test.step('a commit that is made while the manager reads the question is not pushed', async () => {
    await expect(diffLines(changedFile(olivia, 'price.txt'), 'added')).toHaveText('49');
    await button(olivia, 'Push').click();
    await expect(question(olivia)).toContainText(`to ${remote.url}. Everyone who can read that repository will see these commits`);
    await expect(question(olivia).getByRole('listitem')).toHaveText([/Do the work/]);
    await audit(olivia, 'push');
    await askForChanges(maya, 'do: echo 59 > price.txt');
    await expect(diffLines(changedFile(maya, 'price.txt'), 'added')).toHaveText('59');
    await answer(olivia, 'Push');
    await expect(branch(olivia).getByRole('alert')).toContainText("not the branch's newest commit");
    expect(await remote.branches()).toEqual(['main']);
  });

  await test.step('a push that the remote refuses says why, and is tried again', async () => {
    await expect(diffLines(changedFile(olivia, 'price.txt'), 'added')).toHaveText('59');
    remote.status = 403;
    await button(olivia, 'Push').click();
    await expect(question(olivia)).toContainText('The branch has changed since you opened this page.');
    await answer(olivia, 'Push');
    await expect(pushState(olivia)).toHaveText('Push failed');
    await expect(branch(olivia)).toContainText('The remote refused');
    remote.status = undefined;
    await button(branch(olivia), 'Try again').click();
    await answer(olivia, 'Push');
    await expect(pushState(maya)).toHaveText('Pushed');
    const [name] = await remote.branches();
    expect(await remote.git('show', `${name}:price.txt`)).toBe('59');
  });

  await test.step('its page empties when her share ends, even in a hidden tab', async () => {
    await maya.getByRole('link', { name: 'Open the branch' }).click();
    await expect(heading(maya)).toHaveText(/^foldback\//);
    await expect(changedFile(maya, 'price.txt')).toBeVisible();
    await setVisibility(maya, 'hidden');
    await revoke();
    await expect(heading(maya)).toHaveText('Branch not found');
  });

  await test.step('code that is more private than its task is quoted there only after a warning', async () => {
    const open = await assign(olivia, `read: ${task.id}\n\ndo: echo 59 > banner.txt`);
    await visit(maya, `/issues/${open.identifier}`);
    await visit(olivia, `/issues/${open.identifier}`);
    await button(changedFile(olivia, 'banner.txt'), 'Quote added line 1').click();
    await expect(branch(olivia).getByRole('note')).toContainText('may be unable to read this branch');
    await button(olivia, 'Send request').click();
    await expect(question(olivia)).toContainText(`Quote private code on ${open.identifier}?`);
    await answer(olivia, 'Cancel');
    await expect(requestField(olivia)).toHaveValue(/\+59/);
    expect(await call(olivia, 'GET', `/issues/${open.id}/comments`)).toEqual([]);
    await expect(branch(maya)).toHaveCount(0);
  });
});

test('a huge diff is fetched when it is asked for, and says what is cut', async ({ signIn, remote }) => {
  const olivia = await signIn('olivia');
  await call(olivia, 'PUT', '/projects/website/repository', { url: remote.path });
  const task = await assign(olivia, 'do: seq 5000 > big.txt; echo small > small.txt');
  await visit(olivia, `/issues/${task.identifier}`);
  await expect(branch(olivia).getByRole('img', { name: 'Lines: 5001 added, 0 removed' })).toBeVisible();

  await failNext(olivia, 'get_branch_diff');
  await button(olivia, 'Show changes').click();
  await expect(branch(olivia).getByRole('alert')).toContainText('Cannot reach the server');
  await button(branch(olivia), 'Try again').click();
  await expect(branch(olivia).getByRole('note')).toContainText('This diff is cut: 1 file is not shown in full');

  const release = await holdBack(olivia, 'get_branch_diff');
  await olivia.getByRole('link', { name: 'Open the branch' }).click();
  await expect(heading(olivia)).toHaveText(/^foldback\//);
  await expect(olivia.getByRole('progressbar', { name: 'Loading' })).toBeVisible();
  release();
  await expect(diffLines(changedFile(olivia, 'small.txt'), 'added')).toHaveText('small');

  await reload(olivia);
  const big = changedFile(olivia, 'big.txt');
  await expect(big.locator('summary')).toContainText('Cut');
  await expect(diffLines(big, 'added')).toHaveCount(0);
  await audit(olivia, 'branch');
  await big.locator('summary').click();
  await expect(diffLines(big, 'added')).toHaveCount(2000);
  await expect(big).toContainText("some of this file's text is left out");
  await big.getByLabel('Quote added line 1500').click();
  await expect(requestField(olivia)).toHaveValue(/line 1500:\n```diff\n\+1500\n/);
  await expect(requestField(olivia)).toBeInViewport();
  await expect(diffLines(big, 'added').nth(1499)).toBeInViewport();

  await test.step('without its repository, the branch can still be read', async () => {
    await visit(olivia, '/projects/website');
    await button(olivia, 'app').click();
    await field(olivia, 'Address').fill(remote.url);
    await expect(repositoryDialog(olivia)).toContainText('A new address is a new repository.');
    await button(olivia, 'Remove').click();
    await answer(olivia, 'Remove');
    await expect(button(olivia, 'Connect repository')).toBeVisible();
    await expect(repositoryDialog(olivia)).toBeHidden();
    await visit(olivia, `/issues/${task.identifier}`);
    await expect(branch(olivia)).toContainText('2 files');
  });
});
