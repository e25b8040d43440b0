"""Running the playground on loopback."""

import socket
from collections.abc import Callable, Sequence
from pathlib import Path

import uvicorn

from nextword.base.errors import NextwordError
from nextword.report.playground.app import HOST, build_app
from nextword.report.playground.served import open_all
from nextword.store.runtime import Runtime


def serve(paths: Sequence[Path], port: int, runtime: Runtime, ready: Callable[[str], None]) -> None:
    """Until interrupted. `ready` is given the address once the models are open."""
    # asyncio turns Nagle's algorithm off only for sockets that name TCP. It would delay each
    # answer by 40 ms.
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((HOST, port))
            listener.listen()
        except (OSError, OverflowError):
            raise NextwordError(
                f"Port {port} cannot be used: choose another with --port."
            ) from None
        app = build_app(open_all(paths, runtime))
        config = uvicorn.Config(app, log_config=None, access_log=False, timeout_keep_alive=120)
        ready(f"http://{HOST}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
