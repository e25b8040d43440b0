"""The Python API: the verbs of the command line, with tables as pandas frames."""

from nextword.api.model import Model, load
from nextword.api.verbs import audit, build_corpus, build_graph, build_tree, extract, mix, train
from nextword.store.errors import NextwordError

__all__ = [
    "Model",
    "NextwordError",
    "audit",
    "build_corpus",
    "build_graph",
    "build_tree",
    "extract",
    "load",
    "mix",
    "train",
]
