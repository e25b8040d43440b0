"""`params.yaml`, read and checked in full before anything runs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from nextword.base.errors import NextwordError
from nextword.base.settings import BaseSettings, Count, parse_settings
from nextword.data.corpus.settings import Settings as CorpusSettings
from nextword.data.graph import family
from nextword.data.graph.build import Settings as GraphSettings
from nextword.data.sources.tables.columns import Chosen
from nextword.data.wiki.settings import Settings as ExtractSettings
from nextword.pipeline.layout import PARAMS
from nextword.pipeline.plan.definitions import SECTION_OF, Definition, Definitions, Key, in_order
from nextword.pipeline.plan.exports import read_exports
from nextword.pipeline.plan.inputs import SourceEntry
from nextword.pipeline.plan.memo import Memo
from nextword.pipeline.plan.values import (
    as_list,
    as_mapping,
    check_keys,
    named_entries,
    read_yaml,
    references,
    settings_beside,
    sources_by_role,
)
from nextword.pipeline.resources import RunSettings
from nextword.report.settings import Settings as ScoreSettings

_SECTIONS = (
    *("corpus", "corpora", "extract", "graph", "graphs", "trees", "models", "exports"),
    *("scores", "rescore", "decode", "run"),
)


class RescoreSettings(BaseSettings):
    # Lower the hypotheses' case before they are scored.
    lowercase: bool = False
    # How to read lists that are tables, as for a graph.
    columns: Chosen = None
    header: bool | None = None
    encoding: str | None = None


class DecodeSettings(BaseSettings):
    # As for `nextword decode`.
    beam: Count | None = None
    weights: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        if self.weights is not None and len(self.weights) != 3:
            raise ValueError("the weights are lm_weight, word_bonus and unknown_penalty.")


# The sections that try models on speech, each named like its rule: its settings, the keys that
# name files, and those of them that it needs.
_SPEECH: dict[str, tuple[type[BaseSettings], tuple[str, ...], tuple[str, ...]]] = {
    "rescore": (RescoreSettings, ("nbest", "tune"), ("nbest", "tune")),
    "decode": (DecodeSettings, ("emissions", "tune", "hotwords"), ("emissions",)),
}


@dataclass(frozen=True)
class Section:
    """A section that names files. `sources` are listed by role, such as `source` or `valid`."""

    sources: dict[str, list[SourceEntry]]
    settings: BaseSettings
    # The entries that it names: a corpus's `vocab`, the models to try, the corpora to score on.
    names: tuple[Key, ...] = ()


@dataclass(frozen=True)
class Params:
    corpora: dict[str, Section]
    extract: ExtractSettings
    graphs: dict[str, Section]
    trees: dict[str, Definition]
    models: dict[str, Definition]
    # The name of a file, and that of the model to write to it.
    exports: dict[str, str]
    scores: Section
    speech: dict[str, Section]
    run: RunSettings

    def in_order(self) -> list[Key]:
        """Each corpus, graph, tree and model, after those that it is built on."""
        needs = {("corpora", name): list(corpus.names) for name, corpus in self.corpora.items()}
        needs |= {("graphs", name): [] for name in self.graphs}
        for section, entries in (("trees", self.trees), ("models", self.models)):
            for name, entry in entries.items():
                home = [(SECTION_OF[entry.data], entry.home)] if entry.home and entry.learns else []
                needs[section, name] = [*home, *entry.built_on]
        return in_order(needs)


def parse_params(content: bytes, memo: Memo) -> Params:
    try:
        return _params(as_mapping(read_yaml(content), "The file"), memo)
    except NextwordError as error:
        raise NextwordError(f"{PARAMS}: {error}") from None


def _params(values: dict[str, Any], memo: Memo) -> Params:
    check_keys(values, _SECTIONS, "")
    given = {name: as_mapping(values.get(name), f"'{name}'") for name in _SECTIONS}
    corpora, graphs = _named_data(values, "corpus"), _named_data(values, "graph")
    entries = named_entries(given["models"], "models")
    if not entries:
        raise NextwordError("It lists no models: add one, such as `models: {kn: {kind: ngram}}`.")
    forest = _wanted_trees(named_entries(given["trees"], "trees"), entries)
    trees, models = Definitions(entries, forest, {"corpus": corpora, "graph": graphs}, memo).read()
    params = Params(
        {name: _corpus(name, corpora, models) for name in corpora},
        parse_settings(ExtractSettings, given["extract"], "extract"),
        {name: _graph(own, _where("graph", name)) for name, own in graphs.items()},
        trees,
        models,
        read_exports(given["exports"], models),
        _scores(given["scores"], corpora),
        {rule: _speech(rule, given[rule], models) for rule in _SPEECH if given[rule]},
        parse_settings(RunSettings, given["run"], "run"),
    )
    params.in_order()
    _check_vocabularies(params)
    return params


def _check_vocabularies(params: Params) -> None:
    """Say before anything is trained that two corpora will not have the same words."""
    own = {k for k, c in params.corpora.items() if not c.names and "vocab" not in c.sources}
    for name, entry in params.models.items():
        if entry.data != "corpus" or entry.kind in ("merge", "prune"):
            continue
        for base in entry.bases:
            theirs = params.models[base]
            if theirs.learns and theirs.home != entry.home and {theirs.home, entry.home} <= own:
                raise NextwordError(
                    f"'models.{name}' needs the vocabulary of '{base}': "
                    f"give '{_where('corpus', str(entry.home))}' the key `vocab: {theirs.home}`."
                )


def _named_data(values: Mapping[str, Any], data: str) -> dict[str, dict[str, Any]]:
    """The entries of `corpora:`, with `corpus:` as the one named "corpus". Likewise for graphs."""
    section = SECTION_OF[data]
    named = named_entries(as_mapping(values.get(section), f"'{section}'"), section)
    if data not in values:
        return named
    if data in named:
        raise NextwordError(f"'{data}' and '{section}.{data}' are one {data}: rename the second.")
    return {data: as_mapping(values[data], f"'{data}'")} | named


def _where(data: str, name: str) -> str:
    return data if name == data else f"{SECTION_OF[data]}.{name}"


def _wanted_trees(
    forest: dict[str, dict[str, Any]], models: Mapping[str, Mapping[str, Any]]
) -> dict[str, dict[str, Any]]:
    """A learned tree goes with the models around it, once they have all been removed."""
    used = {str(name) for entry in models.values() for name in as_list(entry.get("tree"))}
    return {
        name: entry
        for name, entry in forest.items()
        if name in used or all(str(base) in models for base in as_list(entry.get("from")))
    }


def _corpus(name: str, corpora: Mapping[str, dict[str, Any]], models: Collection[str]) -> Section:
    """Its `vocab` may name other corpora and models, as well as files."""
    values, where = corpora[name], _where("corpus", name)
    roles = ("source", "valid", "test", "vocab")
    settings = settings_beside(CorpusSettings, values, roles, where)
    lenders = dict.fromkeys(models, "models")
    lenders |= {other: "corpora" for other in corpora if other != name}
    vocab = as_list(values.get("vocab"))
    names = tuple((lenders[str(item)], str(item)) for item in vocab if str(item) in lenders)
    values = values | {"vocab": [item for item in vocab if str(item) not in lenders]}
    return Section(sources_by_role(values, roles, ["source"], where), settings, names)


def _graph(values: dict[str, Any], where: str) -> Section:
    settings = settings_beside(GraphSettings, values, ["source"], where)
    if values.get("source") == family.NAME:
        return Section({}, settings)
    return Section(sources_by_role(values, ["source"], ["source"], where), settings)


def _scores(values: dict[str, Any], corpora: Collection[str]) -> Section:
    settings = settings_beside(ScoreSettings, values, ["word_sets", "corpora"], "scores")
    names = references(values.get("corpora"), corpora, "scores.corpora")
    sources = sources_by_role(values, ["word_sets"], [], "scores")
    return Section(sources, settings, tuple(("corpora", name) for name in names))


def _speech(rule: str, values: dict[str, Any], models: Mapping[str, Definition]) -> Section:
    cls, roles, required = _SPEECH[rule]
    settings = settings_beside(cls, values, (*roles, "models"), rule)
    names = references(values.get("models"), models, f"{rule}.models")
    if not names:
        raise NextwordError(f"'{rule}.models' is missing: list the language models to try.")
    for name in names:
        if models[name].data != "corpus":
            raise NextwordError(f"'{rule}' cannot use '{name}', a model of a graph.")
    sources = sources_by_role(values, roles, required, rule)
    if "tune" in sources and values.get("weights"):
        raise NextwordError(f"'{rule}' takes either `tune` or `weights`.")
    return Section(sources, settings, tuple(("models", name) for name in names))
