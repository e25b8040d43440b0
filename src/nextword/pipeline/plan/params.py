"""`params.yaml`, read and checked in full before anything runs."""

import graphlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from nextword.base.errors import NextwordError
from nextword.base.settings import BaseSettings, parse_settings
from nextword.data.corpus.settings import Settings as CorpusSettings
from nextword.data.graph import family
from nextword.data.graph.build import Settings as GraphSettings
from nextword.data.sources.tables.columns import Chosen
from nextword.data.wiki.extract import Settings as ExtractSettings
from nextword.neural.trees import settings as trees
from nextword.pipeline.layout import PARAMS
from nextword.pipeline.plan.inputs import SourceEntry
from nextword.pipeline.plan.memo import Memo
from nextword.pipeline.plan.values import (
    as_list,
    as_mapping,
    check_keys,
    kind_of,
    named_entries,
    read_yaml,
    references,
    settings_beside,
    sources_by_role,
)
from nextword.pipeline.resources import RunSettings
from nextword.report.measure import Settings as ScoreSettings
from nextword.verbs.kinds import KINDS

_SECTIONS = ("corpus", "extract", "graph", "trees", "models", "scores", "rescore", "run")


class RescoreSettings(BaseSettings):
    # Lower the hypotheses' case before they are scored.
    lowercase: bool = False
    # How to read lists that are tables, as for a graph.
    columns: Chosen = None
    header: bool | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Section:
    """A section that names files. `sources` are listed by role, such as `source` or `valid`."""

    sources: dict[str, list[SourceEntry]]
    settings: BaseSettings


@dataclass(frozen=True)
class Definition:
    """A model or a tree. `tree` and `bases` name other entries."""

    kind: str
    settings: dict[str, Any]
    tree: str | None = None
    bases: tuple[str, ...] = ()


@dataclass(frozen=True)
class RescoreSection(Section):
    models: tuple[str, ...]


@dataclass(frozen=True)
class Params:
    corpus: Section | None
    extract: ExtractSettings
    graph: Section | None
    trees: dict[str, Definition]
    models: dict[str, Definition]
    scores: Section
    rescore: RescoreSection | None
    run: RunSettings

    def in_order(self) -> list[tuple[str, str]]:
        """(`trees` or `models`, name) of each entry, after those that it is built on."""
        needs = {}
        for section, entries in (("trees", self.trees), ("models", self.models)):
            for name, entry in entries.items():
                tree = [("trees", entry.tree)] if entry.tree else []
                needs[section, name] = [*tree, *(("models", base) for base in entry.bases)]
        try:
            return list(graphlib.TopologicalSorter(needs).static_order())
        except graphlib.CycleError as error:
            circle = " -> ".join(map(".".join, error.args[1]))
            raise NextwordError(f"These are built on each other in a circle: {circle}.") from None


def parse_params(content: bytes, memo: Memo) -> Params:
    try:
        return _params(as_mapping(read_yaml(content), "The file"), memo)
    except NextwordError as error:
        raise NextwordError(f"{PARAMS}: {error}") from None


def _params(values: dict[str, Any], memo: Memo) -> Params:
    check_keys(values, _SECTIONS, "")
    given = {name: as_mapping(values.get(name), f"'{name}'") for name in _SECTIONS}
    models = named_entries(given["models"], "models")
    forest = named_entries(given["trees"], "trees")
    # A learned tree goes with the models around it, once they have all been removed.
    used = {str(name) for entry in models.values() for name in as_list(entry.get("tree"))}
    forest = {
        name: entry
        for name, entry in forest.items()
        if name in used or all(str(base) in models for base in as_list(entry.get("from")))
    }
    if not models:
        raise NextwordError("It lists no models: add one, such as `models: {kn: {kind: ngram}}`.")
    params = Params(
        _corpus(given["corpus"]) if "corpus" in values else None,
        parse_settings(ExtractSettings, given["extract"], "extract"),
        _graph(given["graph"]) if "graph" in values else None,
        {name: _tree(entry, f"trees.{name}", models) for name, entry in forest.items()},
        {name: _model(name, models, forest, memo) for name in models},
        _scores(given["scores"]),
        _rescoring(given["rescore"], models) if given["rescore"] else None,
        parse_settings(RunSettings, given["run"], "run"),
    )
    _check_data(params)
    params.in_order()
    return params


