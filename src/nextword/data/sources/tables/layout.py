"""What a reader tells of the table that it wants."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from nextword.data.sources.tables.table import Cells, filled

# For each role, the columns that may have it.
Candidates = list[list[int]]


class Layout(ABC):
    """The columns that one kind of table has. Of its `roles`, the first `needed` must be there."""

    roles: tuple[str, ...]
    needed: int
    # What to do about a table with too few columns.
    advice = ""
    # The option that chooses the columns, if there is one.
    flag: str | None = "--columns"

    @abstractmethod
    def by_name(self, names: list[str], rows: list[Cells]) -> Candidates:
        """The columns that a header gives each role. `names` are `plain`."""

    def by_content(self, columns: list[int], rows: list[Cells]) -> Candidates:
        """The same for a table that uses `columns`, and whose names say too little."""
        if len(columns) != self.needed:
            return [[] for _ in self.roles]
        return [columns[role : role + 1] for role in range(len(self.roles))]

    def is_data(self, cells: Cells) -> bool:
        """Whether a row at the top is neither a title nor a header of unusual names."""
        return len(filled(cells)) >= self.needed

    def is_title(self, cells: Cells) -> bool:
        """Whether a row can be passed over, though it stands right above the data."""
        return len(filled(cells)) == 1

    @property
    def listed(self) -> str:
        """The needed roles, for a message."""
        *others, last = self.roles[: self.needed]
        return f"{', '.join(others)} and {last}" if others else f"'{last}'"

    @property
    def usage(self) -> str:
        """The value of `flag`, for a message."""
        needed, optional = self.roles[: self.needed], self.roles[self.needed :]
        return (",".join(needed) + "".join(f"[,{role}]" for role in optional)).upper()


def plain(name: str) -> str:
    """A column's name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def named(names: Sequence[str], *patterns: str) -> list[int]:
    """The columns that fit the first of `patterns` that any fits."""
    found = ([i for i, name in enumerate(names) if re.fullmatch(p, name)] for p in patterns)
    return next(filter(None, found), [])


def column(rows: Sequence[Cells], place: int) -> list[str]:
    """The filled cells of one column."""
    return [row[place] for row in rows if place < len(row) and row[place]]
