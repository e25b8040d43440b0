"""The last step: the report is built as a result, and copied to `reports/`."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nextword.pipeline.costs import built_on, model_timings
from nextword.pipeline.layout import REPORTS, SCOREBOARD, folder_of
from nextword.pipeline.run.scoreboard import scoreboard
from nextword.report.entries import Entry
from nextword.report.publish import ByModel, publish
from nextword.store.replace import replacing_file, replacing_folder
from nextword.store.results import building


def write_report(
    rows: Sequence[Mapping[str, Any]], out: Path, rescorings: ByModel, decodings: ByModel
) -> None:
    """`rows` are as the planner lists them."""
    with building(out, "report", "report", {}) as draft:
        scored = publish(list(map(_entry, rows)), draft.path, rescorings, decodings)
        for made in draft.path.iterdir():
            if made.is_dir():
                with replacing_folder(REPORTS / made.name) as copy:
                    shutil.copytree(made, copy, dirs_exist_ok=True)
            else:
                with replacing_file(REPORTS / made.name) as copy:
                    shutil.copyfile(made, copy)
        (draft.path / SCOREBOARD).write_text(scoreboard(scored, rescorings, decodings), "utf-8")


def _entry(row: Mapping[str, Any]) -> Entry:
    model, scores = folder_of("train", row["name"]), folder_of("score", row["scores"])
    return Entry(
        row["name"],
        model,
        Path(row["data"]) if row["data"] else None,
        scores,
        model_timings(model, scores),
        row["kind"],
        row["trained_on"],
        [folder.name for folder in built_on(model) if folder.parent == model.parent],
    )
