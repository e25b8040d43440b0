"""The entries under `models:` and `trees:`, each with the corpus or graph that it belongs to."""

import graphlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nextword.base.errors import NextwordError
from nextword.neural.trees import settings as trees
from nextword.pipeline.plan.inputs import SourceEntry
from nextword.pipeline.plan.memo import Memo
from nextword.pipeline.plan.values import (
    check_keys,
    kind_of,
    references,
    settings_beside,
    sources_by_role,
)
from nextword.verbs.kinds import KINDS

# A section of `params.yaml`, and the name of an entry in it.
type Key = tuple[str, str]
SECTION_OF = {"corpus": "corpora", "graph": "graphs"}
# The kind of an entry that has a `source`.
IMPORTED = "imported"


@dataclass(frozen=True)
class Definition:
    """A model or a tree. `home`, `tree` and `bases` name other entries."""

    kind: str
    settings: dict[str, Any]
    # `corpus` or `graph`, and the one that it is trained and scored on.
    data: str = "corpus"
    home: str | None = None
    tree: str | None = None
    bases: tuple[str, ...] = ()
    sources: dict[str, list[SourceEntry]] = field(default_factory=dict)

    @property
    def built_on(self) -> list[Key]:
        return [("models", base) for base in self.bases] + [("trees", t) for t in [self.tree] if t]

    @property
    def learns(self) -> bool:
        """Whether it reads its home. Some are made of other models alone, and only scored there."""
        needs = _needs_data(self.kind)
        return needs == "always" or (needs == "optional" and not self.settings["weights"])


@dataclass(frozen=True)
class Definitions:
    """Reads the entries. `data` has the names of the corpora and of the graphs."""

    models: Mapping[str, Mapping[str, Any]]
    trees: Mapping[str, Mapping[str, Any]]
    data: Mapping[str, Collection[str]]
    memo: Memo

    def read(self) -> tuple[dict[str, Definition], dict[str, Definition]]:
        """The trees and the models."""
        entries = {("trees", name): self._tree(name) for name in self.trees}
        entries |= {("models", name): self._model(name) for name in self.models}
        for key in in_order({key: entry.built_on for key, entry in entries.items()}):
            entries[key] = self._completed(key, entries)
        return (
            {name: entries["trees", name] for name in self.trees},
            {name: entries["models", name] for name in self.models},
        )

    def _tree(self, name: str) -> Definition:
        values, where = self.trees[name], f"trees.{name}"
        kind = kind_of(values, trees.KINDS, where)
        settings = settings_beside(trees.Settings, values, ("kind", "from", "corpus"), where)
        bases = references(values.get("from"), self.models, f"{where}.from")
        if len(bases) != (kind == "learned"):
            raise NextwordError(f"'{where}': a learned tree, and no other, takes `from: MODEL`.")
        home = _one(values, "corpus", self.data["corpus"], where)
        return Definition(kind, settings.as_dict(), home=home, bases=bases)

    def _model(self, name: str) -> Definition:
        values, where = self.models[name], f"models.{name}"
        kind, data = self._kind(name), self._data_of(name)
        kind = "triple-mix" if (kind, data) == ("mix", "graph") else kind
        settings = self.memo(_model_settings, kind, data, dict(values), where)
        bases = references(values.get("from"), self.models, f"{where}.from")
        if kind.endswith(("mix", "merge")) and not bases:
            raise NextwordError(f"'{where}' needs its members, as `from: [MODEL, MODEL]`.")
        if kind in ("prune", "distill") and len(bases) != 1:
            raise NextwordError(f"'{where}' needs the one model to {kind}, as `from: MODEL`.")
        home = _one(values, data, self.data[data], where)
        tree = _one(values, "tree", self.trees, where, " A tree's `copies` joins several.")
        sources = sources_by_role(values, _roles(kind), ["source"], where)
        if len(sources.get("source", ())) > 1:
            raise NextwordError(f"'{where}.source' takes one model. `merge` joins several.")
        return Definition(kind, settings, data, home, tree, bases, sources)

    def _kind(self, name: str) -> str:
        values = self.models[name]
        if "source" in values and "kind" not in values:
            return IMPORTED
        if "source" in values:
            raise NextwordError(
                f"'models.{name}' has both `source` and `kind`. A model made elsewhere has only "
                "`source`; to train on other text, put that under `corpora:` and name its `corpus`."
            )
        return kind_of(values, KINDS, f"models.{name}")

    def _data_of(self, name: str, mixtures: tuple[str, ...] = ()) -> str:
        """Whether it is a model of a corpus or of a graph. A mixture is what its members are."""
        values, kind = self.models[name], self._kind(name)
        if kind == IMPORTED:
            return "graph" if "graph" in values else "corpus"
        members = references(values.get("from"), self.models, f"models.{name}.from")
        if kind == "mix" and members and name not in mixtures:
            return self._data_of(members[0], (*mixtures, name))
        return KINDS[kind].data

    def _completed(self, key: Key, entries: Mapping[Key, Definition]) -> Definition:
        """An entry that names no corpus or graph has that of what it is built on."""
        entry, where = entries[key], ".".join(key)
        parents = [entries[parent] for parent in entry.built_on]
        for base, parent in zip(entry.bases, parents, strict=False):
            if parent.data != entry.data:
                raise NextwordError(f"'{where}' cannot use '{base}', a model of a {parent.data}.")
        if entry.home:
            return entry
        if entry.kind == IMPORTED:
            relatives = [e for e in entries.values() if key in e.built_on and e.home][:1]
        else:
            relatives = [parent for parent in parents if parent.kind != IMPORTED] or parents
        known = self.data[entry.data]
        homes = list(dict.fromkeys(relative.home for relative in relatives if relative.home))
        homes = homes or ([entry.data] if entry.data in known else list(known))
        if len(homes) > 1:
            raise NextwordError(f"'{where}' must name its `{entry.data}`: {' or '.join(homes)}.")
        if not homes and _needs_data(entry.kind) == "always":
            raise NextwordError(f"'{where}' needs a `{entry.data}:` section with a source.")
        return replace(entry, home=next(iter(homes), None))


def in_order(needs: Mapping[Key, Collection[Key]]) -> list[Key]:
    """Each entry, after those that it needs."""
    try:
        return list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        circle = " -> ".join(map(".".join, error.args[1]))
        raise NextwordError(f"These are built on each other in a circle: {circle}.") from None


def _one(
    values: Mapping[str, Any], key: str, names: Collection[str], where: str, hint: str = ""
) -> str | None:
    named = references(values.get(key), names, f"{where}.{key}")
    if len(named) > 1:
        raise NextwordError(f"'{where}.{key}' takes one name.{hint}")
    return next(iter(named), None)


def _roles(kind: str) -> tuple[str, ...]:
    """The keys of that kind that name files."""
    return ("source",) if kind == IMPORTED else ("vocab",) * KINDS[kind].vocab


def _needs_data(kind: str) -> str:
    if kind in KINDS:
        return KINDS[kind].needs_data
    return "never" if kind == IMPORTED else "always"


def _model_settings(name: str, data: str, values: dict[str, Any], where: str) -> dict[str, Any]:
    own = [data, *_roles(name)]
    if name == IMPORTED:
        check_keys(values, own, f"{where}.")
        return {}
    kind = KINDS[name]
    own += ["kind", *["tree"] * kind.tree, *["from"] * kind.bases]
    return settings_beside(kind.imported().Settings, values, own, where).as_dict()
