"""How far the jobs of a run have come, from the files that they write."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from nextword.pipeline import files
from nextword.pipeline.layout import progress_file
from nextword.pipeline.steps import Step
from nextword.pipeline.timings import read_timing

# The end of a line that `base.progress` writes to a log, such as `[00:10<00:32, 41 steps/s]`.
_METER = re.compile(r"\[\d\d?:\d\d[^]]*(/s|s/)[^]]*\]$")


class Progress(msgspec.Struct):
    """What `base.progress` keeps in its file. `left` is in seconds."""

    what: str = ""
    note: str = ""
    done: float = 0
    total: float | None = None
    left: float | None = None


@dataclass
class Job:
    """A job that Snakemake has started. One of the user's own rules has no `step`."""

    title: str
    step: Step | None
    log: Path | None
    started: float
    ended: float | None = None
    progress: Progress = field(default_factory=Progress)
    _read: int = 0

    @property
    def seconds(self) -> float:
        return (self.ended or time.time()) - self.started

    def news(self) -> list[str]:
        """Update `progress`, and return what else the job has said since the last call."""
        if not self.step or not self.log:
            return []
        path = progress_file(self.step.receipt)
        # A file that is half written leaves the figures as they were.
        self.progress = files.load(path, Progress) or (
            self.progress if path.exists() else Progress()
        )
        try:
            if not self.ended and self.log.stat().st_mtime < self.started:
                return []  # an earlier attempt's
            with self.log.open("rb") as file:
                file.seek(self._read)
                text = file.read()
        except FileNotFoundError:
            return []
        text = text if self.ended else text[: text.rfind(b"\n") + 1]
        self._read += len(text)
        lines = filter(str.strip, text.decode(errors="replace").splitlines())
        return [f"[{self.step.label}] {line}" for line in lines if not _METER.search(line)]


class Forecast:
    """A step takes as long as it did last time, or else as its like have taken in this run."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self._waiting = {step.receipt: step for step in steps}
        self._before = {
            receipt: read_timing(step.folder).figures.get("seconds")
            for receipt, step in self._waiting.items()
        }

    def seconds_left(self, jobs: list[Job]) -> float | None:
        """None while there is nothing to go by."""
        ours = [(job, job.step) for job in jobs if job.step]
        samples: dict[int, list[float]] = {}
        for job, step in ours:
            self._waiting.pop(step.receipt, None)
            if job.ended or job.progress.left is not None:
                whole = job.seconds + (0 if job.ended else job.progress.left or 0)
                samples.setdefault(step.resources.length, []).append(whole)

        def expected(step: Step) -> float | None:
            alike = samples.get(step.resources.length)
            return self._before.get(step.receipt) or (sum(alike) / len(alike) if alike else None)

        running = [
            job.progress.left or max((expected(step) or 0) - job.seconds, 0)
            for job, step in ours
            if not job.ended
        ]
        waiting = [expected(step) for step in self._waiting.values()]
        if not running or None in waiting:
            return None
        elapsed = time.time() - min(job.started for job in jobs)
        at_once = max(1, len(running), sum(job.seconds for job in jobs) / elapsed)
        return max(*running, (sum(running) + sum(filter(None, waiting))) / at_once)
