"""Holding results against their receipts, byte for byte."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.pipeline.layout import FOLDERS, REPORTS, folder_of, folders_on_disk, require_project
from nextword.pipeline.receipts import Receipt, check_intact, find_receipt, unpublished


def verify(folders: Sequence[Path] = ()) -> Iterator[dict[str, str]]:
    """A row for each of `folders`, which may lie anywhere, or else for each of the project's."""
    if not folders:
        require_project()
        on_disk = (folder for rule in FOLDERS for folder in folders_on_disk(rule))
        folders = [folder for folder in on_disk if any(folder.iterdir())]
    intact: dict[Path, Receipt] = {}
    for folder in folders:
        try:
            if receipt := find_receipt(folder):
                check_intact(folder, receipt)
                intact[folder] = receipt
            else:
                yield _row(folder, "unknown", "It has no receipt: the pipeline did not finish it.")
        except NextwordError as error:
            yield _row(folder, "damaged", str(error))
    for folder, receipt in intact.items():
        if receipt.is_stale(intact[read] for read in map(Path, receipt.read) if read in intact):
            yield _row(folder, "stale", "An input has been built again since: run the pipeline.")
        elif folder == folder_of("report") and (edited := unpublished(receipt)):
            yield _row(REPORTS / edited[0], "damaged", "It is missing or edited: run the pipeline.")
        else:
            yield _row(folder, "ok", "")


def _row(path: Path, state: str, advice: str) -> dict[str, str]:
    return {"result": str(path), "state": state, "advice": advice}
