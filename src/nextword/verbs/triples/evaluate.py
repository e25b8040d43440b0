"""Measuring a triple model on a split of a graph."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.graph.corruption import Corrupter
from nextword.data.graph.edges import Edges, both_ways
from nextword.data.graph.names import Triples
from nextword.data.graph.stored import SPLITS, Graph
from nextword.metrics import verdicts
from nextword.metrics.bootstrap import ratio_interval
from nextword.metrics.ranking import rank_metrics, tail_ranks
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.verbs.triples.load import GraphModel
from nextword.verbs.triples.train import draw_models


class Trial:
    """A model beside one draw of a graph's splits, whose names are numbered as the model's."""

    def __init__(self, opened: GraphModel, graph: Graph) -> None:
        self.opened, self.graph = opened, graph
        self.names = opened.names.joined(graph.names)
        everything = np.concatenate([graph.split(name) for name in SPLITS])
        sizes = len(self.names.entities), len(self.names.relations)
        self.known = Edges(self.names.adopt(everything, graph.names), *sizes)

    def split(self, name: str) -> Triples:
        return self.names.adopt(self.graph.split(name), self.graph.names)

    def familiar(self, triples: Triples) -> NDArray[np.bool_]:
        """Whether the model knows all three names."""
        facts = self.opened.facts
        return np.asarray((triples < [facts.entities, facts.relations, facts.entities]).all(axis=1))

    def ranks(self, triples: Triples) -> NDArray[np.float64]:
        """(2, triples): of the tails, and of the heads."""
        facts, asked = self.opened.facts, both_ways(triples, self.known.relations)
        ranks = tail_ranks(self.opened.model, asked, self.known, facts.entities, facts.relations)
        return ranks.reshape(2, -1)

    def swaps(self, triples: Triples) -> Triples:
        """False triples: each of these with another tail of its relation."""
        corrupter = Corrupter(self.known, np.random.default_rng(0))
        return corrupter.false_only(corrupter.other_answer(triples))

    def judge(self, true: Triples, false: Triples) -> tuple[verdicts.Values, verdicts.Flags]:
        """The model's probability for each triple, or else its score, and the right verdicts."""
        opened, triples = self.opened, np.concatenate([true, false])
        familiar = self.familiar(triples)
        found = np.full(len(triples), 0.5 if opened.calibrated else np.finfo(np.float32).min)
        judge = opened.probabilities if opened.calibrated else opened.scores
        found[familiar] = judge(triples[familiar])
        return found, np.arange(len(triples)) < len(true)

    def accuracy(self, true: Triples, false: Triples) -> dict[str, float]:
        """A model with no probabilities gets its thresholds from the validation split."""
        if self.opened.calibrated:
            found, right = self.judge(true, false)
            return verdicts.agreement(found > 0.5, right) | verdicts.calibration(found, right)
        valid, wrong = self.split("valid"), self.split("valid_negatives")
        if not len(valid):
            logging.getLogger(__name__).warning(
                "Accuracy needs a validation split to choose thresholds on, or a `plausibility`."
            )
            return {}
        wrong = wrong if len(wrong) else self.swaps(valid)
        relations = np.concatenate([valid, wrong])[:, 1]
        cuts = verdicts.thresholds(*self.judge(valid, wrong), relations, self.known.relations)
        found, right = self.judge(true, false)
        return verdicts.agreement(found > cuts[np.concatenate([true, false])[:, 1]], right)


def trials(result: Result, graph: Graph, runtime: Runtime) -> Iterator[Trial]:
    for model, draw in zip(draw_models(result, len(graph.draws)), graph.draws, strict=True):
        yield Trial(GraphModel.open(model, runtime), draw)


def evaluate_graph(result: Result, graph: Graph, split: str, runtime: Runtime) -> dict[str, Any]:
    """Filtered ranking, overall and by relation, and accuracy where there are false triples.

    With many splits each figure is a mean over them, and the two main ones have a 95% interval.
    """
    if not graph.result.details[split]:
        whole = not graph.result.settings["held_out"]
        advice = ": with held_out=0 all is for training, so build another to score on" * whole
        raise NextwordError(f"'{graph.result.path}' has no {split} split{advice}.")
    ranks, relations, unseen, accuracy = [], [], 0, {}
    for trial in trials(result, graph, runtime):
        triples = trial.split(split)
        familiar = trial.familiar(triples)
        if split != "train":
            _refuse_leak(trial, triples[familiar], split)
        if not familiar.any():
            raise NextwordError(
                f"'{result.path}' knows the names of no {split} triple of '{graph.result.path}': "
                "train it on this graph."
            )
        ranks.append(trial.ranks(triples))
        relations.append(trial.graph.split(split)[:, 1])
        unseen += int((~familiar).sum())
        if graph.result.details.get(f"{split}_negatives"):
            accuracy = trial.accuracy(triples, trial.split(f"{split}_negatives"))

    pooled, asked = np.hstack(ranks), np.concatenate(relations)
    found: dict[str, Any] = rank_metrics(pooled) | {"triples": len(asked), "unseen": unseen}
    if len(ranks) > 1:
        found["splits"] = len(ranks)
        sizes, each = np.array([own.shape[1] for own in ranks]), list(map(rank_metrics, ranks))
        for key in ("mrr", "tail_hits_at_1"):
            sums = sizes * np.array([metrics[key] for metrics in each])
            found[f"{key}_low"], found[f"{key}_high"] = ratio_interval(sums, sizes)
    by_relation = [
        {"relation": graph.names.relations[r], "triples": count}
        | rank_metrics(pooled[:, asked == r])
        for r, count in enumerate(np.bincount(asked).tolist())
        if count
    ]
    return found | accuracy | {"by_relation": by_relation}


def _refuse_leak(trial: Trial, triples: Triples, split: str) -> None:
    """An overlap within the graph is its owner's choice. One with another split is a mistake."""
    learnt = triples[trial.opened.known.holds(triples)]
    if len(learnt):
        train = Edges(trial.split("train"), trial.known.entities, trial.known.relations)
        if leaked := int((~train.holds(learnt)).sum()):
            raise NextwordError(
                f"'{trial.opened.result.path}' was trained on {leaked:,} of the {split} triples of "
                f"'{trial.graph.result.path}', so it had another split: train it on this graph."
            )
