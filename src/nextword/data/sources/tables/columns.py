"""Which column of a table is which."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from nextword.base.errors import NextwordError
from nextword.data.sources.tables.header import find_header
from nextword.data.sources.tables.layout import Candidates, Layout, named, plain
from nextword.data.sources.tables.table import Cells, Table, filled

# `--columns`: names, or numbers from 1, in a list or between commas.
Chosen = str | list[str | int] | None

_NO_COLUMN = "-"


@dataclass(frozen=True)
class Reading:
    """What the user says of a table. Whatever is `None` is found from the table."""

    columns: Chosen = None
    header: bool | None = None
    encoding: str | None = None


UNSAID = Reading()


@dataclass(frozen=True)
class Columns:
    """`places` has a column for each role that the table has. `assumed` ones go by their order."""

    table: Table
    places: list[int]
    start: int
    width: int
    header: list[str] | None
    assumed: bool

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return self.table.pick(self.places, self.start, self.width, bool(self.header))


def find_columns(table: Table, layout: Layout, reading: Reading, say: bool = True) -> Columns:
    """Say which columns are used, if there was a choice. Two readings are an error."""
    if not table.opening:
        return Columns(table, list(range(layout.needed)), 0, layout.needed, None, False)
    chosen = _parse(reading.columns, layout)
    wanted = {plain(name) for name in chosen if not name.isdecimal() and name != _NO_COLUMN}
    start, header = find_header(table, layout, wanted, reading.header)
    rows: list[Cells] = [row.cells for row in table.opening[start:]]
    uses = Counter(place for cells in rows for place in filled(cells))
    used = sorted(place for place, count in uses.items() if 2 * count > len(rows))
    if header:
        used = filled(header)
    elif len(used) < layout.needed or chosen:
        used = sorted(uses)
    candidates = layout.by_name([plain(name) for name in header or ()], rows)
    assumed = not chosen and not all(candidates[: layout.needed])
    if assumed or not header:
        spoken_for = {place for places in candidates for place in places}
        candidates = [
            [place for place in fits if (place in names if names else place not in spoken_for)]
            for names, fits in zip(candidates, layout.by_content(used, rows), strict=True)
        ]
    for role, choice in enumerate(chosen):
        candidates[role] = _locate(choice, table, header, used)
    if chosen:
        taken = {place for places in candidates[: len(chosen)] for place in places}
        candidates[len(chosen) :] = [sorted({*c} - taken) for c in candidates[len(chosen) :]]
    places = _settle(candidates, table, layout, header, used)
    obvious = not header or [header[place] for place in places] == [*layout.roles[: len(places)]]
    if say and not (obvious and used == places):
        roles = zip(layout.roles, places, strict=False)
        said = ", ".join(f"{role} = {_label(place, header)}" for role, place in roles)
        logging.getLogger(__name__).warning(f"{table.name} is read with {said}.")
    return Columns(table, places, start, max(used + places) + 1, header, assumed)


def read_column(table: Table, name: str) -> Iterator[str]:
    """The cells under the header `name`."""

    class OneColumn(Layout):
        roles, needed, flag = (name,), 1, None

        def by_name(self, names: list[str], rows: list[Cells]) -> Candidates:
            return [named(names, re.escape(plain(name)))]

        def by_content(self, columns: list[int], rows: list[Cells]) -> Candidates:
            return [[]]

    return (cell for (cell,) in find_columns(table, OneColumn(), Reading(header=True)))


def _parse(columns: Chosen, layout: Layout) -> list[str]:
    if columns is None:
        return []
    chosen = [str(c).strip() for c in (columns.split(",") if isinstance(columns, str) else columns)]
    needed = set(chosen[: layout.needed]) - {"", _NO_COLUMN}
    if len(needed) < layout.needed or len(chosen) > len(layout.roles):
        raise NextwordError(
            f"{layout.flag} cannot be '{','.join(chosen)}': give {layout.usage}, "
            "each a different column's name or its number from 1."
        )
    return chosen


def _locate(choice: str, table: Table, header: list[str] | None, used: list[int]) -> list[int]:
    names = header or []
    if choice == _NO_COLUMN:
        return []
    if choice.isdecimal():
        found = [int(choice) - 1] if 0 < int(choice) <= max(used) + 1 else []
    else:
        found = named(names, re.escape(choice)) or named([*map(plain, names)], plain(choice))
    if not found:
        raise NextwordError(
            f"{table.name} has no column '{choice}'. {_inventory(table, header, used)}"
        )
    return found


def _settle(
    candidates: Candidates, table: Table, layout: Layout, header: list[str] | None, used: list[int]
) -> list[int]:
    """The one column of each role."""
    choose = f" Choose with {layout.flag} {layout.usage}." if layout.flag else ""
    for role, places in zip(layout.roles, candidates, strict=True):
        if len(places) > 1:
            rivals = " or ".join(_label(place, header) for place in places)
            raise NextwordError(f"{table.name}: the {role} may be {rivals}.{choose}")
    places = [places[0] for places in candidates if places]
    if all(candidates[: layout.needed]) and len({*places}) == len(places):
        return places
    inventory = _inventory(table, header, used)
    if len(used) < layout.needed:
        raise NextwordError(
            f"{table.name} has too few columns for {layout.listed}. {layout.advice}\n{inventory}"
        )
    verb = "column is" if layout.needed == 1 else "columns are"
    raise NextwordError(
        f"{table.name} does not say which {verb} {layout.listed}.{choose}\n{inventory}"
    )


def _inventory(table: Table, header: list[str] | None, used: list[int]) -> str:
    """The columns by their numbers, with their names or else their first cells."""
    cells = header or max((row.cells for row in table.opening), key=lambda c: len(filled(c)))
    shown = ", ".join(f"{at + 1} {cells[at][:30]!r}" for at in used[:30] if at < len(cells))
    return f"Its columns {'are' if header else 'begin'}: {shown}."


def _label(place: int, header: list[str] | None) -> str:
    name = header[place] if header and place < len(header) else ""
    return repr(name) if name else f"column {place + 1}"
