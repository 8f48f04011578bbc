// A scripted model on loopback, behind the APIs of Anthropic, OpenAI (Responses) and Gemini.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

// Each API lists a request's tools, and turns one call, or none, into a whole answer and a stream of events.
const anthropic = {
  path: /\/messages$/,
  tools: (request) => (request.tools ?? []).map(({ name, input_schema }) => ({ name, schema: input_schema })),
  answer(id, tool, input) {
    const block = tool ? { type: "tool_use", id, name: tool.name, input } : { type: "text", text: "Done." };
    const delta = tool ? { type: "input_json_delta", partial_json: JSON.stringify(input) } : { type: "text_delta", text: "Done." };
    const [stop_reason, usage] = [tool ? "tool_use" : "end_turn", { input_tokens: 1, output_tokens: 1 }];
    const whole = { id, type: "message", role: "assistant", model: "scripted", content: [block], stop_reason, usage };
    const events = [
      { type: "message_start", message: { ...whole, content: [], stop_reason: null } },
      { type: "content_block_start", index: 0, content_block: { ...block, ...(tool ? { input: {} } : { text: "" }) } },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
    return { whole, events };
  },
};

const openai = {
  path: /\/responses$/,
  tools: (request) =>
    [...(request.tools ?? []), ...request.input.flatMap((item) => item.tools ?? [])]
      .flatMap((tool) => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? [tool])
      .map(({ type, name = type, namespace, parameters }) => ({ name, namespace, schema: parameters })),
  answer(id, tool, input) {
    const item = tool
      ? { type: "function_call", call_id: id, name: tool.name, namespace: tool.namespace, arguments: JSON.stringify(input) }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done.", annotations: [] }] };
    Object.assign(item, { id, status: "completed" });
    const whole = { id, status: "completed", output: [item], usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
    const events = [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: whole },
    ];
    return { whole, events };
  },
};

const gemini = {
  path: /[gG]enerateContent$/,
  tools: (request) =>
    (request.tools ?? [])
      .flatMap((group) => group.functionDeclarations ?? [])
      .map(({ name, parametersJsonSchema }) => ({ name, schema: parametersJsonSchema })),
  answer(id, tool, input) {
    // Its client adds this parameter to every schema, and passes it on.
    const part = tool ? { functionCall: { id, name: tool.name, args: { ...input, wait_for_previous: true } } } : { text: "Done." };
    const whole = { candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] };
    return { whole, events: [whole] };
  },
};

const strings = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(strings));

/** Whether the model was sent this text, as it is or inside JSON. */
export const holds = (turn, text) =>
  strings(turn?.request).some((string) => string.includes(text) || string.includes(JSON.stringify(text).slice(1, -1)));

/** Whether the model was sent this PNG as an image, and not as part of a text. */
export const shows = (turn, png) => strings(turn?.request).some((string) => string.replace("data:image/png;base64,", "") === png);

/**
 * Starts a model that makes `calls` in turn, each a `[name, arguments]`, and then stops.
 * `turns` gathers the requests that offer tools, so the one after a call holds its result.
 */
export async function scriptedModel(t, calls, find = (tools, name) => tools.find((tool) => tool.name === name)) {
  const turns = [];
  const server = createServer(async (incoming, outgoing) => {
    const url = new URL(incoming.url, "http://localhost");
    const api = [anthropic, openai, gemini].find(({ path }) => path.test(url.pathname));
    if (!api || incoming.method !== "POST") return outgoing.writeHead(404).end();
    const request = await json(incoming);
    const tools = api.tools(request);
    // A request without tools asks for something on the side, such as a title.
    const [name, input] = (tools.length > 0 && calls[turns.push({ request, tools }) - 1]) || [];
    const { whole, events } = api.answer(`call_${turns.length}`, name && find(tools, name), input);
    if (!request.stream && url.searchParams.get("alt") !== "sse") {
      return outgoing.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(whole));
    }
    const lines = events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    outgoing.writeHead(200, { "content-type": "text/event-stream" }).end(lines.join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, turns };
}
