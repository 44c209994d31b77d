// The server of server.py, in zod. The argument picks the SDK and zod: "zod3", "zod4" or "sdk2".
const variant = process.argv[2];
const { z } = await import(variant === "zod3" ? "zod/v3" : "zod");
const { McpServer } = await import(variant === "sdk2" ? "@modelcontextprotocol/server" : "@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = await import(variant === "sdk2" ? "@modelcontextprotocol/server/stdio" : "@modelcontextprotocol/sdk/server/stdio.js");

const Place = z.object({ city: z.string().min(1), zip: z.string().regex(/^\d{5}$/) });
const Folder = z.object({ name: z.string(), children: z.array(z.lazy(() => Folder)) });
const Rule = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("tag"), tag: z.string() }),
  z.object({ kind: z.literal("age"), days: z.number().int().positive() }),
]);

const server = new McpServer({ name: "twin", version: "1.0.0" }, { instructions: "Search first." });
const unused = () => ({ content: [] });
server.registerTool("search", {
  description: "Finds notes.",
  annotations: { readOnlyHint: true },
  inputSchema: z.object({
    query: z.string().max(200).describe("What to look for."),
    limit: z.number().int().min(1).max(50).default(10),
    order: z.enum(["new", "old"]).default("new"),
    after: z.string().nullish(),
    ids: z.array(z.union([z.string(), z.number().int()])).max(5).nullish(),
  }),
  outputSchema: z.object({ total: z.number().int(), places: z.array(Place), next: z.string().nullable() }),
}, unused);
server.registerTool("file", {
  description: "Files notes.",
  inputSchema: z.object({
    origin: Place, goal: Place, tree: Folder, rule: Rule, weights: z.record(z.string(), z.number()), span: z.tuple([z.number(), z.number()]),
  }),
}, unused);
await server.connect(new StdioServerTransport());
