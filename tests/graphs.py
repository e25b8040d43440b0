"""Made-up graphs, and models with given scores."""

import numpy as np

from nextword.base.models import TripleModel
from nextword.data.graph.names import Names
from nextword.data.graph.stored import Facts


def towns(people=40):
    """People live in towns, and are citizens of their town's country and speak its language."""
    facts = [(f"town{t}", "in", f"country{t % 4}") for t in range(8)]
    for p in range(people):
        town = p % 8
        facts += [
            (f"person{p}", "lives in", f"town{town}"),
            (f"person{p}", "citizen of", f"country{town % 4}"),
            (f"person{p}", "speaks", f"language{town % 4}"),
            (f"person{p}", "neighbour", f"person{(p + 8) % people}"),
            (f"person{(p + 8) % people}", "neighbour", f"person{p}"),
        ]
    return facts


def write_triples(path, facts):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(fact) + "\n" for fact in facts), encoding="utf-8")
    return path


def spelt(graph, split):
    return {graph.names.spell(triple) for triple in graph.split(split)}


def random_facts(seed, entities, relations, triples):
    ids = np.random.default_rng(seed).integers([entities, relations, entities], size=(triples, 3))
    names = Names([f"e{i}" for i in range(entities)], [f"r{i}" for i in range(relations)])
    return Facts.of(names, np.unique(ids, axis=0))


class FixedScores(TripleModel):
    """Scores from an array of (heads, 2R, tails)."""

    def __init__(self, scores):
        self.scores = np.asarray(scores, np.float32)

    def score_tails(self, heads, relations):
        return self.scores[heads, relations]


def everything(database):
    """A database's links and its values, each spelt and with its source."""
    names, values = database.names, database.values
    links = {(*names.spell(t), database.sources[i]) for i, t in enumerate(database.triples)}
    return links, {(*values.spell(i, names), values.sources[i]) for i in range(len(values))}
