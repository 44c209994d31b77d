# mcp-conform client [--stdio] -- python driver.py
import asyncio, contextlib, sys

import httpx
from login import login
from mcp import ClientSession, McpError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client


async def main(server):
    async with httpx.AsyncClient(auth=login(server)) if server.startswith("http") else contextlib.nullcontext() as web:
        transport = streamable_http_client(server, http_client=web) if web else stdio_client(StdioServerParameters(command=server))
        async with transport as (read, write, *_), ClientSession(read, write) as session:
            await session.initialize()
            pages = [await session.list_tools()]
            while (cursor := pages[-1].nextCursor) is not None:
                pages.append(await session.list_tools(params=types.PaginatedRequestParams(cursor=cursor)))
            for tool in (tool for page in pages for tool in page.tools):
                with contextlib.suppress(McpError):
                    await session.call_tool(tool.name, {})


asyncio.run(main(sys.argv[-1]))
