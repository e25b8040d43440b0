"""The path that brought an answer the most evidence, from the trace of a search."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.edges import spans
from nextword.data.graph.names import Indices
from nextword.triples.path_net.fans import Fans
from nextword.triples.path_net.search import Trace


class Path(NamedTuple):
    """`share` is its part of all that paths brought to its last entity."""

    share: float
    entities: list[int]
    relations: list[int]


def best_paths(trace: Trace, fans: Fans, asked: int, answers: Indices) -> list[Path | None]:
    """Viterbi's algorithm, over paths that visit no entity twice and are not the asked fact."""
    wanted = np.full(fans.entities, -1, np.int32)
    wanted[answers] = np.arange(len(answers))
    totals, found = np.zeros(len(answers)), [Path(0, [], [])] * len(answers)
    # For each row of a layer, the flow along its best path, and that path.
    flows, trails = np.ones(1), trace.entities[1:2, None].astype(np.int64)
    steps = np.empty((1, 0), np.int64)
    for start, stop, end in zip(trace.layers, trace.layers[1:], trace.layers[2:], strict=False):
        rows, own = _ranges(fans.first, trace.entities[start:stop])
        slots, edges = _ranges(fans.starts, own)
        rows, relations, tails = rows[slots], fans.relations[own][slots], fans.tails[edges]
        go, evidence = trace.sent[trace.slots[start] + slots].T

        ends = np.flatnonzero((wanted[tails] >= 0) & ((relations != asked) | (start > 1)))
        brought = trace.priorities[start + rows[ends]] * evidence[ends]
        totals += np.bincount(wanted[tails[ends]], brought, len(answers))
        values = flows[rows] * evidence
        for edge in _best(ends, values, tails, trails, rows).tolist():
            answer, row = wanted[tails[edge]], rows[edge]
            if values[edge] > found[answer].share:
                entities = [*trails[row].tolist(), int(tails[edge])]
                links = [*steps[row].tolist(), int(relations[edge])]
                found[answer] = Path(float(values[edge]), entities, links)

        places = np.full(fans.entities, -1, np.int32)
        places[trace.entities[stop:end]] = np.arange(end - stop)
        values = flows[rows] * go
        best = _best(np.flatnonzero(places[tails] >= 0), values, tails, trails, rows)
        onward = places[tails[best]]
        flows = np.zeros(end - stop)
        flows[onward] = values[best]
        trails = _longer(trails[rows[best]], tails[best], onward, end - stop)
        steps = _longer(steps[rows[best]], relations[best], onward, end - stop)
    return [
        path._replace(share=min(path.share / total, 1.0)) if path.entities and total else None
        for path, total in zip(found, totals.tolist(), strict=True)
    ]


def _ranges(starts: NDArray[np.uint32], chosen: NDArray[np.integer]) -> tuple[Indices, Indices]:
    return spans(starts[chosen].astype(np.int64), starts[chosen + 1].astype(np.int64))


def _best(
    edges: Indices, values: NDArray[np.floating], tails: Indices, trails: Indices, rows: Indices
) -> Indices:
    """For each tail of `edges`, the one of most value whose path has not been there already."""
    edges = edges[(trails[rows[edges]] != tails[edges, None]).all(axis=1)]
    edges = edges[np.argsort(-values[edges], kind="stable")]
    best: Indices = edges[np.unique(tails[edges], return_index=True)[1]]
    return best


def _longer(paths: Indices, last: Indices, places: Indices, count: int) -> Indices:
    longer = np.zeros((count, paths.shape[1] + 1), np.int64)
    longer[places] = np.column_stack([paths, last])
    return longer
