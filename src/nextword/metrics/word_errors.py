"""The errors in a transcript."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein


def word_errors(hypotheses: Sequence[str], references: Sequence[str]) -> NDArray[np.int64]:
    """Substitutions, insertions and deletions between each pair of transcripts, as they are."""
    pairs = zip(hypotheses, references, strict=True)
    return np.array([Levenshtein.distance(a.split(), b.split()) for a, b in pairs], np.int64)
