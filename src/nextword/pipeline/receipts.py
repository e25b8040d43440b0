"""Receipts: what went into a result, and the digests of what its step read and wrote."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec

from nextword.base.errors import NextwordError
from nextword.data.sources.source_file import file_checksum
from nextword.pipeline import files
from nextword.pipeline.digests import digest
from nextword.pipeline.layout import REPORTS, SCOREBOARD
from nextword.pipeline.steps import Step, identities
from nextword.store.checksums import CHECKSUMS
from nextword.store.replace import beside
from nextword.store.results import DESCRIPTION, RECEIPT, describe

Checksum = Callable[[Path], str]


class Receipt(msgspec.Struct, frozen=True):
    """`read` maps each upstream result's folder to the `digest` that it had at the time."""

    rule: str
    fingerprint: str
    settings: dict[str, Any]
    inputs: dict[str, list[list[str]]]
    code: dict[str, str]
    libraries: dict[str, str]
    read: dict[str, str]
    wrote: dict[str, str]

    @property
    def digest(self) -> str:
        return digest(self.wrote)

    def is_stale(self, upstream: "Iterable[Receipt]") -> bool:
        """Whether one of `upstream` has been built again, with other bytes, since it was read."""
        return any(receipt.digest not in self.read.values() for receipt in upstream)

    def changed(self, folder: Path, checksum_of: Checksum = file_checksum) -> list[str]:
        """The files in `folder` that are not what the step wrote."""
        return [
            name
            for name, checksum in self.wrote.items()
            if not (folder / name).is_file() or checksum_of(folder / name) != checksum
        ]


def read_receipt(path: Path) -> Receipt:
    receipt = files.load(path, Receipt)
    if receipt is None or receipt.fingerprint != path.stem:
        raise _damaged(path.parent, f"{path.name} cannot be read")
    return receipt


def find_receipt(folder: Path) -> Receipt | None:
    """The receipt in `folder`, whichever settings it was made for."""
    found = [path for path in folder.glob("*.json") if RECEIPT.fullmatch(path.name)]
    return read_receipt(found[0]) if found else None


def read_upstream(step: Step) -> dict[str, Receipt]:
    """The receipts of the step's inputs, by their folders."""
    return {str(path.parent): read_receipt(path) for path in map(Path, step.upstream)}


def make_receipt(step: Step, upstream: dict[str, Receipt]) -> Receipt:
    names = [DESCRIPTION, *describe(step.folder).files]
    return Receipt(
        step.rule,
        step.fingerprint,
        step.settings,
        identities(step.inputs),
        step.code,
        step.libraries,
        read={folder: receipt.digest for folder, receipt in upstream.items()},
        wrote={name: file_checksum(step.folder / name) for name in names},
    )


def write_receipt(step: Step, receipt: Receipt) -> None:
    # By way of a place outside the result, where a kill would leave a stranger's file.
    waiting = beside(step.folder, "receipt")
    files.save(waiting, receipt)
    waiting.replace(step.receipt)


def check_intact(folder: Path, receipt: Receipt, checksum_of: Checksum = file_checksum) -> None:
    if changed := receipt.changed(folder, checksum_of):
        raise _damaged(folder, f"{changed[0]} is missing or has been changed")


def _damaged(folder: Path, cause: str) -> NextwordError:
    return NextwordError(
        f"'{folder}' is damaged: {cause}. "
        f"Restore it with `dvc checkout --force {folder}`, or delete it and run the pipeline."
    )


def holds_only_its_result(folder: Path) -> bool:
    """Whether a step wrote everything in `folder`. A model trained there by hand has no receipt."""
    receipt = find_receipt(folder)
    held = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    return receipt is not None and held <= {*receipt.wrote, f"{receipt.fingerprint}.json"}


def unpublished(report: Receipt, checksum_of: Checksum = file_checksum) -> list[str]:
    """The report's files whose copy under `reports/` is missing or differs."""
    changed = report.changed(REPORTS, checksum_of)
    return [name for name in changed if name not in (DESCRIPTION, CHECKSUMS, SCOREBOARD)]
