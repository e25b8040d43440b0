"""The fused training step of `hlbl`: forward, backward and RMSprop, on every core.

Each batch has two phases. The first reads the weights and finds every example's errors; the
second sums them for each row, and moves that row. The work is cut into parts that do not depend
on the number of threads, and one part owns each sum, so the weights do not depend on it either.

`visits` explains the indices. Gradients here point downhill.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit, prange
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.neural.hlbl.rows import AlignedRows, load, prefetch, store, total, zeros
from nextword.neural.hlbl.visits import Examples
from nextword.neural.trees.tree import Paths

Floats = NDArray[np.float32]
_LOWER = 0xFFFFFFFF
# Rows are fetched this many rounds of a loop before they are needed.
_AHEAD = 3
# These kernels allocate nothing, so they can do without Numba's atomic reference counts.
_kernel = njit(error_model="numpy", fastmath={"contract"}, _nrt=False)  # type: ignore[call-overload]


class Weights(NamedTuple):
    """The model's rows, each with RMSprop's mean square. A node's last feature is its bias."""

    words: AlignedRows
    word_squares: Floats
    context: AlignedRows
    context_squares: Floats
    nodes: AlignedRows
    node_squares: Floats
    prior: Floats
    unit: AlignedRows  # one row: 1 at the place of a node's bias
    dim: int


class Scratch(NamedTuple):
    """What one batch passes from phase to phase."""

    predicted: AlignedRows  # by rank
    gradients: AlignedRows  # by example: of the predicted vectors
    choices: Floats  # by choice: its logit, then its chance, then its error
    chances: NDArray[np.float64]  # by visit: of the whole path
    context_gradients: AlignedRows  # (parts x context,)
    losses: NDArray[np.float64]  # (parts,)


@partial(kernel, parallel=True)
def train_batches(
    w: Weights, paths: Paths, x: Examples, s: Scratch, rates: Floats, gains: Floats
) -> None:
    """Take a step for each batch, and add its losses to `s.losses`.

    In batch `b`, a row's square grows by `gains[b]` times its gradient's mean square, and the row
    moves by `rates[b]` times its gradient over the root of that square.
    """
    for batch in range(len(rates)):
        # Numba would fuse two parallel loops into one, and lose the wait between them.
        for phase in range(2):
            for index in prange(len(s.losses)):
                part = np.int64(index)
                if phase == 0:
                    _predict(w, x, s, batch, part)
                    _choose(w, paths, x, s, batch, part)
                    _find_errors(w, paths, x, s, batch, part)
                else:
                    _move_nodes(w, paths, x, s, batch, part, rates[batch], gains[batch])
                    _move_words(w, x, s, batch, part, rates[batch], gains[batch])
        _move_context(w, s, rates[batch], gains[batch])


