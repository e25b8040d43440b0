"""Answers that depend on nothing but our own source, kept from one run to the next.

Checking a model's settings imports PyTorch, and finding a step's source parses the package. Both
together would take most of a run that has little to do.
"""

from collections.abc import Callable
from typing import Any

from nextword.pipeline import files
from nextword.pipeline.layout import STATE
from nextword.pipeline.plan.imports import package_digest

_FILE = STATE / "memo.json"


class Memo:
    """An edit to any file of the package makes it forget everything."""

    def __init__(self) -> None:
        saved = files.load(_FILE, dict[str, dict[str, Any]]) or {}
        self._known = saved.get(package_digest(), {})
        self._used: dict[str, Any] = {}

    def __call__[T](self, function: Callable[..., T], *arguments: object) -> T:
        """`function(*arguments)`, which must be a plain JSON value."""
        key = f"{function.__name__}{arguments!r}"
        if key not in self._known:
            self._known[key] = function(*arguments)
        self._used[key] = self._known[key]
        answer: T = self._used[key]
        return answer

    def save(self) -> None:
        files.save(_FILE, {package_digest(): self._used})
