"""Proxies a call to the team's server, with its secrets masked."""

import asyncio
import re
from contextlib import suppress
from urllib.parse import quote, urlsplit

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, TextContent

from adapters.mcp.server import WORKSPACE_HEADER
from adapters.mcp.tools import Call
from memory_core.errors import LimitError, RelembraError
from memory_core.locations import is_loopback
from memory_core.redaction import redact

# Clients commonly give up on a call after a minute, and the agent should hear why before that.
SECONDS = 30.0
_CONNECT_SECONDS = 5
# No argument may be longer, and masking one only to have it refused would take seconds.
_MAX_TEXT = 1_000_000
# With the version known and a server that keeps no state, a call takes one request.
_PROTOCOL = "2026-07-28"
_ADDRESS = re.compile(r"https?://[\w.:\[\]-]+(/[\w./~-]*)?")
_NEW_TOKEN = "`/memory-connect` in the chat gives a token, and the line that installs it"
_NOT_OURS = "what answers there is not a Relembra server"


class ForwardingError(RelembraError):
    """The team's server refused the call, or did not take it."""


async def forward(url: str, token: str, call: Call, workspace: str) -> str:
    host = _host_of(url)
    arguments = await asyncio.to_thread(_arguments, call)
    try:
        result = await _ask(url, token, workspace, call.name, arguments, direct=is_loopback(host))
    except* (ForwardingError, MCPError, TimeoutError, httpx2.HTTPError, ValueError) as failures:
        cause = redact(_cause(failures, call))
        raise ForwardingError(f"The call to the team's server, {url}, failed: {cause}.") from None
    text = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
    if result.is_error:
        raise ForwardingError(text)
    return text


def _host_of(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if _ADDRESS.fullmatch(url) and parts.hostname and parts.port != 0:
            return parts.hostname
    raise ForwardingError(
        "The address of the team's server is not like https://memory.example.com. "
        "Correct RELEMBRA_URL, or run `relembra install` with another --url."
    )


def _arguments(call: Call) -> dict[str, object]:
    return {name: _masked(name, value) for name, value in call if value is not None}


def _masked(name: str, value: object) -> object:
    if isinstance(value, list):
        return [_masked(name, one) for one in value]
    if isinstance(value, str) and len(value) > _MAX_TEXT:
        raise LimitError(name, size=len(value), limit=_MAX_TEXT)
    return redact(value) if isinstance(value, str) else value


async def _ask(
    url: str, token: str, workspace: str, name: str, arguments: dict[str, object], *, direct: bool
) -> CallToolResult:
    if not re.fullmatch(r"[!-~]+", token):
        problem = "the token is malformed" if token else "there is no token"
        raise ForwardingError(f"{problem}. {_NEW_TOKEN}")
    async with (
        asyncio.timeout(SECONDS),
        httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {token}", WORKSPACE_HEADER: quote(workspace)},
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            event_hooks={"response": [_require_success]},
            # A proxy would look for the server on its own machine.
            transport=httpx2.AsyncHTTPTransport() if direct else None,
        ) as http,
        Client(
            streamable_http_client(f"{url}/mcp", http_client=http),
            mode=_PROTOCOL,
            validate_tool_results=False,
        ) as client,
    ):
        return await client.call_tool(name, arguments)


async def _require_success(response: httpx2.Response) -> None:
    """The SDK words every refusal alike, and the agent needs to know which it was."""
    if response.is_success:
        return
    said = ""
    await response.aread()
    with suppress(ValueError, AttributeError, KeyError):
        body = response.json()
        said = f" ({str(body.get('detail') or body['error']['message'])[:300].rstrip('.')})"
    if response.is_redirect:
        said = ", a redirect, which the token does not follow"
    raise ForwardingError(
        {
            401: f"it does not accept the token. {_NEW_TOKEN}",
            421: "it does not know itself by that name. Its operator must set RELEMBRA_PUBLIC_URL",
        }.get(response.status_code, f"it answered {response.status_code}{said}")
    )


def _cause(error: BaseException, call: Call) -> str:
    doubt = "" if call.effect == "reads" else ". It may have carried the call out all the same"
    match error:
        case BaseExceptionGroup():
            return _cause(error.exceptions[0], call)
        case ForwardingError():
            return str(error)
        case httpx2.ConnectError() | httpx2.ConnectTimeout() | httpx2.ProxyError():
            return f"it can't be reached ({str(error) or 'timed out'}). Nothing was sent or stored"
        case TimeoutError():
            return f"it did not answer in {SECONDS:g} s{doubt}"
        case httpx2.HTTPError():
            return f"the connection broke{doubt}"
    return _NOT_OURS
