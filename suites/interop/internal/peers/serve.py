"""Serves a Python peer on the transport that its command line names."""

import socket
import sys


def serve(stdio, http, sse):
    """Calls stdio, or with -http or -sse serves the ASGI app that the function of that name returns."""
    new_app = sse if "-sse" in sys.argv else http if "-http" in sys.argv else None
    if new_app is None:
        return stdio()

    import uvicorn

    # Neither framework tells which port it got for port 0. asyncio sets TCP_NODELAY only if the protocol is named.
    listener = socket.socket(proto=socket.IPPROTO_TCP)
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    server = uvicorn.Server(uvicorn.Config(new_app(), log_level="warning"))
    print("peer listening at %s:%d" % listener.getsockname(), flush=True)
    server.run([listener])
