"""One step of a run: all that its job needs to know, fixed when the Snakefile loads."""

from pathlib import Path
from typing import Any

import msgspec

from nextword.pipeline.layout import folder_of


class Input(msgspec.Struct, frozen=True, omit_defaults=True):
    """Something that a step reads: the result of another step, or a user's file or folder."""

    path: str
    # That step's fingerprint, or the file's checksum.
    identity: str
    # That step's receipt.
    receipt: str | None = None
    # A file's name can say how to read it, or which split it is.
    name: str | None = None
    # The file or folder to take out of an archive.
    member: str | None = None


type Inputs = dict[str, list[Input]]


class Resources(msgspec.Struct, frozen=True):
    """What a job asks of the machine. None of it is part of the fingerprint."""

    threads: int = 1
    mem_mb: int = 1000
    gpus: int = 0
    # Whether other jobs may use its GPU too, and whether it goes on without one that fails.
    shares_gpu: bool = False
    needs_gpu: bool = False
    # DDP processes, and the user's own bound on memory in bytes.
    devices: int = 1
    budget: int | None = None
    # A guess at how long the job takes, as a multiple of a short one.
    length: int = 1


class Step(msgspec.Struct, frozen=True):
    """`inputs` are listed by their role. `code` and `libraries` map names to versions."""

    rule: str
    name: str
    # The function of `run.actions` that does its work.
    action: str
    settings: dict[str, Any]
    inputs: dict[str, list[Input]]
    code: dict[str, str]
    libraries: dict[str, str]
    fingerprint: str
    resources: Resources
    # What the text or graph is called in MLflow.
    dataset: str = ""

    @property
    def folder(self) -> Path:
        return folder_of(self.rule, self.name)

    @property
    def receipt(self) -> Path:
        return self.folder / f"{self.fingerprint}.json"

    @property
    def label(self) -> str:
        return self.rule if self.name in ("", self.rule) else f"{self.rule} {self.name}"

    @property
    def all_inputs(self) -> list[Input]:
        return [input for inputs in self.inputs.values() for input in inputs]

    @property
    def upstream(self) -> list[str]:
        """The receipts of the steps that this one reads."""
        return list(dict.fromkeys(input.receipt for input in self.all_inputs if input.receipt))

    def as_input(self, file: str | None = None, member: str | None = None) -> Input:
        """This step's result, or one file of it."""
        path = self.folder / file if file else self.folder
        return Input(str(path), self.fingerprint, str(self.receipt), file, member)


def identities(inputs: Inputs) -> dict[str, list[list[str]]]:
    """The inputs as a fingerprint sees them: what they are, and not where they lie."""
    return {
        role: [[text for text in (i.identity, i.name, i.member) if text] for i in listed]
        for role, listed in inputs.items()
        if listed
    }
