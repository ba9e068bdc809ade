// A small ACP program that stands in for an engine in tests. Start it as `node stand-in.mjs [--stdio-mcp]`.
//
// It carries out the last group of lines in its prompt that start with "do: ", so a task's description or a comment
// scripts it. With no such lines, it does `model`. Its answer is whatever it says after its last tool call.
//
//   do: say TEXT          says it; `think` is the same for a thought
//   do: plan A; B         shows a plan
//   do: model             calls its model once, and says the reply. An error ends the turn.
//   do: shell COMMAND     asks permission, and runs the command as a tool call
//   do: write FILE TEXT   writes the file as a tool call, with a diff
//   do: tool NAME JSON    calls one of Foldback's tools. $TASK stands for the run's task.
//   do: report            says, as JSON, its prompt, the number of this turn in its session, and each tool call's result
//   do: stop REASON       ends the turn for this reason
//   do: exit CODE         exits
//   do: hang              never answers
//   do: on REASON …       does the rest of the line only if it was woken for this reason

/* global fetch, Headers, process */

import { exec, execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import readline from 'node:readline';

const env = process.env;
/** @type {Map<number, (result: any) => void>} */
const waiting = new Map();
/** @type {string[]} */
const results = [];
/** @type {{id: string, mcp: any}} */
const session = { id: '', mcp: undefined };
let lastId = 0;

/** @param {object} message */
function send(message) {
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
}

/** @param {object} update */
function tell(update) {
  send({ method: 'session/update', params: { sessionId: session.id, update } });
}

/** In pieces, as a model streams. @param {string} text @param {string} [sessionUpdate] */
function say(text, sessionUpdate = 'agent_message_chunk') {
  for (const piece of text.match(/.{1,16}/gsu) ?? []) {
    tell({ sessionUpdate, content: { type: 'text', text: piece } });
  }
}

/** @param {object} toolCall @returns {Promise<boolean>} */
async function isAllowed(toolCall) {
  const options = ['reject_once', 'allow_always', 'allow_once'].map((kind) => ({ optionId: kind, name: kind, kind }));
  const id = ++lastId;
  send({ id, method: 'session/request_permission', params: { sessionId: session.id, toolCall, options } });
  const result = await new Promise((resolve) => waiting.set(id, resolve));
  return result.outcome.optionId === 'allow_once';
}

/**
 * @param {{title: string, kind: string, rawInput: object}} call
 * @param {(toolCallId: string) => Promise<{failed?: boolean, text: string, diff?: object}>} work
 */
async function useTool(call, work) {
  const toolCallId = `call-${++lastId}`;
  tell({ sessionUpdate: 'tool_call', toolCallId, status: 'in_progress', ...call });
  const { failed, text, diff } = await work(toolCallId);
  results.push(text);
  const content = [diff ? { type: 'diff', ...diff } : { type: 'content', content: { type: 'text', text } }];
  tell({ sessionUpdate: 'tool_call_update', toolCallId, status: failed ? 'failed' : 'completed', content });
}

/** @param {string} command */
function shell(command) {
  return useTool({ title: command, kind: 'execute', rawInput: { command } }, async (toolCallId) => {
    if (!(await isAllowed({ toolCallId }))) return { failed: true, text: 'Not allowed' };
    return new Promise((resolve) => {
      exec(command, (error, stdout, stderr) => resolve({ failed: error !== null, text: stdout + stderr }));
    });
  });
}

/** @param {string} path @param {string} newText */
function write(path, newText) {
  return useTool({ title: `Write ${path}`, kind: 'edit', rawInput: { path } }, async () => {
    const oldText = fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : null;
    fs.writeFileSync(path, newText);
    return { text: 'Written', diff: { path, oldText, newText } };
  });
}

/** @param {{name: string, value: string}[]} pairs @returns {Record<string, string>} */
function byName(pairs) {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
}

/** @param {string} body @returns {Promise<any>} */
async function callMcp(body) {
  const { mcp } = session;
  if (mcp.command) {
    return JSON.parse(execFileSync(mcp.command, mcp.args, { env: byName(mcp.env), input: `${body}\n`, encoding: 'utf8' }));
  }
  const headers = { ...byName(mcp.headers), 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return (await fetch(mcp.url, { method: 'POST', headers, body })).json();
}

/** @param {string} name @param {string} json */
function tool(name, json) {
  const rawInput = JSON.parse(json.replaceAll('$TASK', env.PAPERCLIP_TASK_ID ?? '') || '{}');
  return useTool({ title: name, kind: 'other', rawInput }, async () => {
    const reply = await callMcp(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: rawInput } }));
    if (!reply.result) return { failed: true, text: JSON.stringify(reply) };
    const texts = reply.result.content.map((/** @type {{text: string}} */ block) => block.text);
    return { failed: reply.result.isError, text: texts.join('\n') };
  });
}

