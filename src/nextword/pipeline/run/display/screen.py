"""A line for each finished step. Below those, a terminal shows the steps that are running."""

import math
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from nextword.pipeline.run.display.jobs import Forecast, Job
from nextword.pipeline.run.job import saved_plan
from nextword.pipeline.timings import clock

_REFRESH_SECONDS = 0.5
# Without a terminal, a run that has been silent for so long says that it is still at work.
_SILENCE_SECONDS = 60
_MOST_ROWS = 12
# The rule that asks for all the others, and does nothing itself.
_TARGET = "all"


class Screen:
    def __init__(self, counts: Mapping[str, int], live: bool) -> None:
        """`counts` has the number of jobs of each rule, and their `total`."""
        self._total = counts["total"] - counts.get(_TARGET, 0)
        self._steps = saved_plan().steps
        steps = self._steps.values()
        self._forecast = Forecast(s for s in steps if s.rule in counts and not s.receipt.exists())
        self._jobs: dict[int, Job] = {}
        self._done, self._spoke = 0, time.monotonic()
        self._console = Console(file=sys.stderr, soft_wrap=True, highlight=False)
        self._live: Live | None = None
        if live and sys.stderr.isatty() and self._console.is_interactive:
            self._live = Live(
                console=self._console, transient=True, auto_refresh=False, redirect_stdout=False
            )
            self._live.start()
        self._lock, self._closed = threading.RLock(), threading.Event()
        threading.Thread(target=self._follow, daemon=True).start()

    def start(self, info: Any) -> None:
        if info.rule_name != _TARGET:
            step = next(filter(None, map(self._steps.get, info.output)), None)
            title = info.rule_msg or " ".join([f"Rule {info.rule_name}:", *info.output[:1]])
            with self._lock:
                log = Path(info.log[0]) if info.log else None
                self._jobs[info.jobid] = Job(title, step, log, info.created)

    def finish(self, number: int, failed: bool) -> None:
        with self._lock:
            if (job := self._jobs.get(number)) and not job.ended:
                job.ended = time.time()
                self._done += not failed
                for line in job.news():
                    self.say(line)
                count = f"{self._done:>{len(str(self._total))}}/{self._total}"
                self.say(f"{'FAILED' if failed else count}  {clock(job.seconds):>5}  {job.title}")

    def say(self, text: str) -> None:
        with self._lock:
            self._spoke = time.monotonic()
            if self._live:
                self._live.update(self._table())
                self._console.print(Text(text))
            else:
                print(text, file=sys.stderr, flush=True)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            if self._live:
                self._live.stop()

    @property
    def _running(self) -> list[Job]:
        return [job for job in self._jobs.values() if not job.ended]

    def _follow(self) -> None:
        while not self._closed.wait(_REFRESH_SECONDS):
            with self._lock:
                for line in [line for job in self._running for line in job.news()]:
                    self.say(line)
                if self._live:
                    self._live.update(self._table(), refresh=True)
                elif self._running and time.monotonic() - self._spoke > _SILENCE_SECONDS:
                    shown = (f"{j.title} {_details(j)}".strip() for j in self._running[:_MOST_ROWS])
                    self.say(f"{self._outlook()}: {'; '.join(shown)}")

    def _table(self) -> Table:
        table = Table.grid(padding=(0, 2))
        rows = [(j.title, j.progress.done, j.progress.total, j) for j in self._running]
        width = self._console.width
        for title, done, total, job in rows[:_MOST_ROWS]:
            cells = _cut(title, width // 3), _cut(_details(job), width - width // 3 - 26)
            table.add_row(cells[0], ProgressBar(total, done, 12), clock(job.seconds), cells[1])
        if rows:
            elapsed = clock(max(time.time() - job.started for job in self._jobs.values()))
            bar = ProgressBar(self._total, self._done, 12)
            table.add_row("The run", bar, elapsed, self._outlook(), style="bold")
        return table

    def _outlook(self) -> str:
        left = self._forecast.seconds_left(list(self._jobs.values()))
        steps = f"{self._done} of {self._total} steps"
        return steps if left is None else f"{steps}, about {_roughly(left)} left"


def _details(job: Job) -> str:
    own = job.progress
    if own.total and own.left is not None:
        return f"{own.done / own.total:.0%}, {clock(own.left)} left. {own.note or own.what}"
    return own.what


def _cut(text: str, width: int) -> Text:
    cut = Text(text, no_wrap=True)
    cut.truncate(max(width, 1), overflow="ellipsis")
    return cut


def _roughly(seconds: float) -> str:
    if seconds < 50:
        return f"{10 * math.floor(seconds / 10 + 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
