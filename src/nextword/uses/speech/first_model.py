"""The n-gram model that searches the frames on behalf of any other."""

import numpy as np

from nextword.base.models import LanguageModel
from nextword.mixture.language import Mixture
from nextword.ngram.model import NgramModel
from nextword.ngram.trie import pack, table_shapes
from nextword.store.arrays import word_counts
from nextword.store.results import Result
from nextword.store.runtime import Runtime


def first_model(model: LanguageModel, result: Result | None) -> NgramModel:
    """The weightiest n-gram model inside it or, with none, its words' frequencies."""
    if isinstance(model, NgramModel):
        return model
    assert result
    if inside := _ngrams(model, result, 1.0):
        return max(inside, key=lambda found: found[0])[1]
    counts = np.append(word_counts(result) + 0.5, 0.5)  # and <s>
    sizes = [len(counts)]
    # With only one row, a column would be contiguous, and Numba would compile the search again.
    shapes = table_shapes(sizes).values()
    entries, contexts = (np.zeros((rows + 1, width), np.uint8) for rows, width in shapes)
    pack(np.arange(len(counts)), np.log10(counts / counts.sum()), entries)
    return NgramModel(model.vocabulary, sizes, entries, contexts, Runtime(1))


def _ngrams(model: LanguageModel, result: Result, share: float) -> list[tuple[float, NgramModel]]:
    if isinstance(model, Mixture):
        members = zip(model.members, result.submodels, result.details["weights"], strict=False)
        return [
            found for each, own, weight in members for found in _ngrams(each, own, share * weight)
        ]
    base = getattr(model, "base", model)
    return [(share, base)] if isinstance(base, NgramModel) else []
