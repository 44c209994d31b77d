// Follows the plan in its argument with the TypeScript SDK's client, and prints what it saw.
import { EventEmitter, once } from "node:events";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { url, command, revision, modern, plan } = JSON.parse(process.argv[2]);
const seen = { calls: [], reads: [], gets: [], progress: [] };
const names = (entries) => entries.map((entry) => entry.name);
const textOf = (blocks) => blocks.map((block) => block.text ?? "").join("");

const client = new Client(
  { name: "typescript-driver", version: "1.0.0" },
  {
    capabilities: { sampling: {}, elicitation: {}, roots: {} },
    ...(modern ? { versionNegotiation: { mode: { pin: revision } } } : { supportedProtocolVersions: [revision] }),
  },
);
client.setRequestHandler("sampling/createMessage", () => ({
  role: "assistant",
  model: "m",
  content: { type: "text", text: "an answer from the model" },
}));
client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "Ada" } }));
client.setRequestHandler("roots/list", () => ({ roots: [{ uri: "file:///project" }] }));

// The onprogress option would miss a notification that arrives in one read with the result.
const events = new EventEmitter();
client.setNotificationHandler("notifications/progress", ({ params }) => {
  seen.progress.push(params.progress);
  events.emit("progress");
});

await client.connect(
  url ? new StreamableHTTPClientTransport(new URL(url)) : new StdioClientTransport({ command: command[0], args: command.slice(1) }),
);
try {
  seen.revision = client.getNegotiatedProtocolVersion();
  seen.tools = names((await client.listTools()).tools);
  seen.resources = names((await client.listResources()).resources);
  seen.templates = names((await client.listResourceTemplates()).resourceTemplates);
  seen.prompts = names((await client.listPrompts()).prompts);
  for (const [i, { progress, ...params }] of plan.calls.entries()) {
    const awaited = seen.progress.length + progress;
    const result = await client.callTool(progress ? { ...params, _meta: { progressToken: `call-${i}` } } : params);
    if (result.isError) throw new Error(`${params.name} failed: ${textOf(result.content)}`);
    seen.calls.push(textOf(result.content));
    while (seen.progress.length < awaited) await once(events, "progress");
  }
  for (const uri of plan.reads) {
    seen.reads.push(textOf((await client.readResource({ uri })).contents));
  }
  for (const params of plan.gets) {
    seen.gets.push(textOf((await client.getPrompt(params)).messages.map((message) => message.content)));
  }
} finally {
  await client.close();
}
console.log(JSON.stringify(seen));
