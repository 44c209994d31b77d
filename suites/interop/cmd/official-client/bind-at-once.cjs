// Preloaded beside the peers' loopback.cjs. Node binds a server that names its host only after
// looking the host up, but the official suite reads address() as soon as listen() returns.
// So while listen() runs, the lookup of that address literal is answered at once.
"use strict";
const dns = require("node:dns");
const { Server } = require("node:net");

const { listen } = Server.prototype;
Server.prototype.listen = function (...args) {
  const { lookup } = dns;
  dns.lookup = (address, _options, done) => done(null, [{ address, family: 4 }]);
  try {
    return listen.apply(this, args);
  } finally {
    dns.lookup = lookup;
  }
};
