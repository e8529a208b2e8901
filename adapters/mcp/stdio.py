"""MCP for the one client that started this process."""

import asyncio
from collections.abc import Callable
from typing import Any

from mcp.server import Server
from mcp.server.stdio import stdio_server

from adapters.mcp import server
from adapters.mcp.defaults import Placer
from adapters.mcp.local import Local
from adapters.mcp.proxy import forward
from adapters.mcp.tools import Call


def create(placer: Placer, team: Callable[[], tuple[str, str] | None], local: Local) -> Server[Any]:
    """`team` gives a URL and a token. It is asked at each call, so a new token needs no restart."""

    async def carry_out(call: Call, _request: server.Request) -> str:
        remote = await asyncio.to_thread(team)
        placed = await asyncio.to_thread(placer.placed, call)
        if remote:
            text = await forward(*remote, placed.call, placed.workspace)
        else:
            text = await asyncio.to_thread(local.answer, placed)
        return f"{text}\n{placed.remark}".rstrip()

    return server.create(carry_out, placer.reworded())


async def serve(created: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await created.run(incoming, outgoing, created.create_initialization_options())
