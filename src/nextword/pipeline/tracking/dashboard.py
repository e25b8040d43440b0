"""MLflow's own pages, served on loopback."""

import logging
import os
import sys
from urllib.parse import urlsplit

from nextword.base.loopback import HOST, listen
from nextword.pipeline.layout import require_project
from nextword.pipeline.tracking.runs import import_results, is_server, open_tracking, tracking_uri
from nextword.pipeline.tracking.view import save_view

log = logging.getLogger(__name__)

# MLflow would start a pool of workers for its LLM features, and fetch a price list for them.
_PLAIN = {
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "PYTHONWARNINGS": "ignore",
}


def serve(port: int) -> None:
    """Log whatever was never logged, then become the server, unless one is named already."""
    require_project()
    uri = tracking_uri()
    if not is_server(uri):
        listen(port).close()
    log.warning("Logged %d new results.", import_results())
    if is_server(uri):
        print("The runs are on the server that MLFLOW_TRACKING_URI names.")
        if uri.startswith("http"):
            parts = urlsplit(uri.rstrip("/"))
            _print_links(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl())
        return
    print(f"The dashboard is starting at http://{HOST}:{port} (Ctrl-C stops it).")
    _print_links(f"http://{HOST}:{port}")
    options = ["--host", HOST, "--port", str(port), "--workers", "1", "--no-serve-artifacts"]
    options += ["--uvicorn-opts", "--log-level warning"]
    # The address may hold a password, which other users could read in a list of arguments.
    environment = os.environ | _PLAIN | {"MLFLOW_BACKEND_STORE_URI": uri}
    os.execve(sys.executable, [sys.executable, "-m", "mlflow", "server", *options], environment)


def _print_links(address: str) -> None:
    with open_tracking() as tracking:
        for name, number in tracking.experiments().items():
            print(f"  {name}: {address}{save_view(tracking.client, number)}", flush=True)
