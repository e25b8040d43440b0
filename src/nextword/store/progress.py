"""Progress on standard error: a bar on a terminal, and an occasional line in a log."""

import sys
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


def progress(what: str, total: int | None, unit: str, done: int = 0) -> "tqdm[NoReturn]":
    """A context manager with `update(n)`. Work that ends quickly shows nothing."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(
        desc=what,
        total=total,
        initial=done,
        unit=unit,
        unit_scale=True,
        delay=max(interval, 1),
        mininterval=interval,
        maxinterval=2 * interval,
        leave=False,
    )
