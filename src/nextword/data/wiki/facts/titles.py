"""The titles of a dump's articles and redirects. They may be millions, so they are kept on disk."""

import sqlite3
from collections.abc import Sequence
from functools import lru_cache

# MediaWiki follows one redirect. A longer chain is a slip, whose meaning is plain, or a loop.
_MOST_STEPS = 5


class Titles:
    def __init__(self) -> None:
        # With no name, the database is a temporary file.
        self._database = sqlite3.connect("")
        self._database.execute("create table page (title primary key, target) without rowid")
        self._has_redirects = False
        self.follow = lru_cache(1 << 16)(self._follow)

    def add(self, pages: Sequence[tuple[str, str | None]]) -> None:
        """Titles, each with its target if it is a redirect."""
        self._database.executemany("insert or replace into page values (?, ?)", pages)
        self._has_redirects |= any(target for _, target in pages)

    def close(self) -> None:
        self._database.close()

    def is_article(self, title: str) -> bool:
        return self._row(title) == (None,)

    def _follow(self, title: str) -> str:
        if not self._has_redirects:
            return title
        reached = title
        for _ in range(_MOST_STEPS):
            if not (target := (self._row(reached) or (None,))[0]):
                return reached
            reached = target
        return title

    def _row(self, title: str) -> tuple[str | None] | None:
        query = "select target from page where title = ?"
        row: tuple[str | None] | None = self._database.execute(query, (title,)).fetchone()
        return row
