"""When a step ran, for how long and from which commit: facts that stay out of its result."""

import json
import os
import subprocess
from pathlib import Path

import msgspec

from nextword.pipeline import files
from nextword.pipeline.layout import DATA, STATE, TIMINGS

JOURNALS = STATE / "curves"


class Timing(msgspec.Struct):
    """`started` is in seconds since 1970. `figures` has `seconds`, and what the step measured."""

    name: str = ""
    fingerprint: str = ""
    dataset: str = "unknown"
    tags: dict[str, str] = {}
    started: float = 0.0
    figures: dict[str, float] = {}


def timing_path(folder: Path) -> Path:
    return TIMINGS / f"{folder.relative_to(DATA)}.json"


def read_timing(folder: Path) -> Timing:
    return files.load(timing_path(folder), Timing) or Timing()


def clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def provenance() -> dict[str, str]:
    """Tags for the commit and the DVC experiment that this run belongs to."""
    commit = os.environ.get("DVC_EXP_BASELINE_REV")
    commit = commit or subprocess.getoutput("git rev-parse --quiet --verify HEAD 2>/dev/null")
    tags = {"mlflow.source.git.commit": commit, "dvc_experiment": os.environ.get("DVC_EXP_NAME")}
    return {key: value for key, value in tags.items() if value}


class Journal:
    """The curve of a model in training: a line that describes the job, then a line a point.

    It outlives a kill, as the checkpoint does, and the tracker reads it while it grows.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def begin(self, timing: Timing) -> None:
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_bytes(msgspec.json.encode(timing))

    def add(self, point: dict[str, float]) -> None:
        # The line break comes first, so that a line cut short by a kill spoils no other.
        with self.path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps(point))

    def read(self) -> tuple[Timing | None, list[dict[str, float]]]:
        try:
            first, *lines = self.path.read_bytes().split(b"\n")
            timing = msgspec.json.decode(first, type=Timing)
        except (FileNotFoundError, msgspec.DecodeError):
            return None, []
        return timing, [json.loads(line) for line in lines if line.endswith(b"}")]
