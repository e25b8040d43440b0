"""What the stages of estimation share."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from nextword.base.parallel import map_in_threads
from nextword.base.progress import progress
from nextword.base.tokens import Ids
from nextword.ngram.estimation.slices import Budget, Slices
from nextword.ngram.estimation.spill import Exchange, SpillStore
from nextword.ngram.settings import Settings


class Workspace(ExitStack):
    """Counting fills it, for each order n from 2 and each slice s:

    `counted[n]` has these arrays, under (name, s):
        contexts, words, counts   as in `counting.Ngrams`, with the counts that smoothing uses
        kept                      false for the n-grams that pruning drops
        suffixes, edges           the n-grams that longer ones end with, by the longer ones' slice
    `first_words[n + 1]` brings each longer one's first word to its slice. Later, `lower[n + 1]`
    brings its suffix's probability, in the same order.
    `kept[n][s]` is the number of n-grams that the model keeps.
    """

    def __init__(
        self, ids: Ids, words: int, settings: Settings, budget: Budget, folder: Path
    ) -> None:
        super().__init__()
        self.ids, self.sentence_start, self.settings, self.budget = ids, words, settings, budget
        self.slices = Slices(ids, words, budget.size)
        self.orders = range(2, settings.order + 1)
        disk = folder if budget.spill else None
        self.windows = self.enter_context(closing(Exchange(disk)))
        self.counted = {n: self.enter_context(closing(SpillStore(disk))) for n in self.orders}
        self.first_words = {n: self.enter_context(closing(Exchange(disk))) for n in self.orders[1:]}
        self.lower = {n: self.enter_context(closing(Exchange(disk))) for n in self.orders[1:]}
        self.kept = {n: np.zeros(len(self.slices), np.int64) for n in self.orders}
        self._bar = self.enter_context(progress("N-grams", 100 * (settings.order + 1), " steps"))

    @property
    def sizes(self) -> list[int]:
        return [self.sentence_start + 1, *(int(kept.sum()) for kept in self.kept.values())]

    def start(self, n: int, s: int) -> int:
        """The number, in the trie, of slice `s`'s first n-gram."""
        return sum(self.sizes[: n - 1]) + int(self.kept[n][:s].sum())

    def each[T, R](self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """One pass over the data, on all threads."""
        results = []
        for done, result in enumerate(map_in_threads(work, items, self.budget.threads)):
            self._bar.update(100 * (done + 1) // len(items) - 100 * done // len(items))
            results.append(result)
        return results
