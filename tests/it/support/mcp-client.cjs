// Makes some calls of `xchat mcp` with an official client, and prints the tools and the results as JSON.
const [revision, xchat, calls] = process.argv.slice(2);
const isNewest = revision === "newest";
const { Client } = require(isNewest ? "@modelcontextprotocol/client" : "@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require(isNewest ? "@modelcontextprotocol/client/stdio" : "@modelcontextprotocol/sdk/client/stdio.js");

(async () => {
  const options = isNewest ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(new StdioClientTransport({ command: xchat, args: ["mcp"], env: process.env }));
  const told = [(await client.listTools()).tools.map((tool) => tool.name).join(" ")];
  for (const [name, given] of JSON.parse(calls)) {
    const { content, isError } = await client.callTool({ name, arguments: given });
    told.push((isError ? "ERROR " : "") + content[0].text);
  }
  console.log(JSON.stringify(told));
  await client.close();
})();
