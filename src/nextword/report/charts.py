"""The page's charts, as SVG whose text the browser sets, so that every script is legible."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from nextword.report.entries import Row

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "nextword",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e6e8eb",
    "legend.frameon": False,
}
_MARKERS = "osD^v"


def cost_chart(rows: Sequence[Row]) -> Markup | None:
    """Test perplexity against training time. Mixtures, whose members did the work, are left out."""
    timed = [(i, row) for i, row in enumerate(rows) if row.train_speed]
    if len(timed) < 2:
        return None
    with _chart("training time (seconds)", "test perplexity") as axes:
        for index, row in timed:
            point = [row.timings["train_seconds"]], [row.metrics["perplexity"]]
            axes.plot(*point, linestyle="", markersize=8, **_look(index))
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        return _svg(axes, [row.name for _, row in timed])


def curve_chart(rows: Sequence[Row]) -> Markup | None:
    """Validation perplexity as training goes on, with the best n-gram's as a line to cross."""
    learnt = [(i, r) for i, r in enumerate(rows) if r.curve and "valid_perplexity" in r.curve[0]]
    if not learnt:
        return None
    with _chart("epoch", "validation perplexity") as axes:
        names, lowest = [row.name for _, row in learnt], []
        for index, row in learnt:
            values = [point["valid_perplexity"] for point in row.curve]
            axes.plot([point["epoch"] for point in row.curve], values, markersize=3, **_look(index))
            lowest.append(min(values))
        if ngram := next((row for row in rows if row.model.kind == "ngram"), None):
            lowest.append(ngram.metrics["perplexity_valid"])
            axes.axhline(lowest[-1], color="#555", linestyle="--", linewidth=1)
            names.append(ngram.name)
        axes.set_ylim(0.95 * min(lowest), min(axes.get_ylim()[1], 1.5 * max(lowest)))
        axes.set_xlim(left=0)
        return _svg(axes, names)


def _look(index: int) -> dict[str, Any]:
    """A model looks the same in every chart."""
    return {"color": f"C{index % 10}", "marker": _MARKERS[index % len(_MARKERS)]}


@contextmanager
def _chart(x: str, y: str) -> Iterator[Axes]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Figure(figsize=(5.8, 3.6), layout="constrained").add_subplot(xlabel=x, ylabel=y)


def _svg(axes: Axes, names: Sequence[str]) -> Markup:
    legend = axes.legend(axes.lines, ["x"] * len(names), loc="upper left", bbox_to_anchor=(1, 1))
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)  # `legend` itself would hide a name that begins with an underscore
    buffer = io.StringIO()
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.savefig(
        buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    svg = buffer.getvalue()
    return Markup(svg[svg.index("<svg") :])
