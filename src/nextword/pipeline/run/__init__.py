"""A run of the workflow, and its jobs. `Run` is imported on first use: a job has no need of it."""

from typing import Any


def __getattr__(name: str) -> Any:
    if name != "Run":
        raise AttributeError(name)
    from nextword.pipeline.run.workflow import Run

    return Run
