"""Building a tree over a corpus's vocabulary into a result folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError, nearest
from nextword.base.models import WordVectors
from nextword.base.settings import parse_settings
from nextword.data.corpus.leaks import sketch_training
from nextword.data.corpus.sketch import inherit_sketches
from nextword.data.corpus.stored import Corpus
from nextword.neural.trees.counted import huffman_tree, random_tree
from nextword.neural.trees.settings import KINDS, Settings
from nextword.neural.trees.tree import Nested, Tree, join
from nextword.store.results import Result, building, open_result
from nextword.store.runtime import Runtime
from nextword.verbs.load import load_model


def build_tree(
    kind: str,
    corpus: Path,
    out: Path,
    settings: Mapping[str, Any] | None = None,
    runtime: Runtime | None = None,
    base: Path | None = None,
) -> Result:
    """`base` is the model that a learned tree takes its words' features from."""
    parsed = parse_settings(Settings, settings or {})
    _check(kind, parsed, base)
    data, random = Corpus.open(corpus), np.random.default_rng(parsed.seed)
    counts, inputs = data.counts, [corpus, base] if base else [corpus]
    with building(out, "tree", kind, parsed.as_dict(), inputs) as draft:
        copies: list[Nested]
        if base:
            from nextword.neural.trees.learned import learned_tree

            features = _features(base, data, runtime or Runtime(), random)
            inherit_sketches([open_result(base)], draft)
            sketch_training(data, draft)
            copies = [learned_tree(features, counts, parsed, random) for _ in range(parsed.copies)]
        elif kind == "random":
            copies = [random_tree(len(counts), random) for _ in range(parsed.copies)]
        else:
            copies = [huffman_tree(counts)]
        tree = Tree.of(join(copies))
        tree.save(draft)
        draft.save_vocabulary(data.vocabulary)
        draft.details["leaves"] = tree.nodes + 1
        draft.details["depth"] = len(tree.levels)
        draft.details["mean_code_length"] = tree.mean_code_length(counts)
    return open_result(out)


def _check(kind: str, settings: Settings, base: Path | None) -> None:
    if kind not in KINDS:
        raise NextwordError(
            f"Unknown kind of tree '{kind}': did you mean '{nearest(kind, KINDS)}'? "
            f"The kinds are {', '.join(KINDS)}."
        )
    if kind == "learned" and not base:
        raise NextwordError(
            "A learned tree needs --from MODEL: first run `nextword train hlbl` on this corpus."
        )
    if kind != "learned" and base:
        raise NextwordError(f"A {kind} tree is not built from a model: leave out --from.")
    if kind != "learned" and (settings.epsilon or settings.rule != Settings().rule):
        raise NextwordError(f"'rule' and 'epsilon' shape a learned tree, not a {kind} one.")
    if kind == "huffman" and settings.copies > 1:
        raise NextwordError("Copies of a Huffman tree would be alike: join random or learned ones.")


def _features(
    base: Path, data: Corpus, runtime: Runtime, random: np.random.Generator
) -> NDArray[np.float32]:
    """The mean vector predicted before each word, or failing that, the word's own vector."""
    from nextword.neural.network import NeuralModel
    from nextword.neural.trees.mean_predictions import mean_predictions

    result = open_result(base, "model")
    if result.details.get("vocabulary") != data.vocabulary.digest:
        raise NextwordError(
            f"'{base}' and '{data.result.path}' have different vocabularies: train the model on "
            "this corpus, or build the corpus with `nextword corpus --vocab`."
        )
    model = load_model(result, runtime)
    if isinstance(model, NeuralModel):
        return mean_predictions(model.network.encoder, data, random)
    if isinstance(model, WordVectors):
        return model.word_vectors()
    raise NextwordError(
        f"'{base}' is a model of kind {result.kind}, which has no word features to learn a tree "
        "from: use hlbl, lbl, nplm or window."
    )
