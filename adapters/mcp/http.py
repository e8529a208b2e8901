"""MCP at `/mcp` of the team's server, whose guard has by now admitted the caller."""

import asyncio
import logging
from urllib.parse import unquote, urlsplit

from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette

from adapters.mcp import server
from adapters.mcp.handlers import answer
from adapters.mcp.tools import Call
from bot.outside.token_auth import require_workspace
from memory_core.errors import DatabaseError, NewerFormatError

log = logging.getLogger(__name__)

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def create_app(public_url: str | None) -> Starlette:
    """It keeps no state, so any replica can answer any request."""
    names = [*LOOPBACK, *filter(None, [urlsplit(public_url or "").hostname])]
    hosts = [f"[{name}]" if ":" in name else name for name in names]
    hosts += [f"{host}:*" for host in hosts]
    origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
    return server.create(_carry_out, {}).streamable_http_app(
        stateless_http=True,
        json_response=True,
        transport_security=TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins),
    )


async def _carry_out(call: Call, request: server.Request) -> str:
    assert request.request is not None
    caller, headers = request.request.state.caller, request.request.headers
    try:
        meant = unquote(headers.get(server.WORKSPACE_HEADER, ""))
        await asyncio.to_thread(require_workspace, caller, meant)
        return await asyncio.to_thread(answer, call, caller)
    except NewerFormatError:
        raise
    except DatabaseError as error:
        # Its text may name the database's address, which is the operator's business.
        log.warning("The tool %s failed: %s", call.name, error)
        raise DatabaseError(
            "The database is out of reach. Nothing was stored; try again."
        ) from None
