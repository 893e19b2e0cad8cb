"""Server-sent events that carry only the latest value, so that a slow browser is owed nothing."""

import asyncio
from contextlib import suppress

from starlette.types import Receive, Scope, Send

from controller import VERSION

# static/live.js takes a longer silence for a lost server.
BEAT_EVERY_S = 1.5
BEAT = b"event: beat\ndata:\n\n"
# The ID tells a page that was left open through an upgrade to load itself again.
_MESSAGE = b"data: %b\nid: " + VERSION.encode() + b"\n\n"
# Lets the publishing thread finish its own work first, and folds a burst into one message.
_GATHER_S = 0.015


class Feed:
    """Use it as a route's endpoint: `Route("/_ui/feed", feed)`."""

    def __init__(self) -> None:
        self.latest = b""
        self._viewers: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}

    def publish(self, value: bytes) -> None:
        """From any thread, and it never waits. `value` is JSON on one line."""
        self.latest = value
        for changed, loop in self._viewers.copy().items():
            if not changed.is_set():
                with suppress(RuntimeError):  # The server has just stopped.
                    loop.call_soon_threadsafe(changed.set)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def until_the_browser_leaves() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        headers = [(b"content-type", b"text/event-stream")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        changed = asyncio.Event()
        self._viewers[changed] = asyncio.get_running_loop()
        try:
            async with asyncio.TaskGroup() as tasks:
                stream = tasks.create_task(self._stream(changed, send))
                await until_the_browser_leaves()
                stream.cancel()
        finally:
            del self._viewers[changed]

    async def _stream(self, changed: asyncio.Event, send: Send) -> None:
        sent = b""
        while True:
            changed.clear()
            value = self.latest
            body = BEAT if value is sent or not value else _MESSAGE % value
            sent = value
            await send({"type": "http.response.body", "body": body, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(BEAT_EVERY_S):
                    await changed.wait()
                await asyncio.sleep(_GATHER_S)
