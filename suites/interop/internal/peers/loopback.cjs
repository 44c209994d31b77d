// Preloaded with `node -r` into peers that call listen(port) and have no option for the host.
// It binds them to a free port of 127.0.0.1, and prints the address for the test to read.
"use strict";
const { Server } = require("node:net");

const listen = Server.prototype.listen;
Server.prototype.listen = function (...args) {
  this.once("listening", () => {
    const { address, port } = this.address();
    console.log(`peer listening at ${address}:${port}`);
  });
  return listen.call(this, { host: "127.0.0.1", port: 0 }, args.find((arg) => typeof arg === "function"));
};
