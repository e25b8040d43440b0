"""A corpus's vocabulary: chosen from the training split's counts, or given by the user."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import Vocabulary
from nextword.data.corpus.counting import Counted, Counts, Tally
from nextword.data.corpus.settings import MAX_VOCABULARY, Settings
from nextword.data.text.marks import START_WORD

# A word's share of the table that translates the text, with its count and its spelling.
_BYTES_A_WORD = 120
# So many words take less than Python and Numba do, so no budget refuses them.
_ALWAYS_FIT = 1_000_000
# Subwords are learnt from so many of the commonest words, and a lexicon keeps so many.
_TEACHING_WORDS, _LEXICON_WORDS = 500_000, 100_000


def choose_vocabulary(
    tallies: Iterable[Tally], given: Vocabulary | None, settings: Settings, memory: int
) -> tuple[Vocabulary, int]:
    """The vocabulary that the settings ask for, and the least count that they come to."""
    min_count = settings.min_count or (1 if settings.tokenized or given else 2)
    if settings.units in (None, "words") and not (given and given.is_open):
        if given and not settings.add_words:
            return given, min_count
        lines = given.lines if given else Vocabulary.of([]).lines
        room = (settings.max_vocab or 2 * MAX_VOCABULARY) - lines.count(b"\n")
        if room < 0:
            raise NextwordError("--vocab has more words than --max-vocab allows: raise that.")
        added, _ = _common_words(tallies, lines, min_count, room, memory)
        return Vocabulary(lines + added), min_count

    from nextword.data.text.subwords import learn_units

    lines, counts = _common_words(tallies, Vocabulary.of([]).lines, 1, _TEACHING_WORDS, memory)
    words = lines.decode().split("\n")[:-1]
    lexicon = Counter(dict(zip(words[:_LEXICON_WORDS], counts.tolist(), strict=False)))
    if given:
        lexicon.update(given.whole_words)
    else:
        assert settings.units in ("subwords", "characters")
        given = learn_units(settings.units, words, counts, settings.max_vocab, min_count)
    listed = "".join(f"{word}\t{count}\n" for word, count in lexicon.most_common(_LEXICON_WORDS))
    return Vocabulary(given.lines, given.sentencepiece, listed.encode()), min_count


def _common_words(
    tallies: Iterable[Tally], known: bytes, min_count: int, limit: int, memory: int
) -> Counted:
    """Up to `limit` words other than the `known`, commonest first."""
    most = min(MAX_VOCABULARY, max(memory // _BYTES_A_WORD, _ALWAYS_FIT))
    kept: list[Counted] = []
    for tally in tallies:
        found = tally.table.find(known + f"{START_WORD}\n".encode())
        tally.counts[found[found > 0]] = 0
        numbers = np.flatnonzero(tally.counts >= min_count)
        size = len(numbers) + sum(len(counts) for _, counts in kept)
        if min(size, limit) + known.count(b"\n") > most:
            raise NextwordError(
                f"The vocabulary has over {most:,} words, the most that "
                f"{'nextword takes' if most == MAX_VOCABULARY else 'fit in --memory'}: "
                "set --max-vocab or raise --min-count."
            )
        kept.append(_commonest(tally, numbers, limit))
        if size > 2 * limit:
            kept = [_merged(kept, limit)]
    return _merged(kept, limit)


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
