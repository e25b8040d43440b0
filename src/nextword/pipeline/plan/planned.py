"""The steps that have been planned so far, and how one more gets its inputs and fingerprint."""

import math
import re
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any

import msgspec

from nextword.pipeline.digests import digest
from nextword.pipeline.plan.inputs import InputFile, SourceEntry, SourcesLock
from nextword.pipeline.plan.memo import Memo
from nextword.pipeline.plan.step_code import shaping_code
from nextword.pipeline.resources import Machine
from nextword.pipeline.steps import Input, Inputs, Resources, Step, identities

# No entry of `params.yaml` names their results, so the corpora and graphs that need one share it.
_SHARED = ("extract", "tokenize", "facts")


@dataclass
class Planned:
    lock: SourcesLock
    memo: Memo
    machine: Machine
    # By rule and name.
    steps: dict[tuple[str, str], Step] = field(default_factory=dict)
    # The bytes of input behind each corpus, graph and model.
    sizes: dict[tuple[str, str], float] = field(default_factory=dict)

    def add(
        self,
        rule: str,
        name: str,
        settings: dict[str, Any],
        inputs: Inputs,
        resources: Resources,
        *,
        action: str | None = None,
        kind: str | None = None,
        dataset: str = "",
    ) -> Step:
        """`kind` is that of the model that the step trains or scores."""
        code: dict[str, str]
        action = action or rule
        if rule == "fetch":  # a download is its address and checksum, whatever code fetches it
            identity, code, libraries = digest([settings["url"], settings["checksum"]]), {}, {}
            name = f"{name}-{identity[:6]}"
        else:
            code, shaping = self.memo(shaping_code, action, kind)
            libraries = {library: metadata.version(library) for library in shaping}
            identity = digest([action, settings, identities(inputs), code, libraries])
        if rule in _SHARED:
            for step in self.steps.values():
                if step.fingerprint == identity:
                    return step
        step = Step(
            rule, name, action, settings, inputs, code, libraries, identity, resources, dataset
        )
        self.steps[rule, name] = step
        return step

    def results(self, rule: str, *names: str | None) -> list[Input]:
        return [self.steps[rule, name].as_input() for name in names if name is not None]

    def files(self, entries: list[SourceEntry]) -> list[tuple[SourceEntry, InputFile]]:
        return [(source, file) for source in entries for file in self.lock.resolve(source)]

    def inputs(self, sources: dict[str, list[SourceEntry]]) -> Inputs:
        return {role: [self.input(*p) for p in self.files(own)] for role, own in sources.items()}

    def input(self, source: SourceEntry, file: InputFile) -> Input:
        """A local input is read where it lies."""
        part = file.part
        if part.path is not None:
            return Input(part.path, part.checksum, name=part.name, member=source.member)
        label = re.sub(r"[^\w.-]", "_", part.name)[:100]
        step = self.add("fetch", label, msgspec.to_builtins(part), {}, Resources())
        return step.as_input(part.name, source.member)


def size_of(files: list[tuple[SourceEntry, InputFile]]) -> float:
    """A download of unknown size counts as large."""
    return sum(math.inf if file.part.size is None else file.part.size for _, file in files)
