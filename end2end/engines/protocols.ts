// The four model protocols, as far as a scripted model has to speak them.

/** What every call reports. The input does not include the cached input. */
export const USAGE = { input: 3000, cached: 1000, output: 200 };

export interface ToolCall {
  id: string;
  name: string;
  /** Text, for a tool that takes no JSON. */
  input: object | string;
  namespace?: string;
}

export type Reply = ToolCall | string;

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each provider's own JSON
export type Json = any;

export interface Protocol {
  path: RegExp;
  /** What the tool that was called last has answered. */
  lastResult(request: Json): unknown;
  events(reply: Reply, request: Json): Json[];
}

const messages: Protocol = {
  path: /\/messages(\?|$)/,
  lastResult(request) {
    const blocks = request.messages.flatMap((message: Json) => message.content);
    return blocks.filter((block: Json) => block.type === 'tool_result').at(-1)?.content;
  },
  events(reply, { model }) {
    const isText = typeof reply === 'string';
    const block = isText ? { type: 'text', text: '' } : { type: 'tool_use', id: reply.id, name: reply.name, input: {} };
    const delta = isText
      ? { type: 'text_delta', text: reply }
      : { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) };
    const usage = { input_tokens: USAGE.input, cache_read_input_tokens: USAGE.cached, output_tokens: 1 };
    const message = { id: `msg_${crypto.randomUUID()}`, type: 'message', role: 'assistant', model, content: [], usage };
    return [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: isText ? 'end_turn' : 'tool_use' }, usage: { output_tokens: USAGE.output } },
      { type: 'message_stop' },
    ];
  },
};

function responseItem(reply: Reply): Json {
  if (typeof reply === 'string') {
    const content = [{ type: 'output_text', text: reply, annotations: [] }];
    return { type: 'message', id: `msg_${crypto.randomUUID()}`, role: 'assistant', content };
  }
  const call = { id: `item_${reply.id}`, call_id: reply.id, name: reply.name, namespace: reply.namespace, status: 'completed' };
  if (typeof reply.input === 'string') return { ...call, type: 'custom_tool_call', input: reply.input };
  return { ...call, type: 'function_call', arguments: JSON.stringify(reply.input) };
}

const responses: Protocol = {
  path: /\/responses$/,
  lastResult: (request) => request.input.filter((item: Json) => item.type?.endsWith('_call_output')).at(-1)?.output,
  events(reply, { model }) {
    const item = responseItem(reply);
    const response = { id: `resp_${crypto.randomUUID()}`, created_at: 1, model };
    const usage = {
      input_tokens: USAGE.input + USAGE.cached,
      input_tokens_details: { cached_tokens: USAGE.cached },
      output_tokens: USAGE.output,
      total_tokens: USAGE.input + USAGE.cached + USAGE.output,
    };
    const text = { type: 'response.output_text.delta', item_id: item.id, output_index: 0, content_index: 0, delta: reply };
    return [
      { type: 'response.created', response },
      { type: 'response.output_item.added', output_index: 0, item: { ...item, content: [] } },
      ...(typeof reply === 'string' ? [text] : []),
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response: { ...response, usage } },
    ];
  },
};

function chatChoice(reply: Reply): Json {
  if (typeof reply === 'string') return { delta: { role: 'assistant', content: reply }, finish_reason: 'stop' };
  const call = { index: 0, id: reply.id, type: 'function', function: { name: reply.name, arguments: JSON.stringify(reply.input) } };
  return { delta: { role: 'assistant', tool_calls: [call] }, finish_reason: 'tool_calls' };
}

const chatCompletions: Protocol = {
  path: /\/chat\/completions$/,
  lastResult: (request) => request.messages.filter((message: Json) => message.role === 'tool').at(-1)?.content,
  events(reply, request) {
    const chunk = { id: crypto.randomUUID(), object: 'chat.completion.chunk', created: 1, model: request.model };
    const usage = {
      prompt_tokens: USAGE.input + USAGE.cached,
      prompt_tokens_details: { cached_tokens: USAGE.cached },
      completion_tokens: USAGE.output,
    };
    const answer = { ...chunk, choices: [{ index: 0, ...chatChoice(reply) }] };
    // Like OpenAI, it reports usage only to a caller who asks.
    return request.stream_options?.include_usage ? [answer, { ...chunk, choices: [], usage }] : [answer];
  },
};

const generateContent: Protocol = {
  path: /:(streamG|g)enerateContent/,
  lastResult(request) {
    const parts = request.contents.flatMap((content: Json) => content.parts);
    return parts.filter((part: Json) => part.functionResponse).at(-1)?.functionResponse.response;
  },
  events(reply) {
    const part = typeof reply === 'string' ? { text: reply } : { functionCall: { name: reply.name, args: reply.input } };
    const usageMetadata = {
      promptTokenCount: USAGE.input + USAGE.cached,
      cachedContentTokenCount: USAGE.cached,
      candidatesTokenCount: USAGE.output,
      totalTokenCount: USAGE.input + USAGE.cached + USAGE.output,
    };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }], usageMetadata }];
  },
};

export const PROTOCOLS = [messages, responses, chatCompletions, generateContent];

export function eventStream(protocol: Protocol, events: Json[]): string {
  const frames = events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
  return frames.join('') + (protocol === chatCompletions ? 'data: [DONE]\n\n' : '');
}
