"""Progress on standard error: a bar on a terminal, and an occasional line in a log."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

# This variable may name a file in which to keep the latest figures, for another process to show.
PROGRESS_FILE = "NEXTWORD_PROGRESS_FILE"


class progress:
    """A context manager. Work that ends quickly shows nothing, and does not import tqdm."""

    def __init__(self, what: str, total: int | None, unit: str, done: int = 0) -> None:
        self.what, self.total, self.unit = what, total, " " + unit.strip()
        self.initial = self.done = done
        self.note = ""
        self.terminal, self.shown = sys.stderr.isatty(), False
        self.started = time.monotonic()
        self.due = self.started + (1 if self.terminal else 10)
        self.file, self.file_due = os.environ.get(PROGRESS_FILE), self.started + 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def update(self, amount: int = 1) -> None:
        self.done += amount
        now = time.monotonic()
        if self.file and now >= self.file_due:
            self._save(Path(self.file), now)
        if now >= self.due:
            self._show(now)

    def close(self) -> None:
        if self.terminal and self.shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        if self.file:
            Path(self.file).unlink(missing_ok=True)

    def _save(self, file: Path, now: float) -> None:
        figures = {"what": self.what, "note": self.note, "done": float(self.done)}
        if self.total and self.done > self.initial:
            pace = (now - self.started) / (self.done - self.initial)
            figures |= {"total": float(self.total), "left": pace * float(self.total - self.done)}
        with suppress(OSError):  # the work matters more than the news of it
            file.write_text(json.dumps(figures))
        self.file_due = now + 0.5

    def _show(self, now: float) -> None:
        from shutil import get_terminal_size

        from tqdm import tqdm

        line = tqdm.format_meter(
            self.done,
            self.total or 0,
            now - self.started,
            ncols=get_terminal_size().columns - 1 if self.terminal else 0,
            prefix=self.what,
            unit=self.unit,
            unit_scale=(self.total or self.done) >= 1000,
            postfix=self.note,
            initial=self.initial,
        )
        print(
            f"\r{line}\x1b[K" if self.terminal else f"{line}\n", end="", file=sys.stderr, flush=True
        )
        self.due, self.shown = now + (0.2 if self.terminal else 15), True
