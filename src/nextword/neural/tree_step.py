"""The fused training step of `hlbl`: forward, backward and RMSprop, on every core.

Each batch has two phases. The first reads the weights and finds every example's errors; the
second sums them for each row, and moves that row. The work is cut into parts that do not depend
on the number of threads, and one part owns each sum, so the weights do not depend on it either.

A *visit* is an example with one leaf of its word. Visits are sorted by leaf, so the visits that
pass through a node are neighbours, and a thread keeps to the same few subtrees in both phases.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit, prange
from numpy.typing import NDArray

from nextword.neural.rows import Table, load, prefetch, store, total, zeros
from nextword.trees.tree import Paths

# A key is a leaf or a word in its upper half, and a visit or a place in the text in its lower.
SHIFT = 32
LOWER = (1 << SHIFT) - 1

Floats = NDArray[np.float32]
Longs = NDArray[np.int64]
# These kernels allocate nothing, so they can do without Numba's atomic reference counts.
_kernel = njit(cache=True, error_model="numpy", fastmath={"contract"}, _nrt=False)
_inlined = njit(inline="always")


class Weights(NamedTuple):
    """The model's rows, each with RMSprop's mean square. A node's last feature is its bias."""

    words: Table
    word_squares: Floats
    context: Table
    context_squares: Floats
    nodes: Table
    node_squares: Floats
    prior: Floats
    unit: Table  # one row: 1 at the place of a node's bias
    dim: int


class Examples(NamedTuple):
    """Some batches of equal size: `Spans`, flattened, and the orders to work through them."""

    ids: Longs
    reach: Longs
    length: int
    place_keys: Longs  # (batches, places): each batch's context words, sorted
    order: Longs  # the examples, each batch's sorted by leaf; an index into this is a *rank*
    first_visit: Longs  # of each rank, and one past the last
    leaf_of_visit: Longs
    rank_of_visit: Longs
    first_choice: Longs  # of each visit, and one past the last
    visit_keys: Longs  # each batch's visits, sorted by leaf


class Scratch(NamedTuple):
    """What one batch passes from phase to phase. Gradients point downhill."""

    predicted: Table  # by rank
    gradients: Table  # by example: of the predicted vectors
    errors: Floats  # by choice
    chances: NDArray[np.float64]  # by visit: of its path
    context_gradients: Table  # (parts x context,)
    losses: NDArray[np.float64]  # (parts,)


@_inlined
def _rmsprop(table: Table, squares: Floats, row: int, gradient: Table, rate, gain) -> None:
    squares[row] += gain * total(gradient * gradient)
    store(table, row, load(table, row) + gradient * (rate / (math.sqrt(squares[row]) + 1e-12)))


@_inlined
def _share(start: int, stop: int, part: int, parts: int) -> tuple[int, int]:
    return start + (stop - start) * part // parts, start + (stop - start) * (part + 1) // parts


@_inlined
def _sigmoid(logit: np.float32) -> np.float32:
    """Good to five digits. Unlike a call to `exp`, a loop over it runs on whole vectors."""
    one, small = np.float32(1), min(max(logit, np.float32(-30)), np.float32(30)) / np.float32(-32)
    power = one
    for term in range(9, 0, -1):  # Taylor's series for exp(small)
        power = one + power * small * np.float32(1 / term)
    for _ in range(5):
        power *= power
    return one / (one + power)


