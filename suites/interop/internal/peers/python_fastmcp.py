"""A quick start on fastmcp, with its defaults."""

from fastmcp import FastMCP
from mcp.types import ToolAnnotations

from serve import serve

server = FastMCP("fastmcp-peer")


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


serve(stdio=server.run, http=server.http_app, sse=lambda: server.http_app(transport="sse"))
