"""A language model's tokens as a tree of their letters, and how likely each prefix is.

The model scores a word only when it ends. Until then its prefix is charged in advance, as in
Ortmanns, Ney and Eiden's look-ahead (1996):

    look-ahead(prefix) = ln (Σ P(word), over the words that begin so + P(<unk>) P(those letters))

So a word that is half written competes fairly with one that is finished, in a narrow beam.
"""

import logging
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import Integer, kernel
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.data.text.units import BYTES, WORD_END
from nextword.ngram.model import NgramModel
from nextword.ngram.spelling import Spelling
from nextword.uses.speech.ctc.alphabet import SPACE, Alphabet, character_shares, splits_words
from nextword.uses.speech.ctc.automaton import Automaton, inner_kernel, step
from nextword.uses.speech.ctc.hotwords import Hotwords
from nextword.uses.speech.ctc.labels import Labels
from nextword.uses.speech.ctc.prefix_tree import (
    ROOT,
    Ints,
    PrefixTree,
    code_points,
    prefix_tree,
)

logger = logging.getLogger(__name__)

Records = NDArray[np.void]
# The letter that follows the last frame.
CLOSE = -1
# `spelt` is the letter's id in the model of spelling.
_CHARACTER = np.dtype([("written", "i4"), ("letter", "i4"), ("spelt", "i4"), ("splits", "i4")])
# `spelling` is the log-probability of the prefix's letters, and `speller` the state after them.
_PREFIX = np.dtype([("look_ahead", "f4"), ("spelling", "f4"), ("speller", "i4"), ("entries", "i4")])
# `spelling` is what a token pays besides the model's score.
_ENTRY = np.dtype([("token", "i4"), ("spelling", "f4")])
# Other tools give <unk> one word's probability, or none. As a class it has at least this.
_LEAST_UNKNOWN = 0.005
# A letter that the model of spelling has never seen is one of about so many.
_UNSEEN_LETTER = -math.log(1000)
# A model of units charges a name about so much a letter, which a hotword gets back.
_LETTER_COST = 1.0


class Tables(NamedTuple):
    """All that the search reads."""

    blank: int
    # Label l writes `characters[labels[l]:labels[l + 1]]`. Two more follow the last frame:
    # one writes a space and `CLOSE`, and one nothing.
    labels: Ints
    characters: Records
    tree: PrefixTree
    # Prefix n spells `entries[prefixes[n].entries:prefixes[n + 1].entries]`, likeliest first.
    prefixes: Records
    entries: Records
    # Whether tokens are subwords or characters. A word's last one then ends in a space.
    has_units: bool
    words: Automaton
    speller: Automaton
    # What is added to the model's ln P(<unk>), and that sum where there is no context.
    lift: float
    unknown: float
    hotwords: Hotwords


