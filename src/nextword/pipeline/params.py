"""`params.yaml`, read and checked in full before anything runs."""

import difflib
import graphlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, YAMLError

from nextword.corpus.settings import Settings as CorpusSettings
from nextword.graph import family
from nextword.graph.build import Settings as GraphSettings
from nextword.pipeline.inputs import Origin
from nextword.pipeline.layout import PARAMS
from nextword.pipeline.needs import RunSettings
from nextword.report.measure import Settings as ScoreSettings
from nextword.store.errors import NextwordError, nearest
from nextword.store.settings import BaseSettings, parse_settings
from nextword.tasks.kinds import KINDS, find_kind
from nextword.trees import settings as trees
from nextword.wiki.extract import Settings as ExtractSettings

EXCERPT = "wikipedia-excerpt"
_SECTIONS = ("corpus", "extract", "graph", "trees", "models", "scores", "rescore", "run")
# A name becomes a folder's.
_NAME = re.compile(r"\w[\w.+-]{0,63}")


class RescoreSettings(BaseSettings, frozen=True):
    # Lower the hypotheses' case before they are scored.
    lowercase: bool = False


@dataclass(frozen=True)
class Data:
    """A section that names files. `sources` are listed by role, such as `source` or `valid`."""

    sources: dict[str, list[Origin]]
    settings: BaseSettings


@dataclass(frozen=True)
class Entry:
    """A model or a tree. `tree` and `bases` name other entries."""

    kind: str
    settings: BaseSettings
    tree: str | None = None
    bases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rescoring(Data):
    models: tuple[str, ...]


@dataclass(frozen=True)
class Params:
    corpus: Data | None
    extract: ExtractSettings
    graph: Data | None
    trees: dict[str, Entry]
    models: dict[str, Entry]
    scores: Data
    rescore: Rescoring | None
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


def parse_params(content: bytes) -> Params:
    try:
        return _params(_mapping(_load(content), "The file"))
    except NextwordError as error:
        raise NextwordError(f"{PARAMS}: {error}") from None


