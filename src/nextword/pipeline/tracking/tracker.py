"""The process that keeps MLflow up to date while the pipeline runs. It ends with its parent."""

import os
import select
import subprocess
import sys
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.pipeline.layout import folder_of, folders_on_disk
from nextword.pipeline.timings import JOURNALS, Journal
from nextword.pipeline.tracking.runs import failure, open_tracking

_POLL_SECONDS = 3
_RETRY_SECONDS = 60
_LAST_WAIT_SECONDS = 90
_LATER = "`nextword dashboard` will log the results later."


class Tracker:
    def __init__(self) -> None:
        self._process = subprocess.Popen([sys.executable, "-m", __name__], stdin=subprocess.PIPE)

    def finish(self) -> None:
        """Wait for the last results to be logged."""
        try:
            self._process.communicate(timeout=_LAST_WAIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            print(f"MLflow does not answer. {_LATER}", file=sys.stderr)


def _stamp(*paths: Path) -> list[int]:
    """Changes when a file grows, or when a folder is replaced or gains its receipt."""
    try:
        return [path.stat().st_mtime_ns for path in paths if path.exists()]
    except FileNotFoundError:
        return []


def _log_news(seen: dict[Path, list[int]], last: bool) -> None:
    with open_tracking() as tracking:
        for path in sorted(JOURNALS.glob("*.jsonl")):
            if (stamp := _stamp(path)) != seen.get(path) or last:
                tracking.log_unfinished(Journal(path), "KILLED" if last else "RUNNING")
                seen[path] = stamp
        stamps = {f: _stamp(f, folder_of("score", f.name)) for f in folders_on_disk("train")}
        news = {folder: stamp for folder, stamp in stamps.items() if stamp != seen.get(folder)}
        # A registry that refuses must not keep any run from being logged.
        for log in (tracking.log_finished, tracking.register):
            for folder in list(news):
                try:
                    log(folder)
                except (NextwordError, FileNotFoundError):
                    del news[folder]  # a job is replacing it
        seen |= news


def follow() -> None:
    """Log what is new every few seconds, and once more when standard input closes."""
    os.nice(5)
    seen = {path: _stamp(path) for path in JOURNALS.glob("*.jsonl")}
    pause, last = 0, False
    while not last:
        last = bool(select.select([sys.stdin], [], [], pause)[0])
        try:
            _log_news(seen, last)
            pause = _POLL_SECONDS
        except Exception as error:  # each kind of store fails in its own way
            if pause != _RETRY_SECONDS:
                print(f"{failure(error)}\nThe run goes on. {_LATER}", file=sys.stderr)
            pause = _RETRY_SECONDS


if __name__ == "__main__":
    try:
        follow()
    except KeyboardInterrupt:
        sys.exit(130)
