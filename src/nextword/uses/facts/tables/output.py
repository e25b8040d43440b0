"""Writing a table over an earlier one, and keeping what a person has added to that."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from nextword.base.errors import NextwordError
from nextword.data.graph.writing import refuse_format, write_table
from nextword.data.sources.files import holds_anything, other_file
from nextword.data.sources.tables.reader import TableSource, source_name
from nextword.store.replace import replacing_file
from nextword.uses.facts.tables import page, sheet
from nextword.uses.facts.tables.annotations import FACT, Annotations, Row


class Output:
    """The table at `path`, if there is to be one. `rows` are the new ones, and `kept` the old."""

    def __init__(self, path: Path | None, columns: Sequence[str]) -> None:
        self.path, self.columns = path, columns
        self.kept, self.rows = Annotations(), list[Row]()

    @contextmanager
    def written(self, title: str, inputs: Iterable[Path]) -> Iterator[Self]:
        """It stops before the block if the file holds anything but such a table."""
        if self.path is None:
            yield self
            return
        with replacing_file(self.path, inputs) as scratch:
            self.refuse_names(())
            if holds_anything(self.path):
                self._read_earlier(self.path)
            yield self
            self._write(scratch, title)

    def refuse_names(self, names: Iterable[str]) -> None:
        if self.path:
            refuse_format(names, self.path, also=[sheet.SUFFIX])

    def add_marks(self, source: TableSource) -> None:
        if not {*FACT, "mark"} <= {*self.kept.add(source, self.columns, titled=True)}:
            raise NextwordError(
                f"{source_name(source)} must have the columns head, relation, tail and mark."
            )

    def _read_earlier(self, path: Path) -> None:
        header = set[str]()
        with suppress(NextwordError):
            header.update(self.kept.add(path, self.columns))
        if path.suffix.lower() == sheet.SUFFIX:
            sheet.refuse_other_sheets(path)
        # An audit is told from a list of suggestions by its own columns.
        is_audit = bool({"likelier_head", "check"} & header)
        is_ours = {*FACT, "probability"} <= header and (is_audit or "reason" in header)
        if not is_ours or is_audit != ("check" in self.columns):
            raise other_file(path, "such a table")

    def _write(self, path: Path, title: str) -> None:
        suffix, rows = path.suffix.lower(), self.rows
        if suffix in page.SUFFIXES and len(rows) > page.MAX_ROWS:
            title += f" (the first {page.MAX_ROWS:,} of {len(rows):,})"
            rows = rows[: page.MAX_ROWS]
        writers = dict.fromkeys(page.SUFFIXES, page.write_page) | {sheet.SUFFIX: sheet.write_sheet}
        columns = [*self.columns, *self.kept.columns]
        writers.get(suffix, write_table)(self.kept.merged(rows, columns), columns, path, title)
