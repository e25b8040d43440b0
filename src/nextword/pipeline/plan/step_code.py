"""The part of a fingerprint that comes from the program: our source, and a few libraries."""

from functools import cache

from nextword.pipeline.plan.imports import function_imports, reachable, source_digests
from nextword.verbs.kinds import KINDS

ACTIONS = "nextword.pipeline.run.actions"
_EVERY_ACTION = ["nextword.store.results", "nextword.store.runtime", "nextword.base.settings"]
# Libraries whose version decides what a word or a sentence is. Those that only do arithmetic are
# left out: a clone with another build of PyTorch has nothing to train again.
_SHAPING = {"icu4py", "opencc", "regex", "sentencepiece", "sentencex"}
# Shared verbs call these on branches that only some steps take.
_NEVER = {"nextword.verbs.kinds"}
_ONLY_FOR = {
    "ARPA files": {"nextword.ngram.arpa.reader", "nextword.verbs.stored_arpa"},
    "corpus": {
        "nextword.data.corpus.leaks",
        "nextword.data.text.block",
        "nextword.data.text.encode",
        "nextword.data.text.units",
        "nextword.ngram.spelling",
        "nextword.report.words",
    },
    "graph": {
        "nextword.data.graph.stored",
        "nextword.report.triples.section",
        "nextword.verbs.triples.train",
        "nextword.verbs.triples.evaluate",
    },
    "loop": {"nextword.training.loop", "nextword.training.processes"},
    "raw text": {"nextword.data.text.encode", "nextword.ngram.spelling"},
}


@cache
def code_of(action: str, kind: str | None = None) -> set[str]:
    """What the action may run. `kind` is that of the model that it trains or scores."""
    taken = {
        "ARPA files": action == "imported",
        "corpus": kind is None or KINDS[kind].data == "corpus",
        "graph": kind is None or KINDS[kind].data == "graph",
        "loop": kind is None or is_neural(kind),
        "raw text": action not in ("train", "tree"),
    }
    unused = _NEVER.union(*(modules for key, modules in _ONLY_FOR.items() if not taken[key]))
    shared = reachable([*function_imports(ACTIONS, action), *_EVERY_ACTION], unused)
    own = reachable(KINDS[kind].modules if kind else (), {"nextword.verbs.kinds"})
    return {ACTIONS} | shared | own


@cache
def is_neural(kind: str) -> bool:
    """Whether the kind, or one that it trains as a part of itself, runs the training loop."""
    # Every kind imports `store.job`, and that the learner's interface.
    return "nextword.base.learner" in reachable(KINDS[kind].modules, {"nextword.store.job"})


def shaping_code(action: str, kind: str | None = None) -> tuple[dict[str, str], list[str]]:
    """The digest of each of our files that the step may run, and the libraries that shape it."""
    return source_digests(code_of(action, kind)), sorted(_SHAPING & code_of(action, kind))
