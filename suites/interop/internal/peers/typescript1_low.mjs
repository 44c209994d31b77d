// A server on the low-level API of the TypeScript SDK 1.x. Its own handler answers an unknown tool with isError, as McpServer does.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const tools = ["hello", "goodbye"].map((name) => ({ name, annotations: { readOnlyHint: true }, inputSchema: { type: "object" } }));
const server = new Server({ name: "low-level-peer", version: "1.0.0" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, ({ params: { name } }) => {
  const isError = !tools.some((tool) => tool.name === name);
  return { isError, content: [{ type: "text", text: isError ? `Unknown tool: ${name}` : name }] };
});
await server.connect(new StdioServerTransport());
