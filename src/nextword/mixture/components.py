"""What each component of a mixture says of a text, and what the gate knows of each context."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.models import LanguageModel
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END
from nextword.mixture.cache import CACHES, cache_counts
from nextword.mixture.gate import LEVELS, Floats, Signals

if TYPE_CHECKING:
    from nextword.mixture.hidden_cache import HiddenCache

Counts = NDArray[np.int16]
Scores = NDArray[np.float32]
SHORT_DOCUMENT = 64
# The cache that holds every word of its window, and so tells the document's length.
WHOLE = CACHES.index((0, 2000))


class Evidence(NamedTuple):
    """A row for each token."""

    # The members' log-probabilities.
    scores: Scores
    # For each cache of words, how often its history was followed by the token, and by anything.
    hits: Counts
    totals: Counts
    # The probabilities from the cache of hidden states.
    recalled: Scores
    previous: Ids
    # The gate's signals, or their product with its slopes.
    signals: Signals

    def rows(self, rows: slice | NDArray[np.int64]) -> "Evidence":
        return Evidence._make(column[rows] for column in self)

    @property
    def probabilities(self) -> Floats:
        shares = self.hits / np.maximum(self.totals, 1)
        return np.hstack([np.exp(self.scores, dtype=np.float64), shares, self.recalled])


class Components:
    """The members; with `cache`, the caches of words; and then any cache of hidden states."""

    def __init__(
        self, members: Sequence[LanguageModel], counts: NDArray[np.int64], cache: bool
    ) -> None:
        self.members, self.cache = members, cache
        self.commonness = np.minimum(np.log(counts + 1.0) / np.log(4), LEVELS - 2).astype(np.int64)
        self.commonness[END] = LEVELS - 1
        # The first member that has hidden states lends them.
        self.lender = next((i for i, own in enumerate(members) if hasattr(own, "hidden")), -1)
        self.hidden: HiddenCache | None = None
        if cache and self.lender >= 0:
            from nextword.mixture import hidden_cache

            self.hidden = hidden_cache.HiddenCache(members[self.lender])
        self.size = len(members) + cache * len(CACHES) + (self.hidden.size if self.hidden else 0)
        self.features = 4 if cache else 1
        self.signals = self.hidden.signals if self.hidden else 0

    def evidence(self, text: Tokens, scores: list[Scores], slopes: Signals) -> Evidence:
        """`scores` are the members'."""
        nothing = np.empty((len(text), 0), np.int16)
        hits, totals = cache_counts(text) if self.cache else (nothing, nothing)
        if self.hidden:
            recalled, signals = self.hidden.scan(text, slopes)
        else:
            recalled = nothing.astype(np.float32)
            signals = np.broadcast_to(np.float32(0), (len(text), slopes.shape[1]))
        # A document, like any sentence, follows an end mark.
        previous = np.append(np.int32(END), text.ids[:-1])
        return Evidence(np.stack(scores, axis=1), hits, totals, recalled, previous, signals)

    def context(self, previous: Ids, totals: Counts) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The gate's features, and which components can speak: an empty cache cannot."""
        features = [self.commonness[previous]]
        able = [np.ones((len(previous), len(self.members)), bool), totals > 0]
        if self.cache:
            features.append(np.digitize(totals[:, WHOLE], [1, 8, SHORT_DOCUMENT, 500]))
            features += [np.digitize(totals[:, i], [1, 2, 3, 6, 20]) for i in (-2, -1)]
        if self.hidden:
            able += [totals[:, WHOLE, None] > 0] * self.hidden.size
        return np.stack(features, axis=1), np.hstack(able)
