"""Random splits in which every held-out triple can be inferred from the rest."""

import numpy as np

from nextword.base.errors import TooFewFacts
from nextword.data.graph.names import NO_TRIPLES, Names, Triples

# Fewer held-out triples than this, if more were wanted, say little about a model.
_ENOUGH = 200


def hold_out(
    triples: Triples, names: Names, valid: int, test: int, seed: int
) -> dict[str, Triples]:
    """Splits of the distinct `triples`, with up to `valid` and `test` of them held out.

    A random spanning forest and one triple of each relation stay in training. So training has
    every name, and a path between the two ends of every held-out triple.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    random = np.random.default_rng(seed)
    triples = triples[random.permutation(len(triples))]
    size = len(names.entities)
    low, high = np.sort(triples[:, ::2], axis=1).T
    first = np.unique(low * size + high, return_index=True)[1]
    # An edge weighs its position in the shuffle, so the forest's weights name its triples.
    ends = low[first].astype(np.int32), high[first].astype(np.int32)
    forest = minimum_spanning_tree(coo_array((first + 1.0, ends), shape=(size, size)))
    spare = np.ones(len(triples), bool)
    spare[forest.data.astype(np.int64) - 1] = False
    spare[np.unique(triples[:, 1], return_index=True)[1]] = False
    spare[first[low[first] == high[first]]] = False  # a loop may be all that an entity has

    held = random.permutation(np.flatnonzero(spare))[: valid + test]
    if len(held) < min(valid + test, _ENOUGH):
        raise TooFewFacts(
            f"There are too few facts to learn from. No useful split exists: of {len(triples):,} "
            f"triples over {size:,} entities, only "
            f"{len(held):,} can be held out while the rest still connect their two entities.\n"
            "A model infers a triple from others about the same entities: add more of those, or "
            "set held_out=0 to train with no scores."
        )
    cut = len(held) * valid // (valid + test)
    train = np.delete(triples, held, axis=0)
    return {"train": train, "valid": triples[held[:cut]], "test": triples[held[cut:]]}


def deal_false(false: Triples, seed: int) -> dict[str, Triples]:
    """Half of the false triples for validation, and half for the test."""
    test, valid = np.array_split(np.random.default_rng(seed).permutation(false), 2)
    return {"valid_negatives": valid, "test_negatives": test}


def hold_out_freely(triples: Triples, test: int, seed: int) -> dict[str, Triples]:
    """Any `test` triples, and no validation split: how the family trees are split."""
    triples = triples[np.random.default_rng(seed).permutation(len(triples))]
    return {"train": triples[test:], "valid": NO_TRIPLES, "test": triples[:test]}
