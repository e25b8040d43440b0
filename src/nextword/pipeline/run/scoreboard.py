"""The scoreboard as plain text, with which a run ends."""

import io
from collections.abc import Mapping, Sequence

from rich.console import Console
from rich.filesize import decimal
from rich.table import Column, Table
from rich.text import Text

from nextword.pipeline.timings import clock
from nextword.report.entries import Row, boards
from nextword.report.publish import ByModel

# Each figure's heading and format. A table has those that one of its rows has.
_COLUMNS = {
    "bits_per_byte": ("bits a byte", ".3f"),
    "perplexity": ("perplexity", ".1f"),
    "keystrokes_saved": ("keys saved", ".1%"),
    "wer_after": ("WER rescored", ".1%"),
    "wer": ("WER decoded", ".1%"),
    "mrr": ("MRR", ".3f"),
    "hits_at_1": ("hits@1", ".1%"),
    "hits_at_10": ("hits@10", ".1%"),
}


def scoreboard(rows: Sequence[Row], rescorings: ByModel, decodings: ByModel) -> str:
    """A table for each test text and each graph, best first."""
    console = Console(file=(text := io.StringIO()), width=300, color_system=None)
    for board in boards(rows):
        figures = {
            row: {**rescorings.get(row.name, {}), **decodings.get(row.name, {}), **row.metrics}
            for row in board.rows
        }
        if board.measure != "perplexity":  # which would invite a false comparison
            figures = {row: own | {"perplexity": None} for row, own in figures.items()}
        console.print("", _table(board.name, figures))
    ranked = sorted((r for r in rows if "mrr" in r.metrics), key=lambda row: -row.metrics["mrr"])
    for graph in dict.fromkeys(row.data_name for row in rows if row in ranked):
        console.print("", _table(graph, {r: r.metrics for r in ranked if r.data_name == graph}))
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines())


def _table(name: str, rows: Mapping[Row, Mapping[str, float | None]]) -> Table:
    keys = [key for key in _COLUMNS if any(own.get(key) is not None for own in rows.values())]
    headings = [*(_COLUMNS[key][0] for key in keys), "size", "training"]
    columns = (Column(heading, justify="right") for heading in headings)
    table = Table(Column(Text(f"On {name}")), *columns, box=None, pad_edge=False)
    for row, own in rows.items():
        cells = ("-" if own.get(k) is None else format(own[k], _COLUMNS[k][1]) for k in keys)
        cost = "-" if row.cost_seconds is None else clock(row.cost_seconds)
        table.add_row(Text(row.name), *cells, decimal(row.size), cost)
    return table
