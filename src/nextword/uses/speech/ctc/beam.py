"""CTC prefix beam search (Graves and Jaitly 2014; Hannun et al. 2014), a frame at a time.

A hypothesis is a text, with the summed probability of its alignments so far. In each frame it

    stays       blank' = (blank + label) p(blank)        label' = label p(its last label)
    or grows    label' = (blank + label) p(l), or blank p(l) if l is also its last label

Of two texts with the same future, which end alike for the n-gram model, only the better goes on.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.vocabulary import END
from nextword.uses.speech.ctc.alphabet import SPACE
from nextword.uses.speech.ctc.automaton import at, inner_kernel
from nextword.uses.speech.ctc.history import MERGE
from nextword.uses.speech.ctc.hotwords import follow
from nextword.uses.speech.ctc.hypotheses import (
    Workspace,
    add_event,
    add_token,
    close,
    end_word,
    may_close,
    mixed,
    write,
)
from nextword.uses.speech.ctc.lexicon import CLOSE, Tables
from nextword.uses.speech.ctc.prefix_tree import ROOT
from nextword.uses.speech.weights import Weights

Frames = NDArray[np.float32]
_entry = partial(kernel, error_model="numpy", _nrt=False)


class Margins(NamedTuple):
    """How far below the best score, in nats, something may be and still be kept."""

    hypothesis: float
    label: float
    # 0 keeps no lattice.
    lattice: float


@_entry
def open_beam(tables: Tables, work: Workspace) -> None:
    """The empty text, as if it followed a space."""
    hypothesis, counts = work.beam[0], work.counts[0]
    hypothesis.blank, hypothesis.last_label = 1, tables.blank
    hypothesis.context, hypothesis.speller = tables.words.start, tables.speller.start
    hypothesis.latest = len(tables.characters) - 2
    hypothesis.hot = follow(tables.hotwords, np.int32(ROOT), np.int32(SPACE))
    hypothesis.key, counts.hypotheses, counts.events = _key(hypothesis), 1, 1


@_entry
def search(
    tables: Tables, weights: Weights, margins: Margins, work: Workspace, frames: Frames
) -> int:
    """Take frames of probabilities until `work.events` is full. Gives how many were taken."""
    counts, share = work.counts[0], math.exp(-margins.hypothesis)
    for number in range(len(frames)):
        frame, counts.candidates, counts.ranked = frames[number], 0, 0
        floor = share * _stay(tables, work, frame)
        for rank in range(_likely_labels(tables, work, frame, math.exp(-margins.label))):
            label = work.labels[at(rank)]
            for place in range(counts.hypotheses):
                source = work.beam[at(place)]
                score = (source.blank + source.label * (label != source.last_label)) * frame[label]
                floor = max(floor, _least(work))
                if score > floor:
                    work.stack[0] = source
                    grown = work.stack[0]
                    grown.blank, grown.label, grown.last_label = 0, score, label
                    floor = _grow(tables, weights, margins, work, floor, share)
        if counts.events == len(work.events):
            return number
        _prune(work, floor)
        counts.frame += 1
    return len(frames)


@inner_kernel
def _stay(tables: Tables, work: Workspace, frame: Frames) -> float:
    """Make a candidate of each hypothesis as it is. Gives the best score."""
    counts, best = work.counts[0], 0.0
    for place in range(counts.hypotheses):
        source, stayed = work.beam[at(place)], work.candidates[at(place)]
        work.candidates[at(place)] = source
        stayed.blank = (source.blank + source.label) * frame[at(tables.blank)]
        stayed.label = source.label * frame[at(source.last_label)]
        best = max(best, _earned(tables, stayed))
        _enter(work, _slot(work, stayed.key), stayed.blank + stayed.label)
    return best


@inner_kernel
def _earned(tables: Tables, hypothesis: Any) -> float:
    """Its score without the loan for an unfinished hotword, which must not push others out."""
    loan = tables.hotwords.loans[at(hypothesis.hot)]
    return float((hypothesis.blank + hypothesis.label) * (math.exp(-loan) if loan else 1.0))


@inner_kernel
def _likely_labels(tables: Tables, work: Workspace, frame: Frames, share: float) -> int:
    """Put them in `work.labels`, likeliest first."""
    labels, size, least = work.labels, 0, np.float32(0)
    for label in range(len(frame)):
        least = max(least, frame[label])
    least *= share
    for label in range(len(frame)):
        if frame[label] > least and label != tables.blank:
            place, size = min(size, len(labels) - 1), min(size + 1, len(labels))
            while place and frame[labels[place - 1]] < frame[label]:
                labels[place], place = labels[place - 1], place - 1
            labels[place] = label
            if size == len(labels):
                least = frame[labels[size - 1]]
    return size


@inner_kernel
def _grow(
    tables: Tables, weights: Weights, margins: Margins, work: Workspace, floor: float, share: float
) -> float:
    """Write the last label of `stack[0]`, in each way that tokens allow. Gives the new floor."""
    label, top = work.stack[0].last_label, np.int64(1)
    work.stack[0].next, stop = tables.labels[at(label)], tables.labels[at(label + 1)]
    while top:
        hypothesis = work.stack[at(top - 1)]
        if hypothesis.label <= floor:
            top -= 1
            continue
        can, must = may_close(tables, hypothesis)
        if must or (can and hypothesis.next < stop):
            top = close(tables, weights, work, hypothesis, top)
        if must:
            hypothesis.label = 0
        elif hypothesis.next == stop:
            floor, top = max(floor, share * _earned(tables, hypothesis)), top - 1
            _offer(work, hypothesis, margins.lattice)
        elif tables.characters[at(hypothesis.next)].letter == CLOSE:
            add_token(tables, weights, work, hypothesis, np.int32(END), 0.0)
            hypothesis.context, hypothesis.hot, hypothesis.next = 0, ROOT, stop
            hypothesis.prefix = hypothesis.text
        else:
            character = tables.characters[at(hypothesis.next)]
            is_space = character.letter == SPACE
            splits = character.splits or tables.characters[at(hypothesis.latest)].splits
            if hypothesis.in_word and (is_space or splits):
                work.stack[at(top)] = hypothesis
                end_word(tables, weights, work.stack[at(top)])
                top += 1
            if hypothesis.in_word and is_space:
                hypothesis.label = 0
            else:
                write(tables, weights, work, hypothesis, floor)
    return floor


@inner_kernel
def _offer(work: Workspace, grown: Any, margin: float) -> None:
    """Add a candidate, or merge it with the one that has the same future."""
    grown.key, counts = _key(grown), work.counts[0]
    slot = _slot(work, grown.key)
    place = _holder(work, slot)
    if place < 0:
        if counts.candidates < len(work.candidates):
            work.candidates[at(counts.candidates)] = grown
            _enter(work, slot, grown.label)
        return
    other = work.candidates[at(place)]
    odds = grown.label / (other.blank + other.label)
    better, worse = (grown.history, other.history) if odds > 1 else (other.history, grown.history)
    loss = abs(math.log(odds)) if margin > 0 and better != worse else np.inf
    if loss < margin:
        better = add_event(work, np.int32(MERGE), better, worse)
        work.events[at(better)].loss = loss
    if other.text == grown.text:
        other.label += grown.label
    elif odds > 1:
        other.blank, other.label, other.text = 0, grown.label, grown.text
    other.history, other.letters = better, grown.letters if odds > 1 else other.letters


@inner_kernel
def _prune(work: Workspace, floor: float) -> None:
    """The best candidates become the beam."""
    counts, best = work.counts[0], 0.0
    is_crowded, counts.ranked = counts.candidates > len(work.beam), 0
    for place in range(counts.candidates):
        score = work.candidates[at(place)].blank + work.candidates[at(place)].label
        best = max(best, score)
        if is_crowded and score >= floor:
            _rank(work, score)
    floor, counts.hypotheses, ties = min(max(floor, _least(work)), best), 0, len(work.beam)
    for rank in range(counts.ranked):
        ties -= work.ranking[rank] > floor
    for place in range(counts.candidates):
        candidate = work.candidates[at(place)]
        score = candidate.blank + candidate.label
        ties -= score == floor
        if score > floor or (score == floor and ties >= 0):
            candidate.blank, candidate.label = candidate.blank / best, candidate.label / best
            work.beam[at(counts.hypotheses)] = candidate
            counts.hypotheses += 1
    counts.scale += math.log(best)


@inner_kernel
def _key(hypothesis: Any) -> Any:
    future = mixed(hypothesis.prefix, at(hypothesis.context))
    return mixed(future, at(np.int64(hypothesis.hot) << 32 | hypothesis.last_label))


@inner_kernel
def _slot(work: Workspace, key: Any) -> Any:
    """Where `key` is, or belongs."""
    slot = key & at(len(work.slots) - 1)
    while _holder(work, slot) >= 0 and work.candidates[at(_holder(work, slot))].key != key:
        slot = slot + at(1) & at(len(work.slots) - 1)
    return slot


@inner_kernel
def _holder(work: Workspace, slot: Any) -> int:
    """Slots count candidates from the first frame on, so those of past frames come out negative."""
    return int(work.slots[slot] - (work.counts[0].frame + 1) * len(work.candidates))


@inner_kernel
def _enter(work: Workspace, slot: Any, score: float) -> None:
    """Count in the candidate after the last."""
    counts = work.counts[0]
    work.slots[slot] = (counts.frame + 1) * len(work.candidates) + counts.candidates
    counts.candidates += 1
    _rank(work, score)


@inner_kernel
def _least(work: Workspace) -> float:
    """The score that a candidate must beat to be among the best."""
    return float(work.ranking[0]) if work.counts[0].ranked == len(work.ranking) else 0.0


@inner_kernel
def _rank(work: Workspace, score: float) -> None:
    """Keep the best scores in a heap with the least on top, once they fill it."""
    heap, counts = work.ranking, work.counts[0]
    if counts.ranked < len(heap):
        heap[at(counts.ranked)] = score
        counts.ranked += 1
        if counts.ranked == len(heap):
            for place in range(len(heap) // 2 - 1, -1, -1):
                _sift(heap, place, heap[place])
    elif score > heap[0]:
        _sift(heap, 0, score)


@inner_kernel
def _sift(heap: NDArray[np.float64], place: int, score: float) -> None:
    while 2 * place + 1 < len(heap):
        below = 2 * place + 1
        below += heap[at(min(below + 1, len(heap) - 1))] < heap[at(below)]
        if heap[at(below)] >= score:
            break
        heap[at(place)], place = heap[at(below)], below
    heap[at(place)] = score
