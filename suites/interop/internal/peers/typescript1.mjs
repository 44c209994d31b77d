// A quick start on the TypeScript SDK 1.x, with its defaults. On Streamable HTTP it has sessions only with -stateful.
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const text = (text) => ({ type: "text", text });

function newServer() {
  const server = new McpServer({ name: "typescript1-peer", version: "1.0.0" });
  const addends = { a: z.number(), b: z.number() };
  const definition = { description: "Adds two numbers.", annotations: { readOnlyHint: true }, inputSchema: addends, outputSchema: { sum: z.number() } };
  server.registerTool("add", definition, ({ a, b }) => ({
    content: [text(String(a + b))],
    structuredContent: { sum: a + b },
  }));
  server.registerResource("welcome", "note://welcome", {}, (uri) => ({ contents: [{ uri: uri.href, text: "Welcome" }] }));
  server.registerResource("day", new ResourceTemplate("note://days/{day}", { list: undefined }), {}, (uri, { day }) => ({
    contents: [{ uri: uri.href, text: `The note of ${day}` }],
  }));
  server.registerPrompt("greet", { argsSchema: { name: z.string() } }, ({ name }) => ({
    messages: [{ role: "user", content: text(`Say hello to ${name}`) }],
  }));
  return server;
}

// The HTTP modules load only here, so that they are no part of the start on stdio.
async function serveHTTP() {
  const { createMcpExpressApp } = await import("@modelcontextprotocol/sdk/server/express.js");
  const { StreamableHTTPServerTransport } = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
  const app = createMcpExpressApp();
  (has("-stateful") ? routeSessions : routeRequests)(app, StreamableHTTPServerTransport);
  app.listen(0, "127.0.0.1");
}

function routeSessions(app, Transport) {
  const sessions = new Map();
  app.all("/mcp", async (request, response) => {
    const id = request.get("Mcp-Session-Id");
    if (id !== undefined) {
      return sessions.get(id)?.handleRequest(request, response, request.body) ?? response.status(404).end();
    }
    const transport = new Transport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => sessions.set(id, transport),
      onsessionclosed: (id) => sessions.delete(id),
    });
    await newServer().connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
}

function routeRequests(app, Transport) {
  app.post("/mcp", async (request, response) => {
    const server = newServer();
    const transport = new Transport({ sessionIdGenerator: undefined });
    response.on("close", () => server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  app.all("/mcp", (_, response) => response.set("Allow", "POST").status(405).end());
}

async function serveSSE() {
  const { createMcpExpressApp } = await import("@modelcontextprotocol/sdk/server/express.js");
  const { SSEServerTransport } = await import("@modelcontextprotocol/sdk/server/sse.js");
  const app = createMcpExpressApp();
  const transports = new Map();
  app.get("/sse", async (_, response) => {
    const transport = new SSEServerTransport("/messages", response);
    transports.set(transport.sessionId, transport);
    response.on("close", () => transports.delete(transport.sessionId));
    await newServer().connect(transport);
  });
  app.post("/messages", (request, response) => transports.get(request.query.sessionId)?.handlePostMessage(request, response, request.body) ?? response.status(404).end());
  app.listen(0, "127.0.0.1");
}

const has = (flag) => process.argv.includes(flag);
await (has("-http") ? serveHTTP() : has("-sse") ? serveSSE() : newServer().connect(new StdioServerTransport()));