def _corpus(values: dict[str, Any]) -> Section:
    roles = ("source", "valid", "test", "vocab")
    settings = settings_beside(CorpusSettings, values, roles, "corpus")
    return Section(sources_by_role(values, roles, ["source"], "corpus"), settings)


def _graph(values: dict[str, Any]) -> Section:
    settings = settings_beside(GraphSettings, values, ["source"], "graph")
    if values.get("source") == family.NAME:
        return Section({}, settings)
    return Section(sources_by_role(values, ["source"], ["source"], "graph"), settings)


def _scores(values: dict[str, Any]) -> Section:
    settings = settings_beside(ScoreSettings, values, ["word_sets"], "scores")
    return Section(sources_by_role(values, ["word_sets"], [], "scores"), settings)


def _rescoring(values: dict[str, Any], models: Collection[str]) -> RescoreSection:
    roles = ("nbest", "tune")
    settings = settings_beside(RescoreSettings, values, (*roles, "models"), "rescore")
    names = references(values.get("models"), models, "rescore.models")
    if not names:
        raise NextwordError("'rescore.models' is missing: list the language models to try.")
    return RescoreSection(sources_by_role(values, roles, roles, "rescore"), settings, names)


def _tree(values: dict[str, Any], where: str, models: Collection[str]) -> Definition:
    kind = kind_of(values, trees.KINDS, where)
    settings = settings_beside(trees.Settings, values, ("kind", "from"), where)
    bases = references(values.get("from"), models, f"{where}.from")
    if len(bases) != (kind == "learned"):
        raise NextwordError(f"'{where}': a learned tree, and no other, takes `from: MODEL`.")
    return Definition(kind, settings.as_dict(), bases=bases)


def _model(key: str, models: Mapping[str, Any], forest: Collection[str], memo: Memo) -> Definition:
    values, where = models[key], f"models.{key}"
    name = kind_of(values, KINDS, where)
    if name == "mix":
        members = references(values.get("from"), models, f"{where}.from")
        if members and KINDS[kind_of(models[members[0]], KINDS, where)].data == "graph":
            name = "triple-mix"
    settings = memo(_model_settings, name, values, where)
    bases = references(values.get("from"), models, f"{where}.from")
    if name.endswith("mix") and not bases:
        raise NextwordError(f"'{where}' needs its members, as `from: [MODEL, MODEL]`.")
    tree = references(values.get("tree"), forest, f"{where}.tree")
    if len(tree) > 1:
        raise NextwordError(f"'{where}.tree' takes one name. A tree's `copies` joins several.")
    return Definition(name, settings, tree[0] if tree else None, bases)


def _model_settings(name: str, values: dict[str, Any], where: str) -> dict[str, Any]:
    kind = KINDS[name]
    own = ["kind", *["tree"] * kind.tree, *["from"] * kind.bases]
    return settings_beside(kind.imported().Settings, values, own, where).as_dict()


def _check_data(params: Params) -> None:
    """Each entry's corpus or graph is described, and is that of the models that it builds on."""
    data = {name: KINDS[entry.kind].data for name, entry in params.models.items()}
    users = [(f"models.{name}", data[name], e.bases) for name, e in params.models.items()]
    users += [(f"trees.{name}", "corpus", entry.bases) for name, entry in params.trees.items()]
    users += [("rescore", "corpus", params.rescore.models)] if params.rescore else []
    for where, needed, bases in users:
        if getattr(params, needed) is None:
            raise NextwordError(f"'{where}' needs a `{needed}:` section with a source.")
        for base in bases:
            if data[base] != needed:
                raise NextwordError(f"'{where}' cannot use '{base}', a model of a {data[base]}.")
