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

from nextword.base.kernels import kernel
from nextword.base.vocabulary import END, UNKNOWN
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
    child,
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
_PREFIX = np.dtype([("look_ahead", "f4"), ("spelling", "f4"), ("speller", "i4"), ("tokens", "i4")])
# Other tools give <unk> one word's probability, or none. As a class it has at least this.
_LEAST_UNKNOWN = 0.005
# A letter that the model of spelling has never seen is one of about so many.
_UNSEEN_LETTER = -math.log(1000)
# An unknown word's letters cost about so much each. A model of units pays that for any rare name.
HOT_BONUS, _LETTER_COST = 1.0, 1.0
HOT_SHARE = 1.0


class Tables(NamedTuple):
    """All that the search reads."""

    blank: int
    # Label l writes `characters[labels[l]:labels[l + 1]]`. One more label ends the utterance.
    labels: Ints
    characters: Records
    tree: PrefixTree
    # The tokens that prefix n spells are `tokens[prefixes[n].tokens:prefixes[n + 1].tokens]`.
    prefixes: Records
    tokens: Ints
    # The node at which a word begins: the root, or for units the mark of a word's start.
    start: int
    words: Automaton
    speller: Automaton
    # What is added to the model's ln P(<unk>), and the sum without a context.
    lift: float
    unknown: float
    hotwords: Hotwords
    # The log-probability of the spelling of a hotword that the model lacks.
    hot_spelling: float


class Lexicon:
    """`spellings` has each token's letters. Among `units`, a space begins a word."""

    def __init__(
        self,
        model: NgramModel,
        spellings: Sequence[str],
        units: bool,
        spelling: Spelling,
        labels: Labels,
        hotwords: Sequence[str] = (),
    ) -> None:
        self.spellings, self.units, self.labels = spellings, units, labels
        log10 = model.trie.log10_probabilities[: len(spellings)]
        chances = np.power(10, log10.clip(-99, 0), dtype=np.float64)
        lines = code_points("\n".join(["", "", *spellings[END + 1 :], ""]))
        self.alphabet = alphabet = Alphabet(labels, character_shares(lines, chances))
        alphabet.refuse_unspellable()
        lift = 0.0 if units else max(0.0, math.log(_LEAST_UNKNOWN) - log10[UNKNOWN] * math.log(10))
        unknown = float(log10[UNKNOWN] * math.log(10) + lift)

        phrases = self._phrases(hotwords)
        hot = [] if units else sorted({word for phrase in phrases for word in phrase.split()})
        hot_spelling = math.log(HOT_SHARE / max(len(hot), 1))
        more = code_points("".join(f"{word}\n" for word in [" "] * units + hot))
        tree, nodes = prefix_tree(np.append(alphabet.read(lines), more))
        known, added = nodes[: len(spellings)], nodes[len(spellings) + units :]
        added = added[~np.isin(added, known)]
        nodes = np.append(known, added)
        tokens = np.append(np.arange(len(known)), np.full(len(added), UNKNOWN)).astype(np.int32)
        chances = np.append(chances, np.full(len(added), math.exp(unknown + hot_spelling)))
        order = np.lexsort((-chances, nodes))[np.count_nonzero(nodes == ROOT) :]

        prefixes = np.zeros(len(tree.letters) + 1, _PREFIX)
        prefixes["tokens"][1:] = np.bincount(nodes[order], minlength=len(tree.letters)).cumsum()
        speller, spelt = Automaton.of(spelling._model), self._spelt(spelling)
        masses = np.bincount(nodes, chances, len(tree.letters))
        _look_ahead(tree, masses, speller, spelt[tree.letters], unknown, prefixes)
        start = child(tree, ROOT, SPACE) if units else ROOT
        self.tables = Tables(
            labels.blank,
            np.cumsum([0, *map(len, labels.texts), 2], dtype=np.int32),
            self._characters(spelt),
            tree,
            prefixes,
            tokens[order],
            start,
            Automaton.of(model),
            speller,
            float(lift),
            unknown,
            Hotwords.of(phrases, HOT_BONUS + _LETTER_COST * units),
            hot_spelling,
        )

    def _phrases(self, hotwords: Sequence[str]) -> list[str]:
        """In the model's letters. A hyphen that no label writes is heard as a space."""
        alphabet, phrases, unwritten = self.alphabet, [], []
        for hotword in hotwords:
            letters = [chr(alphabet.letter(character)) for character in hotword]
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
        ids = np.full(len(spelling._ids), UNKNOWN, np.int32)
        for letter in self.alphabet.letters:
            ids[letter] = spelling._ids[ord(self.alphabet.in_model_case(chr(letter)))]
        return ids

    def _characters(self, spelt: Ints) -> Records:
        def row(character: str) -> tuple[int, int, int, bool]:
            letter, written = self.alphabet.letter(character), self.alphabet.written(character)
            return ord(written), letter, spelt[letter], splits_words(character)

        rows = {character: row(character) for character in {" ", *self.labels.characters}}
        closing = SPACE, CLOSE, UNKNOWN, False
        return np.array([*map(rows.get, self.labels.characters + " "), closing], _CHARACTER)


@inner_kernel
def spell(speller: Automaton, state: int, letter: int) -> tuple[float, int]:
    score, after = step(speller, state, letter)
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
