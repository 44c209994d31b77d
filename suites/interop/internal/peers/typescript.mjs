// A small MCP server on the TypeScript SDK v2, with its defaults and its Host and Origin guards.
import { createServer } from "node:http";
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer, ResourceTemplate } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const annotations = { readOnlyHint: true };
const text = (text) => ({ type: "text", text });
const readNote = (uri) => ({ contents: [{ uri: uri.href, mimeType: "text/plain", text: `The note at ${uri.href}` }] });

function add({ a, b }) {
  const structuredContent = { sum: a + b };
  return { content: [text(JSON.stringify(structuredContent))], structuredContent };
}

async function count({ mcpReq }) {
  const progressToken = mcpReq._meta?.progressToken;
  for (let progress = 1; progress <= 2 && progressToken !== undefined; progress++) {
    await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress, total: 2 } });
  }
  return { content: [text("counted")] };
}

function newServer() {
  const server = new McpServer({ name: "typescript-peer", version: "1.0.0" });
  const addends = z.object({ a: z.number(), b: z.number() });
  server.registerTool("add", { annotations, inputSchema: addends, outputSchema: z.object({ sum: z.number() }) }, add);
  server.registerTool("count", { annotations }, count);
  server.registerResource("welcome", "note://welcome", { mimeType: "text/plain" }, readNote);
  server.registerResource("day", new ResourceTemplate("note://days/{day}", { list: undefined }), {}, readNote);
  server.registerPrompt("greet", { argsSchema: z.object({ name: z.string().optional() }) }, ({ name }) => ({
    messages: [{ role: "user", content: text(`Say hello to ${name}`) }],
  }));
  return server;
}

if (process.argv.includes("-http")) {
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const serve = toNodeHandler(createMcpHandler(newServer));
  createServer((request, response) => guards.every((guard) => guard(request, response)) && serve(request, response)).listen(0, "127.0.0.1");
} else {
  serveStdio(newServer);
}
