// mcp-conform client [--stdio] -- node driver.mjs
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { login } from "./login.mjs";

const server = process.argv.at(-1);
const client = new Client({ name: "typescript-driver", version: "1.0.0" }, { versionNegotiation: { mode: "auto" } });
const open = () =>
  server.startsWith("http") ? new StreamableHTTPClientTransport(new URL(server), { authProvider: login(server) }) : new StdioClientTransport({ command: server });
// The SDK throws this error when it has sent the user to a login.
const again = (step) => step().catch((error) => (error instanceof UnauthorizedError ? step() : Promise.reject(error)));

await again(() => client.connect(open()));
try {
  for (const { name } of (await client.listTools()).tools) {
    await again(() => client.callTool({ name, arguments: {} })).catch(console.error);
  }
  await client.transport.terminateSession?.();
} finally {
  await client.close();
}
