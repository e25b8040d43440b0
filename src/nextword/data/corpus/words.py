"""A corpus's vocabulary: chosen from the training split's counts, or given by the user."""

from collections.abc import Iterable

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import END, END_WORD, UNKNOWN_WORD, Vocabulary
from nextword.data.corpus.counting import Counted, Counts, Tally
from nextword.data.corpus.settings import MAX_VOCABULARY
from nextword.data.text.marks import START_WORD
from nextword.data.text.word_table import WordTable

_MARKS = f"{UNKNOWN_WORD}\n{END_WORD}\n{START_WORD}\n".encode()
# A word's share of the table that translates the text, with its count and its spelling.
_BYTES_A_WORD = 120
# So many words take less than Python and Numba do, so no budget refuses them.
_ALWAYS_FIT = 1_000_000


def choose_vocabulary(
    tallies: Iterable[Tally], min_count: int, max_vocab: int | None, memory: int
) -> tuple[Vocabulary, Counts]:
    """The commonest words first, and their counts. The two marks are left at zero."""
    most = min(MAX_VOCABULARY, max(memory // _BYTES_A_WORD, _ALWAYS_FIT))
    limit = max_vocab - 2 if max_vocab else MAX_VOCABULARY
    kept: list[Counted] = []
    for tally in tallies:
        marks = tally.table.find(_MARKS)
        tally.counts[marks[marks > 0]] = 0
        numbers = np.flatnonzero(tally.counts >= min_count)
        size = len(numbers) + sum(len(counts) for _, counts in kept)
        if min(size, limit) + 2 > most:
            raise NextwordError(
                f"The vocabulary has over {most:,} words, the most that "
                f"{'nextword takes' if most == MAX_VOCABULARY else 'fit in --memory'}: "
                "set --max-vocab or raise --min-count."
            )
        kept.append(_commonest(tally, numbers, limit))
        if size > 2 * limit:
            kept = [_merged(kept, limit)]
    words, counts = _merged(kept, limit)
    return Vocabulary(Vocabulary.of([]).lines + words), np.pad(counts, (2, 0))


def _merged(lists: list[Counted], limit: int) -> Counted:
    if len(lists) == 1:
        return lists[0]
    tally = Tally()
    for words, counts in lists:
        tally.add(words, counts)
    return _commonest(tally, np.flatnonzero(tally.counts), limit)


def _commonest(tally: Tally, numbers: Counts, limit: int) -> Counted:
    """Ties go by the table's own order, so it does not matter where a word first stood."""
    numbers = tally.table.ordered(numbers)
    numbers = numbers[np.argsort(-tally.counts[numbers], kind="stable")[:limit]]
    return tally.table.select(numbers), tally.counts[numbers]


def count_vocabulary(tallies: Iterable[Tally], vocabulary: Vocabulary) -> Counts:
    """The count of each word of a given vocabulary. The two marks are left at zero."""
    table, counts = WordTable.of(vocabulary.lines), np.zeros(len(vocabulary), np.int64)
    for tally in tallies:
        ids = table.find(tally.table.lines) - 1
        counts[ids[ids > END]] = tally.counts[1:][ids > END]
    return counts