@_kernel
def _forward(w: Weights, paths: Paths, x: Examples, s: Scratch, batch: int, part: int) -> None:
    """Phase one: the predicted vectors, and the chance of each turn that was to be taken."""
    base, history = batch * len(s.predicted), len(w.context)
    start, stop = _share(base, base + len(s.predicted), part, len(s.losses))
    for rank in range(start, stop):
        # The nodes near a leaf are the ones that are seldom used, and so not in the cache.
        end = paths.leaf_starts[x.leaf_of_visit[x.first_visit[rank]] + 1]
        for turn in range(max(end - 3, 0), end):
            prefetch(w.nodes, paths.turns[turn] >> 1)
        example, predicted = x.order[rank], load(w.unit, 0)
        target = example + (example // x.length + 1) * history
        for back in range(min(history, x.reach[example])):
            predicted += load(w.words, x.ids[target - 1 - back]) * load(w.context, back)
        store(s.predicted, rank - base, predicted)

    first, last = x.first_visit[start], x.first_visit[stop]
    opening = x.first_choice[x.first_visit[base]]
    logits = s.errors[x.first_choice[first] - opening : x.first_choice[last] - opening]
    choice = 0
    for visit in range(first, last):
        leaf, predicted = x.leaf_of_visit[visit], load(s.predicted, x.rank_of_visit[visit] - base)
        for turn in paths.turns[paths.leaf_starts[leaf] : paths.leaf_starts[leaf + 1]]:
            logit = total(load(w.nodes, turn >> 1) * predicted) + w.prior[turn >> 1]
            logits[choice] = logit * np.float32(2 * (turn & 1) - 1)
            choice += 1
    for choice in range(len(logits)):
        logits[choice] = _sigmoid(logits[choice])


@_kernel
def _backward(w: Weights, paths: Paths, x: Examples, s: Scratch, batch: int, part: int) -> None:
    """Phase one, continued: the error of each choice, and each predicted vector's gradient."""
    base = batch * len(s.predicted)
    start, stop = _share(base, base + len(s.predicted), part, len(s.losses))
    first, opening = x.first_visit[base], x.first_choice[x.first_visit[base]]
    loss = 0.0
    for visit in range(x.first_visit[start], x.first_visit[stop]):
        path = 1.0
        for taken in s.errors[
            x.first_choice[visit] - opening : x.first_choice[visit + 1] - opening
        ]:
            path *= taken
        s.chances[visit - first] = path
    for rank in range(start, stop):
        chance, gradient = 0.0, zeros(w.nodes)
        for visit in range(x.first_visit[rank], x.first_visit[rank + 1]):
            chance += s.chances[visit - first]
        for visit in range(x.first_visit[rank], x.first_visit[rank + 1]):
            leaf, choice = x.leaf_of_visit[visit], x.first_choice[visit] - opening
            blame = np.float32(s.chances[visit - first] / (chance * len(s.predicted)))
            for turn in paths.turns[paths.leaf_starts[leaf] : paths.leaf_starts[leaf + 1]]:
                error = (np.float32(1) - s.errors[choice]) * np.float32(2 * (turn & 1) - 1) * blame
                gradient += load(w.nodes, turn >> 1) * error
                s.errors[choice] = error
                choice += 1
        store(s.gradients, x.order[rank] - base, gradient)
        loss -= math.log(chance)
    s.losses[part] += loss


@_kernel
def _move_nodes(
    w: Weights, paths: Paths, x: Examples, s: Scratch, batch: int, part: int, rate, gain
) -> None:
    """Phase two, for the nodes. Each is moved by the first visit that passes through it."""
    size = len(s.predicted)
    first, last = x.first_visit[batch * size], x.first_visit[(batch + 1) * size]
    opening, (start, stop) = x.first_choice[first], _share(first, last, part, len(s.losses))
    for at in range(start, stop):
        leaf = x.visit_keys[at] >> SHIFT
        before = x.visit_keys[at - 1] >> SHIFT if at > first else -1
        root = paths.leaf_starts[leaf]
        for level in range(paths.leaf_starts[leaf + 1] - root - 1, -1, -1):
            node = paths.turns[root + level] >> 1
            if paths.below[node, 0] <= before:
                break
            gradient, other, beyond = zeros(w.nodes), at, paths.below[node, 1]
            while other < last and x.visit_keys[other] >> SHIFT < beyond:
                visit = x.visit_keys[other] & LOWER
                predicted = load(s.predicted, x.rank_of_visit[visit] - batch * size)
                gradient += predicted * s.errors[x.first_choice[visit] - opening + level]
                other += 1
            _rmsprop(w.nodes, w.node_squares, node, gradient, rate, gain / (w.dim + 1))


@_kernel
def _move_words(w: Weights, x: Examples, s: Scratch, batch: int, part: int, rate, gain) -> None:
    """Phase two, for the context words. Each is moved by the part that holds its first place."""
    size, history, keys = len(s.predicted), len(w.context), x.place_keys[batch]
    for back in range(history):
        store(s.context_gradients, part * history + back, zeros(w.words))
    start, stop = _share(0, len(keys), part, len(s.losses))
    for at in range(start, stop):
        word = keys[at] >> SHIFT
        if at and keys[at - 1] >> SHIFT == word:
            continue
        features, gradient, other = load(w.words, word), zeros(w.words), at
        while other < len(keys) and keys[other] >> SHIFT == word:
            place = keys[other] & LOWER
            run = place // (history + x.length)
            following = place - run * (history + x.length) - history + 1  # within its run
            for back in range(max(0, -following), min(history, x.length - following)):
                example, slot = run * x.length + following + back, part * history + back
                if back < x.reach[example]:
                    above = load(s.gradients, example - batch * size)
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


# Fusing the two parallel loops would remove the wait between the phases.
@njit(cache=True, parallel={"fusion": False})
def train_batches(
    w: Weights, paths: Paths, x: Examples, s: Scratch, rates: Floats, gains: Floats
) -> None:
    """Take a step for each batch, and add its losses to `s.losses`.

    In batch `b`, a row's square grows by `gains[b]` times its gradient's mean square, and the row
    moves by `rates[b]` times its gradient over the root of that square.
    """
    for batch in range(len(rates)):
        for part in prange(len(s.losses)):
            _forward(w, paths, x, s, batch, np.int64(part))
            _backward(w, paths, x, s, batch, np.int64(part))
        for part in prange(len(s.losses)):
            _move_nodes(w, paths, x, s, batch, np.int64(part), rates[batch], gains[batch])
            _move_words(w, x, s, batch, np.int64(part), rates[batch], gains[batch])
        _move_context(w, s, rates[batch], gains[batch])
