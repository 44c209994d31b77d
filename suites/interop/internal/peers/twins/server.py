"""The server of server.mjs, in pydantic. The argument picks the SDK: "sdk" or "fastmcp"."""

import sys
from enum import Enum
from typing import Annotated, Literal

from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

if sys.argv[1] == "fastmcp":
    from fastmcp import FastMCP
else:
    from mcp.server.fastmcp import FastMCP


class Order(str, Enum):
    old = "old"
    new = "new"


class Place(BaseModel):
    zip: str = Field(pattern="^[0-9]{5}$")
    city: str = Field(min_length=1)


class Folder(BaseModel):
    name: str
    children: list["Folder"]


class ByTag(BaseModel):
    kind: Literal["tag"]
    tag: str


class ByAge(BaseModel):
    kind: Literal["age"]
    days: int = Field(ge=1)


class Found(BaseModel):
    total: int
    places: list[Place]
    next: str | None


server = FastMCP("twin", instructions="Search first.")


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def search(
    query: Annotated[str, Field(max_length=200, description="What to look for.")],
    limit: Annotated[int, Field(gt=0, le=50)] = 10,
    order: Order = Order.new,
    after: str | None = None,
    ids: Annotated[list[int | str], Field(max_length=5)] | None = None,
) -> Found:
    """Finds notes."""


@server.tool()
def file(
    origin: Place,
    goal: Place,
    tree: Folder,
    rule: Annotated[ByAge | ByTag, Field(discriminator="kind")],
    weights: dict[str, float],
    span: tuple[float, float],
):
    """Files notes."""


server.run()
