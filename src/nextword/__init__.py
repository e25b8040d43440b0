"""Predict the next word, and the missing member of a triple.

The API is imported on first use, so that a command pays only for what it runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nextword.api.model import Model, load
    from nextword.api.verbs import (
        audit,
        build_corpus,
        build_graph,
        build_tree,
        distill,
        extract,
        facts,
        merge,
        mix,
        prune,
        suggest,
        train,
    )
    from nextword.base.errors import NextwordError

__all__ = [
    "Model",
    "NextwordError",
    "audit",
    "build_corpus",
    "build_graph",
    "build_tree",
    "distill",
    "extract",
    "facts",
    "load",
    "merge",
    "mix",
    "prune",
    "suggest",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'nextword' has no attribute '{name}'")
    home = {"Model": "api.model", "load": "api.model", "NextwordError": "base.errors"}
    return getattr(import_module(f"nextword.{home.get(name, 'api.verbs')}"), name)


def __dir__() -> list[str]:
    return __all__