def _load(content: bytes) -> Any:
    # YAML 1.2, as DVC reads it: `no` is Norwegian and `1e-3` is a number.
    try:
        return YAML(typ="safe", pure=True).load(content)
    except (YAMLError, ValueError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        if mark is None:
            cause = str(error).partition("\n")[0]
            raise NextwordError(f"It is not YAML in UTF-8: {cause}.") from None
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(problem) else ""
        hint += " The file holds a no-break space." if "\xa0".encode() in content else ""
        problem = str(problem).partition(" with value")[0]
        raise NextwordError(f"Line {mark.line + 1} is not valid YAML: {problem}.{hint}") from None


def _params(values: dict[str, Any]) -> Params:
    _check_keys(values, _SECTIONS, "")
    given = {name: _mapping(values.get(name), f"'{name}'") for name in _SECTIONS}
    models = _named(given["models"], "models")
    forest = _named(given["trees"], "trees")
    # A learned tree goes with the models around it, once they have all been removed.
    used = {str(name) for entry in models.values() for name in _listed(entry.get("tree"))}
    forest = {
        name: entry
        for name, entry in forest.items()
        if name in used or all(str(base) in models for base in _listed(entry.get("from")))
    }
    if not models:
        raise NextwordError("It lists no models: add one, such as `models: {kn: {kind: ngram}}`.")
    params = Params(
        _corpus(given["corpus"]) if "corpus" in values else None,
        parse_settings(ExtractSettings, given["extract"], "extract"),
        _graph(given["graph"]) if "graph" in values else None,
        {name: _tree(entry, f"trees.{name}", models) for name, entry in forest.items()},
        {name: _model(entry, f"models.{name}", forest, models) for name, entry in models.items()},
        _scores(given["scores"]),
        _rescoring(given["rescore"], models) if given["rescore"] else None,
        parse_settings(RunSettings, given["run"], "run"),
    )
    _check_data(params)
    params.in_order()
    return params


def _corpus(values: dict[str, Any]) -> Data:
    roles = ("source", "valid", "test", "vocab")
    settings = _settings(CorpusSettings, values, roles, "corpus")
    return Data(_sources(values, roles, ["source"], "corpus"), settings)


def _graph(values: dict[str, Any]) -> Data:
    settings = _settings(GraphSettings, values, ["source"], "graph")
    if values.get("source") == family.NAME:
        return Data({}, settings)
    return Data(_sources(values, ["source"], ["source"], "graph"), settings)


def _scores(values: dict[str, Any]) -> Data:
    settings = _settings(ScoreSettings, values, ["word_sets"], "scores")
    return Data(_sources(values, ["word_sets"], [], "scores"), settings)


def _rescoring(values: dict[str, Any], models: Collection[str]) -> Rescoring:
    roles = ("nbest", "tune")
    settings = _settings(RescoreSettings, values, (*roles, "models"), "rescore")
    names = _references(values.get("models"), models, "rescore.models")
    if not names:
        raise NextwordError("'rescore.models' is missing: list the language models to try.")
    return Rescoring(_sources(values, roles, roles, "rescore"), settings, names)


def _tree(values: dict[str, Any], where: str, models: Collection[str]) -> Entry:
    kind = _kind(values, trees.KINDS, where)
    settings = _settings(trees.Settings, values, ("kind", "from"), where)
    bases = _references(values.get("from"), models, f"{where}.from")
    if len(bases) != (kind == "learned"):
        raise NextwordError(f"'{where}': a learned tree, and no other, takes `from: MODEL`.")
    return Entry(kind, settings, bases=bases)


def _model(
    values: dict[str, Any], where: str, forest: Collection[str], models: Mapping[str, Any]
) -> Entry:
    name = _kind(values, KINDS, where)
    if name == "mix":
        members = _references(values.get("from"), models, f"{where}.from")
        if members and KINDS[_kind(models[members[0]], KINDS, where)].data == "graph":
            name = "triple-mix"
    kind = find_kind(name)
    own = ["kind", *["tree"] * kind.tree, *["from"] * kind.bases]
    settings = _settings(kind.imported().Settings, values, own, where)
    bases = _references(values.get("from"), models, f"{where}.from")
    if name.endswith("mix") and not bases:
        raise NextwordError(f"'{where}' needs its members, as `from: [MODEL, MODEL]`.")
    tree = _references(values.get("tree"), forest, f"{where}.tree")
    if len(tree) > 1:
        raise NextwordError(f"'{where}.tree' takes one name. A tree's `copies` joins several.")
    return Entry(name, settings, tree[0] if tree else None, bases)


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


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise NextwordError(f"{what} must hold `key: value` lines, not {value!r:.60}.")
    return {str(key): item for key, item in (value or {}).items()}


def _named(entries: dict[str, Any], section: str) -> dict[str, dict[str, Any]]:
    for name in entries:
        if not _NAME.fullmatch(name):
            raise NextwordError(
                f"'{section}.{name}' cannot name a folder: use up to 64 letters, digits, - and _."
            )
    return {name: _mapping(entry, f"'{section}.{name}'") for name, entry in entries.items()}


def _check_keys(values: Mapping[str, Any], known: Collection[str], prefix: str) -> None:
    for key in values:
        if key not in known:
            hint = nearest(key, known)
            raise NextwordError(f"Unknown setting '{prefix}{key}': did you mean '{hint}'?")


def _settings(
    cls: type[BaseSettings], values: Mapping[str, Any], own: Collection[str], where: str
) -> BaseSettings:
    """`cls` from the keys that are not the pipeline's `own`."""
    _check_keys(values, [*own, *cls.__struct_fields__], f"{where}.")
    return parse_settings(cls, {k: v for k, v in values.items() if k not in own}, where)


def _kind(values: Mapping[str, Any], kinds: Collection[str], where: str) -> str:
    if values.get("kind") is None:
        alike = difflib.get_close_matches("kind", values.keys() - {"kind"}, n=1)
        hint = f" Is '{alike[0]}' misspelt?" if alike else ""
        raise NextwordError(f"'{where}' has no `kind`: one of {', '.join(kinds)}.{hint}")
    return _references(str(values["kind"]), kinds, f"{where}.kind")[0]


def _references(value: Any, names: Collection[str], where: str) -> tuple[str, ...]:
    """One name or a list of them, each among `names`."""
    wanted = tuple(map(str, _listed(value)))
    for name in wanted:
        if name not in names:
            hint = (
                f"did you mean '{nearest(name.lower(), names)}'?" if names else "none is defined."
            )
            raise NextwordError(f"'{where}' cannot be '{name}': {hint}")
    return wanted


def _sources(
    values: Mapping[str, Any], roles: Collection[str], required: Collection[str], where: str
) -> dict[str, list[Origin]]:
    sources = {}
    for role in roles:
        listed = [_origin(value, f"{where}.{role}") for value in _listed(values.get(role))]
        if not listed and role in required:
            raise NextwordError(f"'{where}.{role}' is missing: give a path, or a url and checksum.")
        if listed:
            sources[role] = listed
    return sources


def _origin(value: Any, where: str) -> Origin:
    if value == EXCERPT:
        return Origin()
    if not isinstance(value, dict):
        value = {"url" if re.match(r"\w+://", str(value)) else "path": str(value)}
    origin = parse_settings(Origin, value, where)
    if not (origin.path or origin.url or origin.wiki):
        raise NextwordError(f"'{where}' needs a path, a url or a wiki.")
    return origin


def _listed(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]
