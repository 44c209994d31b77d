"""A quick start on the Python SDK, with its defaults."""

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations

from serve import serve

server = FastMCP("python-sdk-peer")


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


@server.resource("note://welcome")
def welcome() -> str:
    """The first note."""
    return "Welcome"


@server.resource("note://days/{day}")
def note(day: str) -> str:
    """The note of a day."""
    return f"The note of {day}"


@server.prompt()
def greet(name: str) -> str:
    """Asks for a greeting."""
    return f"Say hello to {name}"


serve(stdio=server.run, http=server.streamable_http_app, sse=server.sse_app)
