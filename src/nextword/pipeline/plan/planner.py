"""From the parameters to the steps of a run, each after those that it reads."""

import math
import re
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec

from nextword.data.corpus.settings import Settings as CorpusSettings
from nextword.data.graph import family
from nextword.pipeline.digests import Checksums, digest
from nextword.pipeline.plan.inputs import InputFile, SourceEntry, SourcesLock
from nextword.pipeline.plan.memo import Memo
from nextword.pipeline.plan.params import Definition, Params, RescoreSection, Section, parse_params
from nextword.pipeline.plan.step_code import is_neural, shaping_code
from nextword.pipeline.plan.values import EXCERPT
from nextword.pipeline.resources import LARGE_FOR_GPU, Machine
from nextword.pipeline.run.actions import ARTICLES
from nextword.pipeline.steps import Input, Resources, Step, identities
from nextword.verbs.kinds import KINDS

Inputs = dict[str, list[Input]]


def plan_project(
    content: bytes, checksums: Checksums, cores: int, dry_run: bool = False
) -> tuple[Params, list[Step]]:
    """Plan the `params.yaml` that holds `content`, and pin its inputs. The report comes last."""
    memo = Memo()
    params, lock = parse_params(content, memo), SourcesLock(checksums)
    planner = _Planner(params, lock, memo, Machine(cores, params.run))
    if params.corpus:
        planner.corpus(params.corpus)
    if params.graph:
        planner.graph(params.graph)
    for section, name in params.in_order():
        if section == "trees":
            planner.tree(name, params.trees[name])
        else:
            planner.model(name, params.models[name])
    if params.rescore:
        planner.rescorings(params.rescore)
    planner.report()
    if not dry_run:
        lock.save()
        memo.save()
    return params, list(planner.steps.values())


