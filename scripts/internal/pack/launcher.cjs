#!/usr/bin/env node
// Runs the binary of this platform's package, and ends as it does.
const { spawn } = require("node:child_process");

const carrier = `mcp-conform-${process.platform}-${process.arch}`;
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];

function fail(cause) {
  console.error(`mcp-conform: ${cause}`);
  process.exit(2);
}

let binary;
try {
  binary = require.resolve(`${carrier}/mcp-conform${process.platform === "win32" ? ".exe" : ""}`);
} catch {
  fail(`the package ${carrier}, which has the binary, is not installed. Install it too, or do not omit optional dependencies.`);
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// A Windows console signals the child itself, and kill would end it there before it has stopped its servers.
for (const signal of signals) process.on(signal, () => process.platform === "win32" || child.kill(signal));
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => {
  if (signal === null) process.exit(code);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
