"""The page's charts, as SVG that takes the page's colours. The page sets their legends."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from nextword.report.entries import Row
from nextword.report.markup import render

# Each is written into the SVG, and there replaced by a colour of the theme.
_THEME = {"--quiet": "#010101", "--rule": "#020202"}
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "nextword",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.facecolor": "none",
    "axes.grid": True,
    "figure.facecolor": "none",
    "grid.color": _THEME["--rule"],
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), _THEME["--quiet"]),
}
_MARKERS = {"o": "●", "s": "■", "D": "◆", "^": "▲", "v": "▼", "P": "✚", "*": "★"}
_MEASURES = {"perplexity": "test perplexity", "bits_per_byte": "bits a byte on the test text"}


def cost_chart(rows: Sequence[Row], measure: str) -> Markup | None:
    return _trade_off(rows, measure, "training time (seconds)", lambda row: row.cost_seconds)


def size_chart(rows: Sequence[Row], measure: str) -> Markup | None:
    return _trade_off(rows, measure, "size on disk (bytes)", lambda row: row.size)


def _trade_off(
    rows: Sequence[Row], measure: str, label: str, price: Callable[[Row], float | None]
) -> Markup | None:
    priced = [(index, row, paid) for index, row in enumerate(rows) if (paid := price(row))]
    if len(priced) < 2:
        return None
    with _chart(label, _MEASURES[measure]) as axes:
        for index, row, paid in priced:
            axes.plot(paid, row.metrics[measure], markersize=8, **_look(index, row))
        axes.set_xscale("log")
        prices = [paid for _, _, paid in priced]
        axes.set_xlim(min(prices) / 2, max(prices) * 2)
        axes.xaxis.set_major_locator(
            LogLocator(subs=(1, 3) if max(prices) < 300 * min(prices) else (1,))
        )
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_minor_formatter(NullFormatter())
        return _drawn(axes)


def curve_chart(rows: Sequence[Row]) -> Markup | None:
    """Validation perplexity as training goes on, with the best n-gram's as a line to cross.

    Only the models that share the vocabulary of the best network are drawn.
    """
    learnt = [(i, r) for i, r in enumerate(rows) if _has_curve(r)]
    if not learnt:
        return None
    alike = [r for r in rows if r.tokens == learnt[0][1].tokens]
    with _chart("epoch", "validation perplexity") as axes:
        lowest = []
        for index, row in (pair for pair in learnt if pair[1] in alike):
            epochs, values = ([p[key] for p in row.curve] for key in ("epoch", "valid_perplexity"))
            axes.plot(epochs, values, markersize=3, **_look(index, row))
            lowest.append(min(values))
        counted = (r for r in alike if r.kind == "ngram" and "perplexity_valid" in r.metrics)
        if ngram := next(counted, None):
            lowest.append(ngram.metrics["perplexity_valid"])
            axes.axhline(lowest[-1], color="#888", linestyle="--", linewidth=1, label=ngram.name)
        axes.set_ylim(0.95 * min(lowest), min(axes.get_ylim()[1], 1.5 * max(lowest)))
        axes.set_xlim(left=0)
        return _drawn(axes)


def _has_curve(row: Row) -> bool:
    return not row.guest and any("valid_perplexity" in point for point in row.curve)


def _look(index: int, row: Row) -> dict[str, Any]:
    """A model looks the same in every chart."""
    marker = list(_MARKERS)[index % len(_MARKERS)]
    return {"color": f"C{index % 10}", "marker": marker, "label": row.name}


@contextmanager
def _chart(x: str, y: str) -> Iterator[Axes]:
    with mpl.rc_context(_STYLE):
        yield Figure(figsize=(4.2, 3.1), layout="constrained").add_subplot(xlabel=x, ylabel=y)


def _drawn(axes: Axes) -> Markup:
    buffer, figure = io.StringIO(), axes.get_figure(root=True)
    assert figure is not None
    figure.savefig(
        buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    svg = buffer.getvalue()
    for name, colour in _THEME.items():
        svg = svg.replace(colour, f"var({name})")
    legend = [
        (line.get_label(), to_hex(line.get_color()), _MARKERS.get(str(line.get_marker()), "╌"))
        for line in axes.lines
    ]
    return render("chart.html", svg=Markup(svg[svg.index("<svg") :]), legend=legend)
