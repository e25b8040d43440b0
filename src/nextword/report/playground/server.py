"""Running the playground on loopback."""

from collections.abc import Callable, Sequence
from pathlib import Path

import uvicorn

from nextword.base.loopback import HOST, listen
from nextword.report.playground.app import build_app
from nextword.report.playground.served import open_all
from nextword.store.runtime import Runtime


def serve(paths: Sequence[Path], port: int, runtime: Runtime, ready: Callable[[str], None]) -> None:
    """Until interrupted. `ready` is given the address once the models are open."""
    with listen(port) as listener:
        app = build_app(open_all(paths, runtime))
        config = uvicorn.Config(app, log_config=None, access_log=False, timeout_keep_alive=120)
        ready(f"http://{HOST}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
