"""Serves the city on 127.0.0.1."""

import asyncio
import errno
import logging
import os
import signal
import socket
from collections.abc import Callable

from aiohttp import web

from ..config import paths
from ..config.errors import CockpitError
from ..state import files
from .feed import Feed
from .routes import Routes


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        is_taken = error.errno == errno.EADDRINUSE
        cause = "is in use" if is_taken else f"cannot be used: {os.strerror(error.errno or 0)}"
        advice = "Choose another with --port, or the setting `city.port`"
        raise CockpitError(f"port {port} {cause}. {advice}") from None


def serve(port: int, is_ready: Callable[[int], object], ends_with_stdin: bool = False) -> None:
    """Serves until a signal arrives. Port 0 means any free port; `is_ready` is given the actual port."""
    with _listen(port) as listener:
        port = listener.getsockname()[1]
        files.try_lock(paths.city_lock(port))
        try:
            asyncio.run(_serve(listener, port, is_ready, ends_with_stdin))
        finally:
            files.remove(paths.city_lock(port))


async def _serve(
    listener: socket.socket, port: int, is_ready: Callable[[int], object], ends_with_stdin: bool
) -> None:
    loop, feed = asyncio.get_running_loop(), Feed()
    await feed.refresh()
    # aiohttp's error messages would quote a bad request, and with it the secret.
    logging.getLogger("aiohttp").setLevel(logging.CRITICAL)
    runner = web.AppRunner(
        Routes(feed, port).application(),
        access_log=None,
        max_line_size=1 << 16,
        handler_cancellation=True,
        shutdown_timeout=0.1,
    )
    await runner.setup()
    await web.SockSite(runner, listener).start()
    running = asyncio.create_task(feed.run())
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, running.cancel)
    if ends_with_stdin:
        loop.add_reader(0, running.cancel)
    try:
        await asyncio.to_thread(is_ready, port)
        await asyncio.wait([running])
        if not running.cancelled():
            running.result()
    finally:
        loop.remove_reader(0)
        await runner.cleanup()