@_kernel
def _predict(w: Weights, x: Examples, s: Scratch, batch: int, part: int) -> None:
    """Each example's predicted vector."""
    base, history = batch * len(s.predicted), len(w.context)
    start, stop = _share(base, base + len(s.predicted), part, len(s.losses))
    for rank in range(start, stop):
        example, predicted = x.order[rank], load(w.unit, 0)
        target = example + (example // x.length + 1) * history
        for back in range(min(history, x.reach[example])):
            predicted += load(w.words, x.ids[target - 1 - back]) * load(w.context, back)
        store(s.predicted, rank - base, predicted)


@_kernel
def _choose(w: Weights, paths: Paths, x: Examples, s: Scratch, batch: int, part: int) -> None:
    """The chance of each turn that was to be taken."""
    base = batch * len(s.predicted)
    start, stop = _share(base, base + len(s.predicted), part, len(s.losses))
    first, last = x.first_visit[start], x.first_visit[stop]
    opening = x.first_choice[x.first_visit[base]]
    choices, choice = s.choices[x.first_choice[first] - opening : x.first_choice[last] - opening], 0
    for visit in range(first, last):
        # The nodes near a leaf are the ones that are seldom used, and so not in the cache.
        end = paths.leaf_starts[x.leaf_of_visit[min(visit + _AHEAD, last - 1)] + 1]
        for at in range(max(end - 4, 0), end):
            prefetch(w.nodes, paths.turns[at] >> 1, False)
        leaf, predicted = x.leaf_of_visit[visit], load(s.predicted, x.rank_of_visit[visit] - base)
        for turn in paths.turns[paths.leaf_starts[leaf] : paths.leaf_starts[leaf + 1]]:
            logit = total(load(w.nodes, turn >> 1) * predicted) + w.prior[turn >> 1]
            choices[choice] = logit * np.float32(2 * (turn & 1) - 1)
            choice += 1
    for choice in range(len(choices)):
        choices[choice] = _sigmoid(choices[choice])


@_kernel
def _find_errors(w: Weights, paths: Paths, x: Examples, s: Scratch, batch: int, part: int) -> None:
    """The gradient of each choice's logit, and of each predicted vector."""
    base, loss = batch * len(s.predicted), 0.0
    start, stop = _share(base, base + len(s.predicted), part, len(s.losses))
    first, opening = x.first_visit[base], x.first_choice[x.first_visit[base]]
    for visit in range(x.first_visit[start], x.first_visit[stop]):
        path = 1.0
        for choice in range(x.first_choice[visit], x.first_choice[visit + 1]):
            path *= s.choices[choice - opening]
        s.chances[visit - first] = path
    for rank in range(start, stop):
        prefetch(s.gradients, x.order[min(rank + _AHEAD, stop - 1)] - base, True)
        chance, gradient = 0.0, zeros(w.nodes)
        for visit in range(x.first_visit[rank], x.first_visit[rank + 1]):
            chance += s.chances[visit - first]
        for visit in range(x.first_visit[rank], x.first_visit[rank + 1]):
            leaf, choice = x.leaf_of_visit[visit], x.first_choice[visit] - opening
            share = np.float32(s.chances[visit - first] / (chance * len(s.predicted)))
            for turn in paths.turns[paths.leaf_starts[leaf] : paths.leaf_starts[leaf + 1]]:
                error = (np.float32(1) - s.choices[choice]) * np.float32(2 * (turn & 1) - 1) * share
                gradient += load(w.nodes, turn >> 1) * error
                s.choices[choice] = error
                choice += 1
        store(s.gradients, x.order[rank] - base, gradient)
        loss -= math.log(chance)
    s.losses[part] += loss


@_kernel
def _move_nodes(
    w: Weights,
    paths: Paths,
    x: Examples,
    s: Scratch,
    batch: int,
    part: int,
    rate: float,
    gain: float,
) -> None:
    """The visits through a node are neighbours, and the part that has the first one moves it."""
    base = batch * len(s.predicted)
    first, last = x.first_visit[base], x.first_visit[base + len(s.predicted)]
    keys, opening = x.visit_keys[first:last], x.first_choice[first]
    start, stop = _share(0, len(keys), part, len(s.losses))
    for at in range(start, stop):
        leaf, before = keys[at] >> 32, keys[at - 1] >> 32 if at else -1
        root = paths.leaf_starts[leaf]
        for level in range(paths.leaf_starts[leaf + 1] - root - 1, -1, -1):
            node = paths.turns[root + level] >> 1
            if paths.below[node, 0] <= before:
                break
            gradient, other, beyond = zeros(w.nodes), at, paths.below[node, 1]
            while other < len(keys) and keys[other] >> 32 < beyond:
                visit = keys[other] & _LOWER
                error = s.choices[x.first_choice[visit] - opening + level]
                gradient += load(s.predicted, x.rank_of_visit[visit] - base) * error
                other += 1
            _rmsprop(w.nodes, w.node_squares, node, gradient, rate, gain / (w.dim + 1))


@_kernel
def _move_words(
    w: Weights, x: Examples, s: Scratch, batch: int, part: int, rate: float, gain: float
) -> None:
    """The part that has a word's first place moves it, and gathers for the context weights."""
    base, history, keys = batch * len(s.predicted), len(w.context), x.place_keys[batch]
    for back in range(history):
        store(s.context_gradients, part * history + back, zeros(w.words))
    start, stop = _share(0, len(keys), part, len(s.losses))
    for at in range(start, stop):
        word = keys[at] >> 32
        if at and keys[at - 1] >> 32 == word:
            continue
        features, gradient, other = load(w.words, word), zeros(w.words), at
        while other < len(keys) and keys[other] >> 32 == word:
            prefetch(w.words, keys[min(other + _AHEAD, len(keys) - 1)] >> 32, True)
            # The examples that look back at this place: the one just after it, to its run's end.
            run = (keys[other] & _LOWER) // (history + x.length)
            nearest, opening = (keys[other] & _LOWER) + 1 - (run + 1) * history, run * x.length
            for example in range(max(nearest, opening), min(nearest + history, opening + x.length)):
                back = example - nearest
                if back < x.reach[example]:
                    above, slot = load(s.gradients, example - base), part * history + back
                    gradient += above * load(w.context, back)
                    summed = load(s.context_gradients, slot) + above * features
                    store(s.context_gradients, slot, summed)
            other += 1
        _rmsprop(w.words, w.word_squares, word, gradient, rate, gain / w.dim)


@_kernel
def _move_context(w: Weights, s: Scratch, rate: float, gain: float) -> None:
    for back in range(len(w.context)):
        gradient = zeros(w.context)
        for slot in range(back, len(s.context_gradients), len(w.context)):
            gradient += load(s.context_gradients, slot)
        _rmsprop(w.context, w.context_squares, back, gradient, rate, gain / w.dim)


@njit(inline="always")
def _rmsprop(
    table: AlignedRows, squares: Floats, row: int, gradient: Any, rate: float, gain: float
) -> None:
    squares[row] += gain * total(gradient * gradient)
    store(table, row, load(table, row) + gradient * (rate / (math.sqrt(squares[row]) + 1e-12)))


@njit(inline="always")
def _sigmoid(logit: np.float32) -> np.float32:
    """Good to five digits. Unlike a call to `exp`, a loop over it runs on whole vectors."""
    small = min(max(logit, np.float32(-30)), np.float32(30)) / np.float32(-32)
    one = power = np.float32(1)
    for term in range(9, 0, -1):  # Taylor's series for exp(small)
        power = one + power * small * np.float32(1 / term)
    for _ in range(5):
        power *= power
    return one / (one + power)


@_kernel
def _share(start: int, stop: int, part: int, parts: int) -> tuple[int, int]:
    return start + (stop - start) * part // parts, start + (stop - start) * (part + 1) // parts