/**
 * Like some real engines, it reports a model's error as an ordinary answer.
 * @param {string} prompt @returns {Promise<boolean>} Whether the model answered.
 */
async function askModel(prompt) {
  const isAnthropic = Boolean(env.ANTHROPIC_BASE_URL);
  const url = isAnthropic ? `${env.ANTHROPIC_BASE_URL}/v1/messages` : `${env.OPENAI_BASE_URL}/chat/completions`;
  const headers = new Headers({ 'content-type': 'application/json' });
  if (isAnthropic) headers.set('x-api-key', env.ANTHROPIC_API_KEY ?? '');
  else headers.set('authorization', `Bearer ${env.OPENAI_API_KEY}`);
  const body = JSON.stringify({ model: env.FOLDBACK_MODEL, max_tokens: 100, messages: [{ role: 'user', content: prompt }] });
  const response = await fetch(url, { method: 'POST', headers, body });
  if (!response.ok) {
    say(`The model answered ${response.status}`);
    return false;
  }
  const reply = await response.json();
  say(isAnthropic ? reply.content[0].text : reply.choices[0].message.content);
  return true;
}

/** @param {string} text @returns {[string, string]} */
function firstWordAndRest(text) {
  const [word, ...rest] = text.split(' ');
  return [word, rest.join(' ')];
}

/** @param {string} prompt @returns {Promise<{stopReason: string}>} */
async function takeTurn(prompt) {
  const file = `${env.HOME}/session-${session.id}`;
  const turn = Number(fs.readFileSync(file, 'utf8')) + 1;
  fs.writeFileSync(file, String(turn));
  const script = prompt.match(/(^do: .*\n?)+/gm)?.at(-1) ?? 'do: model';
  for (const line of script.trim().split('\n')) {
    const [verb, rest] = firstWordAndRest(line.replace(`on ${env.PAPERCLIP_WAKE_REASON} `, '').slice('do: '.length));
    const entries = rest.split('; ').map((content) => ({ content, priority: 'medium', status: 'pending' }));
    if (verb === 'say') say(rest);
    if (verb === 'think') say(rest, 'agent_thought_chunk');
    if (verb === 'plan') tell({ sessionUpdate: 'plan', entries });
    if (verb === 'model' && !(await askModel(prompt))) break;
    if (verb === 'shell') await shell(rest);
    if (verb === 'write') await write(...firstWordAndRest(rest));
    if (verb === 'tool') await tool(...firstWordAndRest(rest));
    if (verb === 'report') say(JSON.stringify({ prompt, turn, results }));
    if (verb === 'stop') return { stopReason: rest };
    if (verb === 'exit') process.exit(Number(rest));
    if (verb === 'hang') await new Promise(() => {});
  }
  return { stopReason: 'end_turn' };
}

/** @param {string} method @param {any} params @returns {Promise<object>} */
async function answer(method, params) {
  if (method === 'initialize') {
    const mcpCapabilities = { http: !process.argv.includes('--stdio-mcp') };
    return { protocolVersion: 1, agentCapabilities: { loadSession: true, mcpCapabilities } };
  }
  if (method === 'session/prompt') return takeTurn(params.prompt[0].text);
  session.mcp = params.mcpServers[0];
  session.id = params.sessionId ?? randomUUID();
  const file = `${env.HOME}/session-${session.id}`;
  if (method === 'session/load') say(`A replay of ${fs.readFileSync(file, 'utf8')} turns`);
  else fs.writeFileSync(file, '0');
  return { sessionId: session.id };
}

const input = readline.createInterface({ input: process.stdin });
input.on('close', () => process.exit(0));
input.on('line', (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return waiting.get(id)?.(result);
  if (id === undefined) return;
  answer(method, params).then(
    (value) => send({ id, result: value }),
    (error) => send({ id, error: { code: -32603, message: error.message } }),
  );
});
