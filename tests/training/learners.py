"""The learner of every kind that the loop trains, as `train` sets it up."""

from nextword.base.learner import Learner
from nextword.verbs.train import ModelBuilder, train

WORDS = {"dim": 8, "context": 3, "max_epochs": 1, "batch_size": 256}
PAPER = {"activation": "tanh", "normalize": False, "tied": False, "summary": 0, "dropout": 0}
# Each of a kind's paths. The graph has more entities than `complex` and `family-net` rank here.
VARIANTS = {
    "nplm": ("nplm", WORDS | {"hidden": 16, "samples": 20}),
    "nplm-paper": ("nplm", WORDS | PAPER | {"hidden": 16, "direct": True, "output": "full"}),
    "lbl": ("lbl", WORDS | {"samples": 20}),
    "lbl-diagonal": ("lbl", WORDS | {"weights": "diagonal", "output": "full"}),
    "serial": ("serial", WORDS | {"hidden": 16, "shortlist": 12}),
    "hlbl": ("hlbl", WORDS),
    "window": ("window", WORDS | {"hidden": 16}),
    "window-bilinear": ("window", WORDS | {"scorer": "bilinear"}),
    "family-net": ("family-net", {"dim": 8, "max_epochs": 1, "batch_size": 32}),
    "complex": ("complex", {"dim": 8, "max_epochs": 1, "batch_size": 64, "relation_weight": 1}),
    "plausibility": (
        "plausibility",
        {"folds": 2, "dim": 4, "base_epochs": 1, "max_epochs": 1, "max_triples": 500},
    ),
}


class _Found(Exception):
    pass


def learner_of(kind, data, out, settings, runtime, monkeypatch) -> Learner:
    """The models that it is built on are left untrained."""

    def fit(builder, learner, stage=None):
        if builder.label == kind:
            raise _Found(learner)
        return []

    with monkeypatch.context() as patch:
        patch.setattr(ModelBuilder, "fit", fit)
        try:
            train(kind, data, out, settings, runtime)
        except _Found as found:
            return found.args[0]
    raise AssertionError(f"{kind} has no learner")
