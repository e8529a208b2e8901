"""The base of every stand-in: an aiohttp server on loopback, in a thread of its own."""

import asyncio
import threading
import time
from contextlib import contextmanager

from aiohttp import web


def eventually(probe, what="it", seconds=40):
    """Return the probe's first true result. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return result


class Loopback:
    """`faults` lists what the client did wrong, and has to be empty when a test ends.

    `trouble` is asked about each request's path. It may name a status to answer with instead; a
    504 or 520 comes after the request has been carried out. `has_body` tells of that request.
    """

    def routes(self):
        raise NotImplementedError

    def __enter__(self):
        self.faults, self.trouble, self._held = [], lambda _path: None, None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.port = self.run(self._start())
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *_):
        self.run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(30)

    @contextmanager
    def at_once(self):
        """What this thread pushes within the block is held, and then goes out in one burst."""
        held = []
        self._held = (threading.get_ident(), held)
        yield
        self._held = None

        async def burst():
            for work in held:
                await work

        self.run(burst())

    def push(self, work):
        if self._held and self._held[0] == threading.get_ident():
            self._held[1].append(work)
        else:
            self.run(work)

    async def _start(self):
        @web.middleware
        async def troubled(request, handler):
            if request.content_length:
                # `trouble` may kill the client, and a body that is still awaited is then lost.
                await request.read()
            self.has_body = request.body_exists
            status = self.trouble(request.path)
            answer = await handler(request) if status in (None, 504, 520) else None
            if status is None:
                return answer
            body = b'{"ok": false, "error": "ratelimited", "retry_after": 1}'
            headers = {
                "Retry-After": "1",
                "Via": "1.1 stand-in",
                "Content-Type": "application/json",
            }
            if status == 429:
                return web.Response(status=429, body=body, headers=headers)
            return web.Response(status=status, text="<html>Something went wrong</html>")

        app = web.Application(client_max_size=2**24, middlewares=[troubled])
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        return self._runner.addresses[0][1]
