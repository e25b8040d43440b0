"""Filtered ranking (Bordes et al. 2013), with ties given their mean rank."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.models import TripleModel
from nextword.base.progress import progress
from nextword.data.graph.edges import Edges
from nextword.data.graph.names import Indices, Triples

Scores = NDArray[np.float32]

# A block of scores stays under the size at which the allocator maps fresh pages for each one,
# but has enough rows that a large table of vectors is not read again for every few questions.
_BLOCK_CELLS = 7_000_000
_BLOCK_ROWS = (64, 4096)


def blocks(questions: int, entities: int, what: str) -> Iterator[slice]:
    """Runs of questions whose scores fit in memory together, with a progress bar."""
    size = int(np.clip(_BLOCK_CELLS // entities, *_BLOCK_ROWS))
    with progress(what, questions, "questions") as bar:
        for start in range(0, questions, size):
            yield slice(start, start + size)
            bar.update(min(size, questions - start))


def by_question(triples: Triples) -> Indices:
    """The order that brings equal questions together, which is the cheapest to score in."""
    return np.lexsort((triples[:, 0], triples[:, 1]))


def checked_scores(model: TripleModel, heads: Indices, relations: Indices) -> Scores:
    """A row for each question, which is asked once. A NaN would lose to nothing, so it stops us."""
    span = int(heads.max()) + 1
    questions, rows = np.unique(relations * span + heads, return_inverse=True)
    scores = model.score_tails(questions % span, questions // span)
    if not (np.isfinite(scores.max()) and np.isfinite(scores.min())):
        raise NextwordError(
            "The model gave a score that is NaN or infinite: train it again, with a lower "
            "learning_rate."
        )
    return scores if np.array_equal(rows, np.arange(len(rows))) else scores[rows]


def tail_ranks(
    model: TripleModel, triples: Triples, known: Edges, entities: int, relations: int
) -> NDArray[np.float64]:
    """The rank of each tail among the entities that `known` does not give as answers.

    `known` holds the triples themselves. The model knows its first `entities` and `relations`.
    It ranks other entities last, and has no opinion on a question that names one.
    """
    heads, links, tails = triples.T
    inverse, links = np.divmod(links, known.relations)
    rivals = known.entities - known.count(heads, triples[:, 1])
    ranks = 1 + rivals / 2
    asked = np.flatnonzero((heads < entities) & (links < relations))
    asked = asked[by_question(triples[asked])]
    for block in blocks(len(asked), entities, "ranking"):
        rows = asked[block]
        scores = checked_scores(model, heads[rows], links[rows] + inverse[rows] * relations)
        seen = tails[rows] < entities
        true = scores[np.arange(len(rows)), np.where(seen, tails[rows], 0)]
        owners, answers = known.answers(heads[rows], triples[rows, 1])
        scored = answers < entities
        scores[owners[scored], answers[scored]] = -np.inf
        # Row by row, the second comparison finds the scores still in the cache.
        above, level = np.array(
            [
                (np.count_nonzero(row > score), np.count_nonzero(row == score))
                for row, score in zip(scores, true, strict=True)
            ]
        ).T
        ahead = entities - np.bincount(owners[scored], minlength=len(rows))
        ranks[rows] = 1 + np.where(seen, above + level / 2, (ahead + rivals[rows]) / 2)
    return ranks


def rank_metrics(ranks: NDArray[np.float64]) -> dict[str, float]:
    """`ranks` is (2, triples): those of the tails, then those of the heads."""
    return {
        "mrr": float(np.mean(1 / ranks)),
        **{f"hits_at_{k}": float(np.mean(ranks <= k)) for k in (1, 3, 10)},
        "tail_hits_at_1": float(np.mean(ranks[0] <= 1)),
    }
