"""One JSON request to a Relembra server, which ends in time whatever the server does."""

import _socket
import _thread
import json
import time
from urllib.parse import SplitResult, urlsplit

from adapters.agents.destination import Team
from adapters.agents.spool import encoded, masked
from memory_core.locations import is_loopback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NOT_OURS = "what answers there is not a Relembra server"

_MAX_ANSWER = 2**20
_CHUNK = 65536

# The status, the Retry-After header and the body.
_Answer = tuple[int, str, bytes]


class RequestError(Exception):
    """`status` is 0 if the server gave none, and `slow` says that we waited in vain."""

    def __init__(
        self, problem: str, status: int = 0, *, slow: bool = False, retry: int = 1
    ) -> None:
        super().__init__(problem)
        self.status, self.slow, self.retry = status, slow, retry


def call(
    server: Team, route: str, body: object, seconds: float, *, preload: str = ""
) -> "dict[str, Any]":
    """POST `body` under /api/v1, or GET if it is None. Redirects are not followed.

    The module `preload` is imported while a server on this machine works on the answer.
    """
    url = _checked(server, route)
    headers = {
        "Authorization": f"Bearer {server.token}",
        "Content-Type": "application/json",
        "User-Agent": "relembra-hook",
    }
    data = None if body is None else encoded(body)
    started = time.monotonic()
    try:
        if url.scheme == "http" and is_loopback(url.hostname):
            status, retry, content = _directly(url, headers, data, started + seconds, preload)
        else:
            status, retry, content = _by_urllib(url, headers, data, started + seconds)
    except TimeoutError:
        raise RequestError("it did not answer in time", slow=True) from None
    except OSError as error:
        slow = time.monotonic() - started > 0.25
        raise RequestError(f"it can't be reached ({error.strerror or error})", slow=slow) from None
    except ValueError:
        raise RequestError(NOT_OURS) from None
    try:
        answer = json.loads(content)
    except (ValueError, RecursionError):
        answer = None
    if status == 200 and isinstance(answer, dict):
        return answer
    if status == 200:
        raise RequestError(NOT_OURS)
    detail = answer.get("detail", "") if isinstance(answer, dict) else ""
    if 300 <= status < 400:
        detail = "a redirect, which the token does not follow"
    said = masked(str(detail).replace(server.token, "…"), 300).rstrip(".")
    raise RequestError(
        f"it answered {status}" + (f" ({said})" if said else ""),
        status,
        slow=time.monotonic() - started > 0.25,
        retry=max(1, int(retry[:6])) if retry.isdecimal() else 1,
    )


def _checked(server: Team, route: str) -> SplitResult:
    try:
        url = urlsplit(f"{server.url}/api/v1/{route}")
        sound = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        sound = False
    if not sound or not _is_word(server.url) or "@" in url.netloc:
        raise RequestError("its address is not like https://memory.example.com")
    if not _is_word(server.token):
        raise RequestError("the token is malformed" if server.token else "there is no token", 401)
    return url


def _is_word(text: str) -> bool:
    return bool(text) and text.isascii() and text.isprintable() and " " not in text


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds


def _directly(
    url: SplitResult, headers: dict[str, str], data: bytes | None, end: float, preload: str
) -> _Answer:
    """Importing http.client takes longer than all the rest of a hook. HTTP/1.0 has no chunks."""
    fields = headers | {"Host": url.netloc, "Content-Length": str(len(data or b""))}
    lines = [f"{'POST' if data else 'GET'} {url.path} HTTP/1.0", *map(": ".join, fields.items())]
    connection, received = _connect(url, end), b""
    try:
        connection.sendall("\r\n".join([*lines, "", ""]).encode() + (data or b""))
        if preload:
            __import__(preload)
        while len(received) < _MAX_ANSWER:
            connection.settimeout(_left(end))
            if not (chunk := connection.recv(_CHUNK)):
                break
            received += chunk
    finally:
        connection.close()
    head, _, content = received.partition(b"\r\n\r\n")
    first, *rest = head.decode("latin-1").lower().split("\r\n")
    _, status, *_ = first.split(" ")
    retry = next((line[12:].strip() for line in rest if line.startswith("retry-after:")), "")
    return int(status), retry, content


def _connect(url: SplitResult, end: float) -> _socket.socket:
    # As bytes, the name needs no codec to be loaded.
    host = (url.hostname or "").encode()
    failure = OSError("no address")
    for family, kind, _, _, address in _socket.getaddrinfo(
        host, url.port or 80, 0, _socket.SOCK_STREAM
    ):
        connection = _socket.socket(family, kind)
        try:
            connection.settimeout(_left(end))
            connection.connect(address)
            return connection
        except OSError as error:
            connection.close()
            failure = error
    raise failure


def _by_urllib(
    url: SplitResult, headers: dict[str, str], data: bytes | None, end: float
) -> _Answer:
    """In a thread, since no timeout bounds a name's look-up, or an answer that trickles in."""
    from urllib import request

    # With no other handlers, a redirect or an error is an answer like any other.
    opener = request.OpenerDirector()
    opener.add_handler(request.ProxyHandler({} if is_loopback(url.hostname) else None))
    opener.add_handler(request.HTTPHandler())
    opener.add_handler(request.HTTPSHandler())
    outcome: list[_Answer | Exception] = []
    done = _thread.allocate_lock()

    def send() -> None:
        try:
            with opener.open(request.Request(url.geturl(), data, headers), None, _left(end)) as got:
                retry = got.headers.get("Retry-After", "")
                outcome.append((got.status, retry, got.read(_MAX_ANSWER)))
        except OSError as error:
            cause = error.args[0] if error.args else None
            outcome.append(cause if isinstance(cause, OSError) else error)
        except Exception:
            outcome.append(ValueError())
        done.release()

    done.acquire()
    _thread.start_new_thread(send, ())
    if not done.acquire(timeout=_left(end)):
        raise TimeoutError
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]
