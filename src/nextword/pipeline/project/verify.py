"""Comparing results with their checksums and receipts, byte for byte."""

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.pipeline.layout import FOLDERS, REPORTS, folder_of, folders_on_disk
from nextword.pipeline.receipts import Receipt, check_intact, find_receipt, unpublished
from nextword.pipeline.timings import timing_path
from nextword.store.checksums import CHECKSUMS
from nextword.store.results import is_result, open_result


def verify(folders: Sequence[Path] = ()) -> Iterator[dict[str, str]]:
    """A row for each result at or under `folders`, or else under the current one."""
    # A folder that the pipeline has built is a result, even if it has lost its description.
    on_disk = [folder for rule in FOLDERS for folder in folders_on_disk(rule)]
    built = [folder for folder in on_disk if timing_path(folder).exists() and any(folder.iterdir())]
    found = [result for folder in folders for result in list(_results_in(folder)) or [folder]]
    if not (found := found or sorted({*built, *_results_in(Path())})):
        raise NextwordError("There is no result in this folder: name one, or go to a project.")
    intact: dict[Path, Receipt] = {}
    for folder in found:
        try:
            if receipt := find_receipt(folder):
                check_intact(folder, receipt)
                intact[folder] = receipt
            elif CHECKSUMS not in open_result(folder, checked=math.inf).files:
                yield _row(folder, "unknown", "An earlier nextword stored it, with no checksums.")
            elif folder in built:
                yield _row(folder, "unknown", "It has no receipt: the pipeline did not finish it.")
            else:
                yield _row(folder, "ok", "")
        except NextwordError as error:
            yield _row(folder, "damaged", str(error))
    for folder, receipt in intact.items():
        if receipt.is_stale(intact[read] for read in map(Path, receipt.read) if read in intact):
            yield _row(folder, "stale", "An input has been built again since: run the pipeline.")
        elif folder == folder_of("report") and (edited := unpublished(receipt)):
            yield _row(REPORTS / edited[0], "damaged", "It is missing or edited: run the pipeline.")
        else:
            yield _row(folder, "ok", "")


def _results_in(top: Path) -> Iterator[Path]:
    """The outermost results, whose checksums cover those inside them."""
    for name, inner, files in os.walk(top):
        if is_result(Path(name)) or CHECKSUMS in files:
            inner.clear()
            yield Path(name)
        inner[:] = sorted(folder for folder in inner if not folder.startswith("."))


def _row(path: Path, state: str, advice: str) -> dict[str, str]:
    return {"result": str(path), "state": state, "advice": advice}
