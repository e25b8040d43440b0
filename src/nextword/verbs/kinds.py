"""The table of kinds. Modules are named, not imported, so that editing one retrains no other."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Literal

from nextword.base.errors import NextwordError, nearest
from nextword.base.settings import BaseSettings, parse_settings


@dataclass(frozen=True)
class Kind:
    """`module` follows `store.job`. `tree` and `bases` say whether it takes such inputs."""

    module: str
    data: Literal["corpus", "graph"]
    tree: bool = False
    bases: bool = False
    # The kinds that it asks `train_submodel` for. No import shows that their code shapes it.
    submodels: tuple[str, ...] = ()
    # On which inputs it trains faster on a GPU. The pipeline gives it one only for those.
    gpu: Literal["none", "large", "all"] = "none"
    # One that does not always need data takes its words from its bases, of any vocabularies.
    needs_data: Literal["always", "optional", "never"] = "always"
    # Whether it takes a list of words to keep.
    vocab: bool = False
    # Whether it gives a back-off model, which has an ARPA form.
    ngram: bool = False

    @property
    def modules(self) -> list[str]:
        return [self.module, *(m for name in self.submodels for m in KINDS[name].modules)]

    def imported(self) -> ModuleType:
        return importlib.import_module(self.module)

    def settings(self, values: Mapping[str, Any], where: str = "") -> BaseSettings:
        settings: BaseSettings = parse_settings(self.imported().Settings, values, where)
        return settings


KINDS = {
    "ngram": Kind("nextword.ngram.kind", "corpus", ngram=True),
    "merge": Kind(
        "nextword.ngram.merging.kind", "corpus", bases=True, needs_data="optional", ngram=True
    ),
    "prune": Kind(
        "nextword.ngram.pruning.kind",
        "corpus",
        bases=True,
        needs_data="never",
        vocab=True,
        ngram=True,
    ),
    "distill": Kind(
        "nextword.ngram.distillation.kind", "corpus", bases=True, gpu="all", ngram=True
    ),
    "nplm": Kind("nextword.neural.nplm", "corpus", tree=True, bases=True, gpu="all"),
    "lbl": Kind("nextword.neural.lbl", "corpus", bases=True, gpu="all"),
    "lstm": Kind("nextword.neural.lstm", "corpus", bases=True, gpu="all"),
    "transformer": Kind("nextword.neural.transformer", "corpus", bases=True, gpu="all"),
    "serial": Kind(
        "nextword.neural.serial.model", "corpus", bases=True, submodels=("ngram",), gpu="all"
    ),
    "hlbl": Kind("nextword.neural.hlbl.model", "corpus", tree=True),
    "window": Kind("nextword.neural.vectors.window.model", "corpus", gpu="large"),
    "skipgram": Kind("nextword.neural.vectors.skipgram", "corpus"),
    "mix": Kind("nextword.mixture.language", "corpus", bases=True),
    "family-net": Kind("nextword.triples.family_net", "graph"),
    "complex": Kind("nextword.triples.complex.model", "graph", gpu="large"),
    "rules": Kind("nextword.triples.rules.model", "graph"),
    "path-net": Kind("nextword.triples.path_net.kind", "graph"),
    "plausibility": Kind(
        "nextword.triples.plausibility.model",
        "graph",
        bases=True,
        submodels=("complex", "rules", "family-net", "path-net"),
        gpu="large",
    ),
    "triple-mix": Kind("nextword.mixture.triples", "graph", bases=True),
}


def find_kind(name: str) -> Kind:
    if name not in KINDS:
        hint = "ngram" if name.lower().startswith(("kn", "katz")) else nearest(name, KINDS)
        raise NextwordError(
            f"Unknown kind of model '{name}': did you mean '{hint}'? "
            f"The kinds are {', '.join(KINDS)}."
        )
    return KINDS[name]