class Lexicon:
    """`spellings` has each token's letters, as the model writes them."""

    def __init__(
        self, model: NgramModel, spelling: Spelling, labels: Labels, hotwords: Sequence[str] = ()
    ) -> None:
        self.labels, self.has_units = labels, model.vocabulary.is_open
        self.spellings = _spellings(model.vocabulary)
        logs = model.trie.log10_probabilities[: len(self.spellings)] * np.log(10)
        lines = code_points("\n".join([*self.spellings, ""]))
        self.alphabet = Alphabet(labels, character_shares(lines, np.exp(logs)))
        self.alphabet.refuse_unspellable()
        lift = 0.0 if self.has_units else max(0.0, math.log(_LEAST_UNKNOWN) - logs[UNKNOWN])
        unknown, phrases = float(logs[UNKNOWN] + lift), self._phrases(hotwords)

        added = self._in_bytes() if self.has_units else _as_unknown(phrases, lift)
        more = code_points("".join(f"{text}\n" for text in added))
        tree, nodes = prefix_tree(np.append(self.alphabet.read(lines), more))
        entries = np.zeros(len(nodes), _ENTRY)
        entries["token"][: len(logs)] = np.arange(len(logs))
        entries[len(logs) :] = np.array([*added.values()], _ENTRY)
        nodes[len(logs) :] *= ~np.isin(nodes[len(logs) :], nodes[: len(logs)])
        chances = np.exp(logs[entries["token"]] + entries["spelling"])
        order = np.lexsort((-chances, nodes))[np.count_nonzero(nodes == ROOT) :]

        prefixes = np.zeros(len(tree.letters) + 1, _PREFIX)
        prefixes["entries"][1:] = np.bincount(nodes[order], minlength=len(tree.letters)).cumsum()
        speller, spelt = Automaton.of(spelling.model), self._spelt(spelling)
        masses = np.bincount(nodes, chances, len(tree.letters))
        _look_ahead(tree, masses, speller, spelt[tree.letters], unknown, prefixes)
        self.tables = Tables(
            labels.blank,
            np.cumsum([0, *map(len, labels.texts), 2, 0], dtype=np.int32),
            self._characters(spelt),
            tree,
            prefixes,
            entries[order],
            self.has_units,
            Automaton.of(model),
            speller,
            float(lift),
            unknown,
            Hotwords.of(phrases, _LETTER_COST * self.has_units),
        )

    def _in_bytes(self) -> dict[str, tuple[int, float]]:
        """A letter with no unit is its first byte, and each further one has 64 values."""
        coded = {chr(letter): chr(letter).encode() for letter in sorted(self.alphabet.letters)}
        return {c: (BYTES[code[0]], (1 - len(code)) * math.log(64)) for c, code in coded.items()}

    def _phrases(self, hotwords: Sequence[str]) -> list[str]:
        """In the model's letters. A hyphen that no label writes is heard as a space."""
        alphabet, phrases, unwritten = self.alphabet, [], []
        for hotword in hotwords:
            letters = [alphabet.nearest_letter(character) for character in hotword]
            lacking = {letter for letter in letters if ord(letter) not in alphabet.letters}
            if any(map(str.isalnum, lacking)):
                unwritten.append(hotword)
            elif words := "".join(" " if c in lacking else c for c in letters).split():
                phrases.append(" ".join(words))
        if unwritten:
            logger.warning(
                "The labels cannot write %s: spell hotwords as they are said.",
                ", ".join(map(repr, unwritten[:5])) + ", and more" * (len(unwritten) > 5),
            )
        return phrases

    def _spelt(self, spelling: Spelling) -> Ints:
        """For each letter that labels write, its id in the model of spelling."""
        ids = np.full(len(spelling.ids), UNKNOWN, np.int32)
        for letter in self.alphabet.letters:
            ids[letter] = spelling.ids[ord(self.alphabet.in_model_case(chr(letter)))]
        return ids

    def _characters(self, spelt: Ints) -> Records:
        def row(character: str) -> tuple[int, int, int, bool]:
            letter, written = self.alphabet.letter(character), self.alphabet.written(character)
            return ord(written), letter, spelt[letter], splits_words(character)

        rows = {character: row(character) for character in {" ", *self.labels.characters}}
        closing = SPACE, CLOSE, UNKNOWN, False
        return np.array([*map(rows.get, self.labels.characters + " "), closing], _CHARACTER)


def _spellings(vocabulary: Vocabulary) -> list[str]:
    """The marks have none, and nor have bytes."""
    first = BYTES.stop if vocabulary.is_open else END + 1
    words = vocabulary.words[first:]
    return [""] * first + (
        [w.replace(WORD_END, " ") for w in words] if vocabulary.is_open else words
    )


def _as_unknown(phrases: list[str], lift: float) -> dict[str, tuple[int, float]]:
    """Hotwords that the model lacks share the probability of <unk>, whatever their spelling."""
    words = sorted({word for phrase in phrases for word in phrase.split()})
    return dict.fromkeys(words, (UNKNOWN, lift - math.log(max(len(words), 1))))


@inner_kernel
def spell(speller: Automaton, state: Integer, letter: Integer) -> tuple[float, int]:
    score, after = step(speller, np.int64(state), letter)
    return score + _UNSEEN_LETTER * (letter == UNKNOWN), after


@kernel
def _look_ahead(
    tree: PrefixTree,
    masses: NDArray[np.float64],
    speller: Automaton,
    spelt: Ints,
    unknown: float,
    prefixes: Records,
) -> None:
    """`masses` has the probability of the tokens that end at each node."""
    for node in range(len(masses) - 1, ROOT, -1):
        masses[tree.parents[node]] += masses[node]
    prefixes[ROOT].speller = speller.start
    for node in range(ROOT + 1, len(masses)):
        parent, prefix = prefixes[tree.parents[node]], prefixes[node]
        score, prefix.speller = spell(speller, parent.speller, spelt[node])
        prefix.spelling = parent.spelling + score
        prefix.look_ahead = math.log(masses[node] + math.exp(unknown + prefix.spelling) + 1e-99)
