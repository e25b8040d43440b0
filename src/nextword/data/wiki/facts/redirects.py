"""A dump's redirects. A large wiki has millions, so they are kept on disk."""

import sqlite3
from collections.abc import Iterable
from functools import lru_cache

# MediaWiki follows one. A longer chain is a slip, whose meaning is plain, or a loop.
_MOST_STEPS = 5


class Redirects:
    def __init__(self) -> None:
        # With no name, the database is a temporary file.
        self._database = sqlite3.connect("")
        self._database.execute("create table redirect (title primary key, target) without rowid")
        self.follow = lru_cache(1 << 16)(self._follow)

    def add(self, redirects: Iterable[tuple[str, str]]) -> None:
        self._database.executemany("insert or replace into redirect values (?, ?)", redirects)

    def close(self) -> None:
        self._database.close()

    def _follow(self, title: str) -> str:
        reached = title
        for _ in range(_MOST_STEPS):
            query = "select target from redirect where title = ?"
            if not (row := self._database.execute(query, (reached,)).fetchone()):
                return reached
            (reached,) = row
        return title