@dataclass
class _Planner:
    params: Params
    lock: SourcesLock
    memo: Memo
    machine: Machine
    steps: dict[tuple[str, str], Step] = field(default_factory=dict)
    # The bytes of input behind the corpus and the graph.
    sizes: dict[str, float] = field(default_factory=dict)

    def corpus(self, corpus: Section) -> None:
        """Each part of a dump is fetched, extracted and tokenized by jobs of its own."""
        settings = corpus.settings.as_dict()
        found = [(s, file) for s in corpus.sources["source"] for file in self.lock.resolve(s)]
        self.sizes["corpus"] = sum(_size(file) for _, file in found)
        others = self._inputs({k: v for k, v in corpus.sources.items() if k != "source"})
        dumps = [self._input(*pair) for pair in found if pair[1].dump]
        articles = self._extract(dumps, settings["language"])
        texts = [self._input(*pair) for pair in found if not pair[1].dump]
        inputs = {"source": articles + texts} | others
        if len(articles) > 1:
            groups = [[part] for part in articles] + [texts] * bool(texts)
            inputs = {"shards": self._tokenize(groups, settings, others)}
            inputs["vocab"] = others.get("vocab", [])
        resources = self.machine.for_data(self.sizes["corpus"])
        self._add("corpus", "", settings, inputs, resources, dataset=_title(corpus))

    def _extract(self, dumps: list[Input], language: str | None) -> list[Input]:
        settings = self.params.extract.as_dict()
        settings["language"] = settings["language"] or language
        # The first N articles of a dump cannot be found part by part.
        together = dumps and settings["max_articles"] is not None
        groups = [dumps] if together else [[dump] for dump in dumps]
        resources = self.machine.for_data(self.sizes["corpus"], max(len(groups), 1))
        steps = (
            self._add("extract", _numbered(i), settings, {"source": group}, resources)
            for i, group in enumerate(groups)
        )
        return [step.as_input(ARTICLES) for step in steps]

    def _tokenize(
        self, groups: list[list[Input]], settings: dict[str, Any], others: Inputs
    ) -> list[Input]:
        own = {key: settings[key] for key in CorpusSettings.TEXT_FIELDS}
        resources = self.machine.for_data(self.sizes["corpus"], len(groups))
        shards = []
        for i, group in enumerate(groups):
            # Given splits go with the first part.
            inputs = {"source": group} | (others if i == 0 else {"vocab": others.get("vocab", [])})
            shards.append(self._add("tokenize", _numbered(i), own, inputs, resources).as_input())
        return shards

    def graph(self, graph: Section) -> None:
        entries = graph.sources.get("source", [])
        self.sizes["graph"] = sum(_size(p) for source in entries for p in self.lock.resolve(source))
        inputs, resources = self._inputs(graph.sources), self.machine.for_data()
        self._add("graph", "", graph.settings.as_dict(), inputs, resources, dataset=_title(graph))

    def tree(self, name: str, entry: Definition) -> None:
        inputs = {"data": self._results("corpus", ""), "from": self._results("train", *entry.bases)}
        resources = self._resources("corpus", entry.bases)
        self._add("tree", name, {"kind": entry.kind} | entry.settings, inputs, resources)

    def model(self, name: str, entry: Definition) -> None:
        data = KINDS[entry.kind].data
        inputs = {"data": self._results(data, ""), "from": self._results("train", *entry.bases)}
        inputs["tree"] = self._results("tree", entry.tree) if entry.tree else []
        settings = {"kind": entry.kind} | entry.settings
        resources = self._resources(data, (name,), training=self.memo(is_neural, entry.kind))
        dataset = self.steps[data, ""].dataset
        model = self._add("train", name, settings, inputs, resources, entry.kind, dataset)

        inputs = {"model": [model.as_input()], "data": inputs["data"]}
        settings = {}
        if data == "corpus":
            inputs |= self._inputs(self.params.scores.sources)
            settings = self.params.scores.settings.as_dict()
        self._add("score", name, settings, inputs, self._resources(data, (name,)), entry.kind)

    def rescorings(self, rescoring: RescoreSection) -> None:
        lists = self._inputs(rescoring.sources)
        for name in rescoring.models:
            inputs = lists | {"model": self._results("train", name)}
            resources = self._resources("corpus", (name,))
            self._add("rescore", name, rescoring.settings.as_dict(), inputs, resources)

    def report(self) -> None:
        models = self.params.models
        rescored = self.params.rescore.models if self.params.rescore else ()
        inputs = {
            "models": self._results("train", *models),
            "data": [self.steps[KINDS[e.kind].data, ""].as_input() for e in models.values()],
            "scores": self._results("score", *models),
            "rescorings": self._results("rescore", *rescored),
        }
        names = {"models": list(models), "rescored": list(rescored)}
        self._add("report", "", names, inputs, self.machine.for_data())

    def _add(
        self,
        rule: str,
        name: str,
        settings: dict[str, Any],
        inputs: Inputs,
        resources: Resources,
        kind: str | None = None,
        dataset: str = "",
    ) -> Step:
        code: dict[str, str]
        if rule == "fetch":  # a download is its address and checksum, whatever code fetches it
            identity, code, libraries = digest([settings["url"], settings["checksum"]]), {}, {}
            name = f"{name}-{identity[:6]}"
        else:
            code, shaping = self.memo(shaping_code, rule, kind)
            libraries = {library: metadata.version(library) for library in shaping}
            identity = digest([rule, settings, identities(inputs), code, libraries])
        step = Step(rule, name, settings, inputs, code, libraries, identity, resources, dataset)
        self.steps[rule, name] = step
        return step

    def _results(self, rule: str, *names: str) -> list[Input]:
        return [self.steps[rule, name].as_input() for name in names]

    def _inputs(self, sources: dict[str, list[SourceEntry]]) -> Inputs:
        return {
            role: [self._input(s, file) for s in entries for file in self.lock.resolve(s)]
            for role, entries in sources.items()
        }

    def _input(self, source: SourceEntry, file: InputFile) -> Input:
        """A local input is read where it lies."""
        part = file.part
        if part.path is not None:
            return Input(part.path, part.checksum, name=part.name, member=source.member)
        label = re.sub(r"[^\w.-]", "_", part.name)[:100]
        step = self._add("fetch", label, msgspec.to_builtins(part), {}, Resources())
        return step.as_input(part.name, source.member)

    def _resources(self, data: str, models: tuple[str, ...], training: bool = False) -> Resources:
        """For a job that trains `models`, or else one that only runs them."""
        size, uses = self.sizes[data], self._gpu_uses(models)
        gains = bool(uses - {"none"}) if size >= LARGE_FOR_GPU[data] else training and "all" in uses
        return self.machine.for_model(size, gains, training)

    def _gpu_uses(self, models: tuple[str, ...]) -> set[str]:
        """The `gpu` of their kinds, and of every kind that they are built on."""
        entries = [self.params.models[name] for name in models]
        return {use for e in entries for use in (KINDS[e.kind].gpu, *self._gpu_uses(e.bases))}


def _size(file: InputFile) -> float:
    """A download of unknown size counts as large."""
    return math.inf if file.part.size is None else file.part.size


def _numbered(index: int) -> str:
    return f"part-{index + 1:03}"


def _title(data: Section) -> str:
    """What people call the corpus or graph."""
    if not data.sources:
        return family.NAME
    first, *rest = data.sources["source"]
    place = Path(first.path or first.url or first.wiki or EXCERPT)
    return (place.parent.name if rest else "") or place.name
