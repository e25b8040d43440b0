"""Where a table's data begins: below any titles, and the header if there is one."""

from collections import Counter

from nextword.data.sources.tables.layout import Layout, column, plain
from nextword.data.sources.tables.table import Cells, Row, Table, filled

_MOST_TITLES = 30
# Below so many rows of data, a row that looks like a header is data too.
_MOST_DOUBTED = 10


def find_header(
    table: Table, layout: Layout, wanted: set[str], header: bool | None
) -> tuple[int, list[str] | None]:
    """The place in the opening of the first row of data, and the header above it.

    `wanted` are plain names that the header must have. `header` is whether there is one, if known.
    """
    rows = table.opening
    if table.headed:
        return 1, rows[0].cells
    top = range(min(len(rows), _MOST_TITLES))
    first = next((at for at in top if _is_data(rows, at, layout)), 0)
    if header is not False:
        for at in top[: first + _MOST_DOUBTED]:
            if _has_names(rows, at, layout, wanted, amid_data=at > first):
                _refuse_data_above(table, rows[:at], rows[at])
                return at + 1, rows[at].cells
        [(width, _)] = Counter(len(filled(row.cells)) for row in rows).most_common(1)
        # The column that numbers the rows may have no name.
        wide = [at for at in top if len(filled(rows[at].cells)) >= max(width - 1, layout.needed)]
        if places := wide[:1] if header or wanted else [at for at in wide if at < first]:
            _refuse_data_above(table, rows[: places[-1]], rows[places[-1]])
            return places[-1] + 1, rows[places[-1]].cells
    if first and rows[first].number == rows[first - 1].number + 1:
        for number, cells in rows[:first]:
            if not layout.is_title(cells):
                raise table.mistake(
                    f"{' '.join(cells).strip()[:60]!r} is not {layout.listed}. "
                    "If it is a title, remove it or leave an empty row below it.",
                    number,
                )
    return first, None


def _below(rows: list[Row], at: int) -> list[Cells]:
    """The later rows, but for repeats of this one: files that were joined repeat their header."""
    return [row.cells for row in rows[at + 1 :] if row.cells != rows[at].cells]


def _is_data(rows: list[Row], at: int, layout: Layout) -> bool:
    """A column's name is seldom one of its values."""
    cells, below = rows[at].cells, _below(rows, at)
    places = filled(cells)
    recurs = len(places) >= layout.needed and any(cells[p] in column(below, p) for p in places)
    return recurs or layout.is_data(cells)


def _has_names(rows: list[Row], at: int, layout: Layout, wanted: set[str], amid_data: bool) -> bool:
    cells, below = rows[at].cells, _below(rows, at)
    names = [plain(cell) for cell in cells]
    if wanted and wanted <= {*names}:
        return True
    # `s p o` and `e1 rel e2` may well be triples.
    if amid_data and any(len(cell) == 1 for cell in cells):
        return False
    recur = {cells[place] for place in filled(cells)} <= {cell for row in below for cell in row}
    return not recur and all(layout.by_name(names, below)[: layout.needed])


def _refuse_data_above(table: Table, titles: list[Row], header: Row) -> None:
    """Rows as wide as the header may be data, unless they are a few and stand apart."""
    wide = [row for row in titles if len(filled(row.cells)) >= max(len(filled(header.cells)), 2)]
    if wide and (len(wide) > 2 or header.number - wide[-1].number == 1):
        raise table.mistake(
            "this looks like a header, and the rows above it like data: remove them, "
            "or give --no-header.",
            header.number,
        )
