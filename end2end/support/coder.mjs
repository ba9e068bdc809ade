// A process agent that commits. It follows the last line of its prompt that starts with "do: ", which is a shell
// command, so a task's description or a comment scripts it. It then commits all that changed, and closes its task.
//
// A line "read: ID" has it read that task first.

/* global fetch, process */

import { execFileSync } from 'node:child_process';
import { text } from 'node:stream/consumers';

const prompt = await text(process.stdin);

/** @param {string} word @returns {string | undefined} */
function lastLine(word) {
  return [...prompt.matchAll(new RegExp(`^${word}: (.*)$`, 'gm'))].at(-1)?.[1];
}

/** @param {string} method @param {string | undefined} task @param {object} [body] @returns {Promise<void>} */
async function call(method, task, body) {
  const headers = { authorization: `Bearer ${process.env.PAPERCLIP_API_KEY}`, 'content-type': 'application/json' };
  const reply = await fetch(`${process.env.PAPERCLIP_API_URL}/api/issues/${task}`, { method, headers, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(await reply.text());
}

if (lastLine('read')) await call('GET', lastLine('read'));
execFileSync('sh', ['-ec', lastLine('do') ?? 'false']);
execFileSync('git', ['add', '--all']);
execFileSync('git', ['commit', '--message', process.env.PAPERCLIP_WAKE_COMMENT_ID ? 'Answer the review' : 'Do the work']);
await call('PATCH', process.env.PAPERCLIP_TASK_ID, { status: 'done' });
