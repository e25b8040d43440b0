"""The report's files: metrics.json and the curves for DVC, and the page."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nextword.base.learner import Curve
from nextword.report.entries import Entry, Row, compare
from nextword.report.page import render_page
from nextword.store.results import write_json


def publish(
    entries: Sequence[Entry], out: Path, rescorings: Mapping[str, Mapping[str, Any]] | None = None
) -> None:
    """Fill the folder `out`. `rescorings` has what `rescore` gave, by the model's name.

    Times appear on the page alone, so that a rerun gives the same metrics.json.
    """
    rows, rescorings = [Row(entry) for entry in entries], rescorings or {}
    compare(rows)
    (out / "curves").mkdir(parents=True, exist_ok=True)
    metrics = {}
    for row in rows:
        rates = rescorings.get(row.name, {})
        errors = {
            key: rates[key] for key in ("wer_before", "wer_after", "wer_oracle") if key in rates
        }
        metrics[row.name] = _rounded(row.metrics | errors)
        if row.curve:
            _write_curve(row.curve, out / "curves" / f"{row.name}.csv")
    write_json(out / "metrics.json", metrics)
    (out / "index.html").write_text(render_page(rows, rescorings), encoding="utf-8")


def _write_curve(curve: Curve, path: Path) -> None:
    """`dvc plots` wants one column in every file: `validation` repeats the model's own figure."""
    own = next((key for key in curve[0] if key.startswith("valid")), "train_loss")
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, [*curve[0], "validation"], lineterminator="\n")
        writer.writeheader()
        writer.writerows(_rounded(point | {"validation": point[own]}) for point in curve)


def _rounded(figures: Mapping[str, float]) -> dict[str, float]:
    return {k: v if isinstance(v, int) else float(f"{v:.7g}") for k, v in figures.items()}
