"""The learner of every kind that the loop trains, as `train` sets it up."""

from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file

from nextword.base.learner import Learner
from nextword.store.results import Result
from nextword.verbs.train import ModelBuilder, train

WORDS = {"dim": 8, "context": 3, "max_epochs": 1, "batch_size": 256}
STREAMS = {"dim": 8, "hidden": 16, "pointer": 40, "max_epochs": 1, "batch_size": 256}
PAPER = {"activation": "tanh", "normalize": False, "tied": False, "summary": 0, "dropout": 0}
# Each of a kind's paths. The graph has more entities than `complex` and `family-net` rank here.
VARIANTS = {
    "nplm": ("nplm", WORDS | {"hidden": 16, "samples": 20}),
    "nplm-paper": ("nplm", WORDS | PAPER | {"hidden": 16, "direct": True, "output": "full"}),
    "lbl": ("lbl", WORDS | {"samples": 20}),
    "lbl-diagonal": ("lbl", WORDS | {"weights": "diagonal", "output": "full"}),
    "lstm": ("lstm", STREAMS | {"samples": 20}),
    "transformer": ("transformer", STREAMS | {"context": 5, "output": "full"}),
    "serial": ("serial", WORDS | {"hidden": 16, "shortlist": 12}),
    "nplm-tree": ("nplm", WORDS | {"hidden": 16}),
    "hlbl": ("hlbl", WORDS),
    "hlbl-copies": ("hlbl", WORDS),
    "window": ("window", WORDS | {"hidden": 16, "batch_size": 512}),
    "window-bilinear": ("window", WORDS | {"scorer": "bilinear"}),
    "family-net": ("family-net", {"dim": 8, "max_epochs": 1, "batch_size": 32}),
    "complex": ("complex", {"dim": 8, "max_epochs": 1, "batch_size": 64, "relation_weight": 1}),
    "plausibility": (
        "plausibility",
        {"folds": 2, "dim": 4, "base_epochs": 1, "max_epochs": 1, "max_triples": 500},
    ),
}


# The settings of the random trees that some are given.
TREES = {"nplm-tree": {}, "hlbl-copies": {"copies": 3}}
# What leaves a kind no random numbers to draw: devices and processes draw different ones.
_CERTAIN = {
    "nplm": {"dropout": 0, "output": "full"},
    "lbl": {"dropout": 0, "output": "full"},
    "lstm": {"dropout": 0, "output": "full"},
    "transformer": {"dropout": 0},
    "serial": {"dropout": 0},
    "family-net": {"noise": 0},
}


class Variant(NamedTuple):
    kind: str
    data: Path
    settings: dict[str, Any]
    tree: Path | None

    def train(self, out, runtime, **options) -> Result:
        return train(self.kind, self.data, out, self.settings, runtime, self.tree, **options)

    @property
    def tolerance(self) -> float:
        """The first gradient of a node that joins copies is a rounding error, which RMSprop scales
        up to a whole step."""
        return 0.05 if self.kind == "hlbl" and self.tree else 0.01

    def certain(self) -> "Variant":
        return self._replace(settings=self.settings | _CERTAIN.get(self.kind, {}))


def weights(model: Result) -> dict[str, torch.Tensor]:
    return load_file(model.path / "weights.safetensors")


def assert_alike(found: Result, expected: Result, tolerance: float) -> None:
    """The same settings, and to rounding the same curve and weights."""
    assert found.settings == expected.settings
    torch.testing.assert_close(
        found.json("curve"), expected.json("curve"), rtol=tolerance, atol=1e-3
    )
    ours = weights(found)
    for name, own in weights(expected).items():
        gap = float((ours[name] - own).norm() / (own.norm() + 1e-9))
        assert gap <= tolerance, f"{name} is {gap:.2%} off"


class _Found(Exception):
    pass


def learner_of(variant, out, runtime, monkeypatch) -> Learner:
    """The models that it is built on are left untrained."""

    def fit(builder, learner, stage=None):
        if builder.label == variant.kind:
            raise _Found(learner)
        return []

    with monkeypatch.context() as patch:
        patch.setattr(ModelBuilder, "fit", fit)
        try:
            variant.train(out, runtime)
        except _Found as found:
            return found.args[0]
    raise AssertionError(f"{variant.kind} has no learner")
