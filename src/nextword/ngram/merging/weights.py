"""The members' weights in each context, fitted for the merged model itself.

A member should count for more after a context that it has often seen (count merging: Bacchiani and
Roark 2003). A finished model has no counts, but two things stand for them: its probability of the
context's words, and the number of words that it has after them. For each order, the weights are a
softmax of a linear function of those.

The merged model is not quite the mixture, since it backs off as one. Its probability of a word is

    p(w | h) = weights(h) . members(w | h)                            if hw is stored
             = p(w | h') weights(h) . left(h) / weights(h') . lower_left(h)      otherwise

where left(h) is what each member leaves after h for words that the union does not store there, and
lower_left(h) is what it leaves for them after h'. So the log-likelihood of a text is a signed sum
of logarithms of weights times vectors, and the vectors need be found only once.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.tokens import Ids
from nextword.ngram.editing.tree import Floats, Nodes, Tree, find
from nextword.ngram.editing.unpacked import ROUNDING
from nextword.ngram.merging.union import Flags, Member
from nextword.ngram.trie import ABSENT

Doubles = NDArray[np.float64]
# A few dozen weights need no more validation tokens than this.
FITTING_TOKENS = 50_000
# A constant, and the two that stand for a count.
FEATURES = 3
# A context this much less likely to one member than to another, in nats, is simply unlikely.
_MOST_SURPRISE = 12.0
# The precisions of Gaussian priors: on what all orders share, and on how far each departs from it.
_SHARED_PRIOR, _OWN_PRIOR = 0.1, 10.0


class HeldOut(NamedTuple):
    """Sentences to fit weights on, the tokens that count, and whether contexts matter."""

    ids: Ids
    counted: Flags
    by_context: bool = True


class Weights(NamedTuple):
    coefficients: Floats  # (orders, FEATURES, members)

    @classmethod
    def constant(cls, weights: Sequence[float], order: int) -> "Weights":
        coefficients = np.zeros((order, FEATURES, len(weights)), np.float32)
        coefficients[:, 0] = np.log(weights)
        return cls(coefficients)

    def at(self, n: int, members: Sequence[Member], contexts: slice | Nodes) -> Floats:
        """(members, contexts), for contexts of the n-grams of order `n`."""
        if n == 1 or not self.coefficients[n - 1, 1:].any():
            features = np.eye(FEATURES, 1, dtype=np.float32)[:, None]
        else:
            features = _features(members, contexts)
        return _softmax(self.coefficients[n - 1], features)


class _Terms(NamedTuple):
    """The sum of `counts * log(weights . vectors)`, with the weights of order `n`."""

    n: int
    counts: Doubles
    features: Floats  # (FEATURES, members, terms)
    vectors: Doubles  # (members, terms)
    # True where the vectors are the members' probabilities of words of the text.
    predicts: bool


def fit_weights(
    tree: Tree, members: Sequence[Member], text: HeldOut
) -> tuple[Weights, list[float]]:
    """The weights under which `text` is likeliest, and each member's mean weight."""
    from scipy.optimize import minimize

    ids, counted, by_context = text
    terms, size = list(_terms(tree, members, ids, counted)), np.count_nonzero(counted)
    # The first row is common to all orders.
    free = np.zeros((1 + tree.order, FEATURES, len(members)))
    free[np.s_[:] if by_context else np.s_[0, 0]] = 1
    prior = np.array([_SHARED_PRIOR, *[_OWN_PRIOR] * tree.order])[:, None, None]

    def objective(flat: Doubles) -> tuple[float, Doubles]:
        rows = flat.reshape(free.shape)
        loss, gradient = (prior * rows**2).sum() / 2, prior * rows
        for n, counts, features, vectors, _ in terms:
            weights = _softmax(rows[0] + rows[n], features)
            mixed = (weights * vectors).sum(axis=0)
            loss -= (counts * np.log(mixed)).sum()
            gradient[[0, n]] -= np.einsum(
                "fmt,mt->fm", features, counts * weights * (vectors / mixed - 1)
            )
        return loss / size, (gradient * free).ravel() / size

    best = minimize(objective, 0 * free.ravel(), jac=True, method="L-BFGS-B", tol=1e-7)
    rows = best.x.reshape(free.shape)
    used = (_softmax(rows[0] + rows[t.n], t.features) @ t.counts for t in terms if t.predicts)
    return Weights((rows[0] + rows[1:]).astype(np.float32)), (
        np.sum([*used], axis=0) / size
    ).tolist()


def _features(members: Sequence[Member], contexts: slice | Nodes) -> Floats:
    histories = np.stack([member.histories[contexts] for member in members])
    features = np.ones((FEATURES, *histories.shape), np.float32)
    np.maximum(histories - histories.max(axis=0), -_MOST_SURPRISE, out=features[1])
    for row, member in zip(features[2], members, strict=True):
        np.log(member.followers(contexts).astype(np.float32) + 1, out=row)
    features[1:] /= 4  # on one scale with the constant, the fit takes fewer steps
    return features


def _softmax(coefficients: NDArray[np.floating], features: Floats) -> Floats:
    logits = (coefficients[:, :, None] * features).sum(axis=0)
    weights = np.exp(logits - logits.max(axis=0))
    return np.asarray(weights / weights.sum(axis=0))


def _terms(tree: Tree, members: Sequence[Member], ids: Ids, counted: Flags) -> Iterator[_Terms]:
    def terms(n: int, contexts: Nodes, counts: Doubles, vectors: Doubles, predicts: bool) -> _Terms:
        root = np.zeros((FEATURES, *vectors.shape), np.float32)
        root[0] = 1
        return _Terms(n, counts, _features(members, contexts) if n > 1 else root, vectors, predicts)

    def matched(n: int, places: Flags) -> _Terms:
        ngrams, firsts, counts = np.unique(matches[places], True, return_counts=True)
        vectors = np.stack([member.probabilities[ngrams] for member in members], dtype=np.float64)
        return terms(n, contexts[places][firsts], counts.astype(np.float64), vectors, True)

    contexts = matches = ids
    for n in range(2, tree.order + 1):
        longer = tree.contexts_after(n - 1, matches, ids)
        found = find(tree, longer, ids)
        yield matched(n - 1, counted & (matches != ABSENT) & (found == ABSENT))
        contexts, matches = longer, found
        backing_off = counted & (contexts != ABSENT) & (matches == ABSENT)
        left, counts = np.unique(contexts[backing_off], return_counts=True)
        own, lower = np.stack([_left(tree, m.probabilities, left) for m in members], axis=1)
        yield terms(n, left, counts.astype(np.float64), own, False)
        yield terms(n - 1, tree.suffixes[left], -counts.astype(np.float64), lower, False)
    yield matched(tree.order, counted & (matches != ABSENT))


@kernel
def _left(tree: Tree, probabilities: Floats, contexts: Nodes) -> Doubles:
    left = np.ones((2, len(contexts)))
    for i, h in enumerate(contexts):
        for x in range(tree.children[h], tree.children[h + 1]):
            left[0, i] -= probabilities[x]
            left[1, i] -= probabilities[tree.suffixes[x]]
    return np.maximum(left, ROUNDING)
