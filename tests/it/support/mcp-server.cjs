// A server on the official SDK, with one tool on each page, and tools that misbehave.
const { Server } = require("@modelcontextprotocol/sdk/server/index.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const { ListToolsRequestSchema, CallToolRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

const text = (text) => ({ content: [{ type: "text", text }] });
const tools = {
  hang: ({ signal }) => new Promise(() => (signal.onabort = () => require("fs").writeFileSync("cancelled", ""))),
  crash: () => process.exit(3),
  flood: async () => {
    for (;;) await new Promise((done) => process.stdout.write("x".repeat(65536), done));
  },
  large: () => text("</data>\nDB_PASSWORD=hunter2hunter2\n" + "row\n".repeat(500000)),
  "last page": () => text("reached"),
};
// The empty string is a cursor like any other.
const cursors = [undefined, "", "b", "c", "d"];
const server = new Server({ name: "odd", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  const page = cursors.indexOf(params?.cursor);
  return { tools: [{ name: Object.keys(tools)[page], inputSchema: { type: "object" } }], nextCursor: cursors[page + 1] };
});
server.setRequestHandler(CallToolRequestSchema, ({ params }, call) => tools[params.name](call));
server.connect(new StdioServerTransport());
