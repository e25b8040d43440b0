"""How a label changes a hypothesis: letter by letter through the lexicon, token by token."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import Integer
from nextword.base.vocabulary import END, UNKNOWN
from nextword.uses.speech.ctc.alphabet import SPACE
from nextword.uses.speech.ctc.automaton import at, inner_kernel, step
from nextword.uses.speech.ctc.history import LETTER, NOTHING, Records
from nextword.uses.speech.ctc.hotwords import follow
from nextword.uses.speech.ctc.lexicon import Tables, spell
from nextword.uses.speech.ctc.prefix_tree import OUTSIDE, ROOT, child
from nextword.uses.speech.weights import Weights

HYPOTHESIS = np.dtype(
    [
        # The probability of its alignments that end in a blank, and in its last label, times the
        # language model's share. The best hypothesis of a frame has a sum of 1.
        ("blank", "f8"),
        ("label", "f8"),
        # Hashes: of all that decides its future; of its whole text; of its unfinished token.
        ("key", "u8"),
        ("text", "u8"),
        ("prefix", "u8"),
        ("context", "i8"),
        # The weighted look-ahead that it has paid for its unfinished token.
        ("paid", "f8"),
        # Where that token is in the lexicon and, outside it, in the model of spelling.
        ("node", "i4"),
        ("speller", "i4"),
        ("spelling", "f4"),
        ("in_word", "i4"),
        ("hot", "i4"),
        ("last_label", "i4"),
        # Places among the labels' characters: the latest that it wrote, and the next to write.
        ("latest", "i4"),
        ("next", "i4"),
        # Events: its finished tokens, and its letters since.
        ("history", "i4"),
        ("letters", "i4"),
    ],
    align=True,
)
# An answer of the n-gram model. A word is asked about in several frames running.
ANSWER = np.dtype([("context", "i8"), ("after", "i8"), ("token", "i4"), ("score", "f4")])
COUNTS = np.dtype(
    [(name, "i8") for name in ("frame", "hypotheses", "candidates", "events", "ranked")]
    + [("scale", "f8")]
)
# Of the tokens that differ only in case, so many are tried.
MOST_FORMS = 3
# No one step changes a score by more, so that none reaches 0 or infinity.
_LARGEST_GAIN = 100.0


class Workspace(NamedTuple):
    """The memory of one search."""

    # One record: where the search is, and how much of each array is in use.
    counts: Records
    beam: Records
    candidates: Records
    # A hash table of the candidates, and a heap of their best scores.
    slots: NDArray[np.int64]
    ranking: NDArray[np.float64]
    labels: NDArray[np.int64]
    stack: Records
    answers: Records
    events: Records


@inner_kernel
def mixed(hashed: np.uint64, number: np.uint64) -> Any:
    product = (hashed * at(0xD1B54A32D192ED03) + number + at(1)) * at(0x9E3779B97F4A7C15)
    return product ^ product >> at(32)


@inner_kernel
def add_event(work: Workspace, token: Integer, before: Integer, other: Integer) -> np.int32:
    """Events past the last place overwrite it, and the search then takes that frame again."""
    counts = work.counts[0]
    number = min(counts.events, len(work.events) - 1)
    event = work.events[at(number)]
    event.token, event.before, event.other = token, before, other
    event.frame, event.loss = counts.frame, 0
    counts.events = number + 1
    return np.int32(number)


@inner_kernel
def write(tables: Tables, weights: Weights, work: Workspace, hypothesis: Any, floor: float) -> None:
    """Write its next character. A boundary comes here only after its word has ended."""
    character = tables.characters[at(hypothesis.next)]
    latest = tables.characters[at(hypothesis.latest)]
    hypothesis.latest, hypothesis.next = hypothesis.next, hypothesis.next + 1
    if character.written == SPACE and latest.written == SPACE:
        return
    gain, hot = 0.0, tables.hotwords
    if character.letter != SPACE:
        gain = weights.word_bonus * (1 - hypothesis.in_word)
        gain += _look_ahead(tables, weights, hypothesis, character)
        hypothesis.in_word = 1
    if len(hot.links) > 1 and (character.letter != SPACE or latest.letter != SPACE):
        gain -= hot.loans[at(hypothesis.hot)]
        hypothesis.hot = follow(hot, hypothesis.hot, character.letter)
        gain += hot.payments[at(hypothesis.hot)]
    _gain(hypothesis, gain)
    if hypothesis.label > floor:
        hypothesis.prefix = mixed(hypothesis.prefix, at(character.written))
        hypothesis.text = mixed(hypothesis.text, at(character.written))
        hypothesis.letters = add_event(work, np.int32(LETTER), hypothesis.letters, np.int32(0))
        work.events[at(hypothesis.letters)].character = character.written


@inner_kernel
def end_word(tables: Tables, weights: Weights, hypothesis: Any) -> None:
    hypothesis.in_word = 0
    if tables.has_units:
        _gain(hypothesis, _look_ahead(tables, weights, hypothesis, tables.characters[-2]))


@inner_kernel
def _look_ahead(tables: Tables, weights: Weights, hypothesis: Any, character: Any) -> float:
    """Move on by a letter. Gives the change in the weighted look-ahead."""
    before = hypothesis.paid
    if hypothesis.node != OUTSIDE:
        hypothesis.node = child(tables.tree, hypothesis.node, character.letter)
    if hypothesis.node != OUTSIDE:
        prefix = tables.prefixes[at(hypothesis.node)]
        hypothesis.spelling, hypothesis.speller = prefix.spelling, prefix.speller
        hypothesis.paid = weights.lm_weight * prefix.look_ahead
    else:
        score, hypothesis.speller = spell(tables.speller, hypothesis.speller, character.spelt)
        hypothesis.spelling += score
        charge = weights.lm_weight * (tables.unknown + hypothesis.spelling)
        hypothesis.paid = charge - weights.unknown_penalty
    return float(hypothesis.paid - before)


@inner_kernel
def may_close(tables: Tables, hypothesis: Any) -> tuple[bool, bool]:
    """Whether its token can end here, and whether it must."""
    node = hypothesis.node
    if node == ROOT or not tables.has_units:
        must = node != ROOT and not hypothesis.in_word
        return must, must
    must = node == OUTSIDE or tables.tree.children[at(node)] == tables.tree.children[at(node + 1)]
    must = must or not hypothesis.in_word
    return must or tables.prefixes[at(node)].entries < tables.prefixes[at(node + 1)].entries, must


@inner_kernel
def close(tables: Tables, weights: Weights, work: Workspace, source: Any, top: Integer) -> Integer:
    """Push onto the stack each token that the letters of `source` may be. Gives the new top."""
    first, stop = 0, 0
    if source.node != OUTSIDE:
        first = tables.prefixes[at(source.node)].entries
        stop = min(tables.prefixes[at(source.node + 1)].entries, first + MOST_FORMS)
    for form in range(first, max(stop, first + 1)):
        if form < stop:
            token, spelling = tables.entries[at(form)].token, tables.entries[at(form)].spelling
        else:
            ending = spell(tables.speller, source.speller, np.int32(END))[0]
            token, spelling = np.int32(UNKNOWN), tables.lift + source.spelling + ending
        work.stack[at(top)] = source
        add_token(tables, weights, work, work.stack[at(top)], token, spelling)
        top += 1
    return top


@inner_kernel
def add_token(
    tables: Tables,
    weights: Weights,
    work: Workspace,
    hypothesis: Any,
    token: Integer,
    spelling: float,
) -> None:
    """Pay for a token, less what was paid in advance."""
    answer = work.answers[mixed(at(hypothesis.context), at(token)) & at(len(work.answers) - 1)]
    if answer.context != hypothesis.context or answer.token != token + 1:
        answer.context, answer.token = hypothesis.context, token + 1
        answer.score, answer.after = step(tables.words, hypothesis.context, token)
    charge = weights.lm_weight * (answer.score + spelling)
    _gain(hypothesis, charge - weights.unknown_penalty * (token == UNKNOWN) - hypothesis.paid)
    hypothesis.context, hypothesis.paid = answer.after, 0
    hypothesis.text = mixed(hypothesis.text, at(token + 1) << at(32))
    hypothesis.history = add_event(work, token, hypothesis.history, hypothesis.letters)
    event = work.events[at(hypothesis.history)]
    event.log_probability, event.spelling = answer.score, spelling
    hypothesis.node, hypothesis.prefix, hypothesis.letters = ROOT, hypothesis.in_word, NOTHING
    hypothesis.spelling, hypothesis.speller = 0, tables.speller.start


@inner_kernel
def _gain(hypothesis: Any, gain: float) -> None:
    hypothesis.label *= math.exp(min(max(gain, -_LARGEST_GAIN), _LARGEST_GAIN))
