"""The report's files: metrics.json and the curves for DVC, and the page."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from nextword.base.learner import Curve
from nextword.report.entries import Entry, Row, boards, compare
from nextword.report.page import ByModel, render_page
from nextword.store.results import describe, write_json

_ERROR_RATES = ("wer_before", "wer_after", "wer_oracle", "wer_greedy", "wer")
# What metrics.json keeps of a model's scores on a corpus that is not its own.
_OF_GUESTS = ("perplexity", "bits_per_byte", "oov_rate", "keystrokes_saved", "top_3")


def publish(
    entries: Sequence[Entry],
    out: Path,
    rescorings: ByModel | None = None,
    decodings: ByModel | None = None,
) -> list[Row]:
    """Fill the folder `out`. The last two have what `rescore` and `decode` gave.

    Times appear on the page alone, so that a rerun gives the same metrics.json.
    """
    rows = [Row(entry) for entry in entries if entry.data]
    rescorings, decodings = rescorings or {}, decodings or {}
    compare(tables := boards(rows))
    (out / "curves").mkdir(parents=True, exist_ok=True)
    metrics: dict[str, dict[str, float]] = {}
    for entry in entries:
        rates = {**rescorings.get(entry.name, {}), **decodings.get(entry.name, {})}
        metrics[entry.name] = {"size_bytes": describe(entry.model).size}
        metrics[entry.name] |= {k: rates[k] for k in _ERROR_RATES if rates.get(k) is not None}
    for row in rows:
        if row.guest:
            kept = (key for key in _OF_GUESTS if key in row.metrics)
            metrics[row.name] |= {f"{key}_on_{row.data_name}": row.metrics[key] for key in kept}
        else:
            metrics[row.name] = row.metrics | metrics[row.name]
            if row.curve:
                _write_curve(row.curve, out / "curves" / f"{row.name}.csv")
    write_json(out / "metrics.json", {name: _rounded(own) for name, own in metrics.items()})
    page = render_page(rows, tables, rescorings, decodings)
    (out / "index.html").write_text(page, encoding="utf-8")
    return rows


def _write_curve(curve: Curve, path: Path) -> None:
    """`dvc plots` wants one column in every file: `validation` repeats the model's own figure."""
    own = next((key for key in curve[0] if key.startswith("valid")), "train_loss")
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, [*curve[0], "validation"], lineterminator="\n")
        writer.writeheader()
        writer.writerows(_rounded(point | {"validation": point[own]}) for point in curve)


def _rounded(figures: Mapping[str, float]) -> dict[str, float]:
    return {k: v if isinstance(v, int) else float(f"{v:.7g}") for k, v in figures.items()}
