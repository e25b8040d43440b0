"""A table as one page to sort, filter and mark. It needs no server, and loads nothing."""

from collections.abc import Sequence
from pathlib import Path

from nextword.data.graph.writing import Rows, cell_text

SUFFIXES = (".html", ".htm")
# A browser is slow with more rows than this.
MAX_ROWS = 20_000


def write_page(rows: Rows, columns: Sequence[str], path: Path, title: str) -> None:
    from jinja2 import Environment, PackageLoader

    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    table = ([cell_text(row[column]) for column in columns] for row in rows)
    page = templates.get_template("page.html").generate(title=title, columns=columns, table=table)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(page)


def read_page(path: Path) -> list[list[str]]:
    """The header and the rows of a page that we wrote, or that it saved of itself."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(path.read_text(encoding="utf-8", errors="replace"))
    if not page.css_first('meta[name="generator"][content="nextword"]'):
        return []
    return [[cell.text() for cell in row.iter()] for row in page.css("tr")]
