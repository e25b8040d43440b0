"""How much each link looks like a mistake, to trees that learn from made-up ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.corruption import Corrupter
from nextword.data.graph.edges import inverted
from nextword.data.graph.names import Indices, Triples
from nextword.uses.facts.inference.evidence import Clues, Evidence, Floats, Panel, support

_MOST_MISTAKES = 80_000
_LEAST_MISTAKES = 3000
# The support that any link has, and that at which it is no likelier true than false.
_FLOOR, _FAIR = 0.02, 0.15


class Doubts(NamedTuple):
    """`ratios` holds, for each link, the log of how much commoner its clues are among mistakes
    than among the database's facts. With `panel`, `doubt_of` judges other triples so."""

    ratios: Floats
    clues: Clues
    panel: Panel


def doubts(evidence: Evidence, triples: Triples, seed: int) -> Doubts:
    """`triples` are the database's links, oriented."""
    false, apart = _mistakes(evidence, triples, np.random.default_rng(seed))
    both = np.concatenate([triples, false])
    clues = evidence.of(both, np.append(triples[:, 2], apart))
    true = np.arange(len(both)) < len(triples)
    panel = Panel(clues.features, true, both[:, 0], evidence.edges.entities, seed, even=True)
    return Doubts(doubt_of(panel, clues.features[true], triples[:, 0]), clues, panel)


def doubt_of(panel: Panel, features: NDArray[np.float32], heads: Indices) -> Floats:
    """Made-up mistakes are mostly absurd, and real ones are not. Against those, all that speaks for
    a link is how likely its rules make it. The two verdicts are joined."""
    return -panel.log_odds(features, heads) / 2 - np.log((support(features) + _FLOOR) / _FAIR)


def _mistakes(
    evidence: Evidence, triples: Triples, random: np.random.Generator
) -> tuple[Triples, Indices]:
    """False triples, and the answer that each head is to be judged without.

    A wrong tail takes the right one's place as often as it stands beside it. A wrong head has
    facts of its own, which stay.
    """
    edges = evidence.edges
    corrupter, relations = Corrupter(edges, random), edges.relations
    size = int(np.clip(2 * len(triples), _LEAST_MISTAKES, _MOST_MISTAKES))
    true = triples[random.integers(len(triples), size=size)]
    parts = np.split(true, (size * np.array([0.4, 0.75, 0.85, 0.95])).astype(int))
    false = np.concatenate(
        [
            corrupter.other_answer(parts[0]),
            corrupter.usual_answer(parts[1]),
            corrupter.any_entity(parts[2]),
            inverted(corrupter.other_answer(inverted(parts[3], relations)), relations),
            inverted(corrupter.any_entity(inverted(parts[4], relations)), relations),
        ]
    )
    replaces = (false[:, 0] == true[:, 0]) & (random.random(size) < 0.5)
    new = ~edges.holds(false)
    return false[new], np.where(replaces, true[:, 2], false[:, 2])[new]
