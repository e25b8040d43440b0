"""Made-up corpora and graphs that have something to learn, written with no tokenizer or reader."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nextword.base.vocabulary import END, Vocabulary
from nextword.data.graph.names import NO_TRIPLES, Names
from nextword.data.graph.stored import NEGATIVES, SPLITS, Graph
from nextword.store.results import building
from nextword.triples.plausibility.evidence import width
from nextword.triples.plausibility.folds import Examples

_CLASSES, _SENTENCE, _DOCUMENT = 20, 20, 1000


def _zipf(size: int, count: int, random: np.random.Generator) -> NDArray[np.int64]:
    chances = 1 / np.arange(1, size + 1)
    return random.choice(size, count, p=chances / chances.sum())


def write_corpus(out: Path, words: int, tokens: int) -> Path:
    """A word's class follows from the class before it. Within a class, Zipf's law holds."""
    random = np.random.default_rng(0)
    held_out = min(tokens, 20_000)
    with building(out, "corpus", "corpus", {}) as draft:
        vocabulary = Vocabulary.of([f"w{word}" for word in range(words)])
        draft.save_vocabulary(vocabulary)
        draft.details["tokenizer"] = {"tokenized": True}
        for name, size in zip(SPLITS, (tokens, held_out, held_out), strict=True):
            classes = random.integers(1, 3, size).cumsum() % _CLASSES
            ids = END + 1 + classes + _CLASSES * _zipf(words // _CLASSES, size, random)
            ids[_SENTENCE - 1 :: _SENTENCE] = END
            draft.save_array(name, ids.astype(np.int32))
            draft.save_array(f"{name}-documents", np.arange(0, size + 1, _DOCUMENT))
            if name == "train":
                draft.save_array("counts", np.bincount(ids, minlength=len(vocabulary)))
    return out


def write_graph(out: Path, entities: int, relations: int, size: int) -> Path:
    """A tail's class follows from the head's class and the relation."""
    random = np.random.default_rng(0)
    heads, links = random.integers(entities, size=size), _zipf(relations, size, random)
    tails = (heads + links) % _CLASSES + _CLASSES * _zipf(entities // _CLASSES, size, random)
    triples = random.permutation(np.unique(np.stack([heads, links, tails], 1), axis=0))
    test, valid, train = np.split(triples, [1000, 2000])
    splits = zip(SPLITS + NEGATIVES, (train, valid, test, NO_TRIPLES, NO_TRIPLES), strict=True)
    with building(out, "graph", "triples", {}) as draft:
        numbered = (("e", entities), ("r", relations))
        Names(*([f"{letter}{i:07}" for i in range(n)] for letter, n in numbered)).save(draft)
        for name, own in splits:
            draft.save_array(name, own.astype(np.int32))
            draft.save_array(f"{name}-draws", np.array([0, len(own)]))
        draft.details["splits"] = 1
    return out


def judged_triples(graph: Path) -> Examples:
    """Half of the triples count as true, and noisy evidence from three bases hints at which."""
    random, triples = np.random.default_rng(0), Graph.open(graph).facts().train
    true, weights = random.random(len(triples)) < 0.5, np.ones(len(triples), np.float32)
    evidence = random.standard_normal((len(triples), 2, width(3)), np.float32)
    evidence[true] += 0.3
    return Examples(triples, evidence, true, weights, triples[:, 0] % 5)
