"""What jobs say: told apart while they run side by side, and repeated if they fail."""

import io
import re
from pathlib import Path
from typing import TextIO

from nextword.pipeline.layout import log_of
from nextword.pipeline.steps import Step

_LINES_SHOWN = 4


class PrefixedStream(io.TextIOBase):
    """Passes whole lines on behind a label. Each redrawing of a progress bar is a line."""

    encoding = "utf-8"

    def __init__(self, stream: TextIO, label: str) -> None:
        self._stream, self._label, self._open_line = stream, label, ""

    def write(self, text: str) -> int:
        *lines, self._open_line = re.split("[\r\n]", self._open_line + text)
        for line in filter(str.strip, lines):
            self._stream.write(f"[{self._label}] {line.rstrip()}\n")
        self._stream.flush()
        return len(text)

    def flush(self) -> None:
        self.write("\n")

    def fileno(self) -> int:
        return self._stream.fileno()


def log_tail(step: Step, since: float) -> str | None:
    """How the log of a step ends, if its job has run since then and left no receipt."""
    log = Path(log_of(step.rule).format(name=step.name, fingerprint=step.fingerprint))
    if step.receipt.exists() or not log.exists() or log.stat().st_mtime < since:
        return None
    lines = log.read_text("utf-8", "replace").splitlines()[-_LINES_SHOWN:]
    ending = lines or ["It is empty: the disk is full, or the job was killed for want of memory."]
    return "\n  ".join([f"{step.folder} was not built. Its log, {log}, ends:", *ending])
