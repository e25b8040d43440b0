"""Models, as they lie on disk, copied to MLflow: one run for each name and fingerprint.

No job talks to MLflow. So a server that is down costs training nothing, a cluster's nodes need
no way to it, and a model that came by `dvc pull` is logged just like one that was trained here.
"""

import json
import logging
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from nextword.base.errors import NextwordError
from nextword.pipeline.costs import model_timings
from nextword.pipeline.layout import STATE, folder_of, folders_on_disk, real_project
from nextword.pipeline.locks import wait_for_lock
from nextword.pipeline.receipts import Receipt, find_receipt
from nextword.pipeline.timings import Journal, Timing, read_timing
from nextword.pipeline.tracking.database import (
    DATABASE,
    artifact_root,
    create_database,
    database_uri,
    relocate_artifacts,
)
from nextword.pipeline.tracking.registry import register
from nextword.store.results import open_result

if TYPE_CHECKING:
    from mlflow.entities import Run

_NO_TELEMETRY = {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true"}
# MLflow's own defaults try a dead server for several minutes.
_DEFAULTS = {
    "MLFLOW_DATABRICKS_ENDPOINT_HTTP_RETRY_TIMEOUT": "10",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
# Tells MLflow that an experiment holds training runs, and not the traces of an LLM.
_TRAINING = {"mlflow.experimentKind": "custom_model_development"}
# MLflow takes no longer values than this.
_LONGEST_PARAMETER = 6000


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or database_uri(real_project() / DATABASE)


def is_server(uri: str) -> bool:
    return uri.startswith(("http:", "https:", "databricks"))


@contextmanager
def open_tracking() -> Iterator["Tracking"]:
    """The project's tracking store, which one process at a time may make or write."""
    os.environ.update(_DEFAULTS | dict(os.environ) | _NO_TELEMETRY)
    uri = tracking_uri()
    with wait_for_lock(real_project() / STATE / "mlflow.lock"):
        if path := _sqlite_file():
            create_database(path)
            relocate_artifacts(path)
        yield Tracking(uri)


def _sqlite_file() -> Path | None:
    if not (uri := os.environ.get("MLFLOW_TRACKING_URI")):
        return real_project() / DATABASE
    plain = re.match(r"sqlite:///(?!file:)([^?]+)", uri)
    return Path(plain[1]).absolute() if plain else None


@cache
def _databricks_home(uri: str) -> str:
    """The user's own folder in the workspace of `databricks` or `databricks://PROFILE`."""
    from databricks.sdk import WorkspaceClient
    from databricks.sdk.config import Config

    config = Config(profile=urlsplit(uri).netloc or None, retry_timeout_seconds=10)
    return f"/Users/{WorkspaceClient(config=config).current_user.me().user_name}"


class Tracking:
    """Every method can be called again, or after a kill, and logs only what is missing."""

    def __init__(self, uri: str) -> None:
        from mlflow import MlflowClient

        self.uri = uri
        self.client = MlflowClient(uri, os.environ.get("MLFLOW_REGISTRY_URI", uri))

    def log_finished(self, folder: Path) -> bool:
        """Log the model in `folder`, and its scores if it has them. Say whether any were new."""
        receipt = find_receipt(folder)
        if receipt is None:
            return False
        scores = find_receipt(folder_of("score", folder.name))
        if scores and scores.is_stale([receipt]):
            scores = None
        timing = _timing(folder, receipt)
        run = self._run(timing, receipt.digest)
        state = {"model_digest": receipt.digest, "scores_digest": scores.digest if scores else ""}
        logged = state.items() <= run.data.tags.items() and run.info.status == "FINISHED"
        if logged or run.info.lifecycle_stage == "deleted":
            return False
        if "model_digest" not in run.data.tags:
            self._log_model(run, folder, receipt, timing)
        if scores:
            self._log_scores(run, folder_of("score", folder.name))
        for key, value in state.items():
            self.client.set_tag(run.info.run_id, key, value)
        ended = run.info.start_time + int(1000 * timing.figures.get("seconds", 0))
        self.client.set_terminated(run.info.run_id, "FINISHED", ended)
        return True

    def register(self, folder: Path) -> None:
        """Not from the temporary copy of a DVC experiment, nor on Databricks, where a model's
        name has a catalog and a schema."""
        receipt = find_receipt(folder)
        if receipt and Path.cwd() == real_project() and not self.uri.startswith("databricks"):
            run = self._run(_timing(folder, receipt), receipt.digest)
            if run.info.lifecycle_stage != "deleted":
                register(self.client, folder, run, receipt.digest)

    def log_unfinished(self, journal: Journal, status: str) -> None:
        """Log the curve so far of a model in training, or of one whose job has stopped."""
        timing, points = journal.read()
        if timing is None or not points:
            return
        run = self._run(timing, None)
        if run.info.lifecycle_stage != "deleted" and "model_digest" not in run.data.tags:
            self._log_curve(run, points)
            self.client.update_run(run.info.run_id, status)

    def experiments(self) -> dict[str, str]:
        """The id of each experiment that has runs of ours, by its name."""
        found = self.client.search_experiments(order_by=["last_update_time DESC"])
        return {e.name: e.experiment_id for e in found if _TRAINING.items() <= e.tags.items()}

    def _run(self, timing: Timing, model_digest: str | None) -> "Run":
        """The model's run. A model that is built again with other bytes gets a new one."""
        from mlflow.entities import ViewType

        experiment = self._experiment(timing.dataset)
        query = f"tags.fingerprint = '{timing.fingerprint}'"
        for run in self.client.search_runs([experiment], query, ViewType.ALL):
            tags = run.data.tags
            same = model_digest is None or tags.get("model_digest", model_digest) == model_digest
            if same and tags.get("model") == timing.name:
                return run
        tags = timing.tags | {"model": timing.name, "fingerprint": timing.fingerprint}
        started = int(1000 * (timing.started or time.time()))
        return self.client.create_run(experiment, started, tags, timing.name)

    def _experiment(self, name: str) -> str:
        if self.uri.startswith("databricks"):
            # There a name is an absolute path, in a folder that exists.
            name = f"{_databricks_home(self.uri)}/nextword-{name}"
        experiment = self.client.get_experiment_by_name(name)
        if experiment is None:
            place = None if is_server(self.uri) else artifact_root()
            return str(self.client.create_experiment(name, place, _TRAINING))
        if experiment.lifecycle_stage == "deleted":
            self.client.restore_experiment(experiment.experiment_id)
        return str(experiment.experiment_id)

    def _log_model(self, run: "Run", folder: Path, receipt: Receipt, timing: Timing) -> None:
        from mlflow.entities import Dataset, DatasetInput, InputTag, Param

        model = open_result(folder, "model")
        settings = {"kind": model.kind} | model.settings
        parameters = [Param(k, str(v)[:_LONGEST_PARAMETER]) for k, v in settings.items()]
        self.client.log_batch(run.info.run_id, params=parameters)
        data, data_digest = next(iter(receipt.read.items()), (str(folder), receipt.digest))
        dataset = Dataset(timing.dataset, data_digest, "local", json.dumps({"uri": data}))
        context = InputTag("mlflow.data.context", "training")
        self.client.log_inputs(run.info.run_id, [DatasetInput(dataset, [context])])
        self._log_curve(run, model.json("curve") if "curve.json" in model.files else [])

    def _log_curve(self, run: "Run", points: list[dict[str, float]]) -> None:
        from mlflow.entities import Metric

        names = {name for point in points for name in point} - {"step", "seconds"}
        history = self.client.get_metric_history
        logged = {(name, old.step) for name in names for old in history(run.info.run_id, name)}
        now = int(1000 * time.time())
        metrics = [
            Metric(name, value, now, int(point["step"]))
            for point in points
            for name, value in point.items()
            if name in names and (name, int(point["step"])) not in logged
        ]
        self.client.log_batch(run.info.run_id, metrics)

    def _log_scores(self, run: "Run", folder: Path) -> None:
        scores = open_result(folder, "scores")
        timings = model_timings(folder_of("train", folder.name), folder)
        self._log_figures(run, scores.details["metrics"] | timings)
        for name in scores.files:
            if name.endswith(".png"):
                self.client.log_artifact(run.info.run_id, str(folder / name))

    def _log_figures(self, run: "Run", figures: Mapping[str, Any]) -> None:
        from mlflow.entities import Metric

        now = int(1000 * time.time())
        self.client.log_batch(run.info.run_id, [Metric(k, v, now, 0) for k, v in figures.items()])


def _timing(folder: Path, receipt: Receipt) -> Timing:
    return replace(read_timing(folder), name=folder.name, fingerprint=receipt.fingerprint)


def import_results() -> int:
    """Log and register every finished model that is not yet logged, and count them."""
    logged, intact = 0, []
    try:
        with open_tracking() as tracking:
            for folder in folders_on_disk("train"):
                try:
                    logged += tracking.log_finished(folder)
                    intact.append(folder)
                except NextwordError as damage:
                    logging.getLogger(__name__).warning("Not logged: %s", damage)
            for folder in intact:
                tracking.register(folder)
    except Exception as error:  # each kind of store fails in its own way
        raise NextwordError(failure(error)) from None
    return logged


def failure(error: Exception) -> str:
    cause = str(error).strip().partition("\n")[0][:160]
    return f"MLflow cannot be written; check MLFLOW_TRACKING_URI or {DATABASE}. It says: {cause}"
