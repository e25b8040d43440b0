"""The table of kinds. Modules are named, not imported, so that editing one retrains no other."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal

from nextword.store.errors import NextwordError, nearest
from nextword.store.settings import BaseSettings, parse_settings


@dataclass(frozen=True)
class Kind:
    """`module` follows `store.job`. `tree` and `bases` say whether it takes such inputs."""

    module: str
    data: Literal["corpus", "graph"]
    tree: bool = False
    bases: bool = False

    def imported(self) -> ModuleType:
        return importlib.import_module(self.module)

    def settings(self, values: Mapping[str, Any], where: str = "") -> BaseSettings:
        settings: BaseSettings = parse_settings(self.imported().Settings, values, where)
        return settings


KINDS = {
    "ngram": Kind("nextword.ngram.kind", "corpus"),
    "nplm": Kind("nextword.neural.nplm", "corpus", tree=True),
    "lbl": Kind("nextword.neural.lbl", "corpus"),
    "serial": Kind("nextword.neural.serial", "corpus", bases=True),
    "hlbl": Kind("nextword.neural.hlbl", "corpus", tree=True),
    "window": Kind("nextword.neural.window", "corpus"),
    "skipgram": Kind("nextword.neural.skipgram", "corpus"),
    "mix": Kind("nextword.scoring.mixture", "corpus", bases=True),
    "family-net": Kind("nextword.relations.family_net", "graph"),
    "complex": Kind("nextword.relations.complex", "graph"),
    "rules": Kind("nextword.relations.rules", "graph"),
    "plausibility": Kind("nextword.relations.plausibility", "graph", bases=True),
    "triple-mix": Kind("nextword.relations.mixture", "graph", bases=True),
}


def find_kind(name: str) -> Kind:
    if name not in KINDS:
        hint = "ngram" if name.lower().startswith(("kn", "katz")) else nearest(name, KINDS)
        raise NextwordError(
            f"Unknown kind of model '{name}': did you mean '{hint}'? "
            f"The kinds are {', '.join(KINDS)}."
        )
    return KINDS[name]
