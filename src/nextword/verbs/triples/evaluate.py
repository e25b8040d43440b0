"""Measuring a triple model on a split of a graph."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.graph.corruption import Corrupter
from nextword.data.graph.edges import Edges, both_ways
from nextword.data.graph.names import NO_TRIPLES, Triples
from nextword.data.graph.stored import SPLITS, Graph
from nextword.metrics import verdicts
from nextword.metrics.bootstrap import ratio_interval
from nextword.metrics.ranking import rank_metrics, tail_ranks
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.verbs.triples.elsewhere import is_portable, name_unknown_relations, over
from nextword.verbs.triples.load import GraphModel
from nextword.verbs.triples.train import draw_models


class Trial:
    """A model beside one draw of a graph's splits, whose names are numbered as the model's.

    A model that can be given other facts reasons over the graph's training split.
    """

    def __init__(self, opened: GraphModel, graph: Graph) -> None:
        self.trained = opened
        if is_portable(opened.model):
            opened = over(opened, graph.names, graph.split("train"), NO_TRIPLES)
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
    first, *others = graph.draws
    opened = GraphModel.open(result, runtime)
    if result.details.get("splits", 1) == 1 and is_portable(opened.model):
        yield from (Trial(opened, draw) for draw in graph.draws)
        return
    models = draw_models(result, len(graph.draws))
    yield Trial(opened, first)
    for model, draw in zip(models[1:], others, strict=True):
        yield Trial(GraphModel.open(model, runtime), draw)


def evaluate_graph(result: Result, graph: Graph, split: str, runtime: Runtime) -> dict[str, Any]:
    """Filtered ranking, overall and by relation, and accuracy where there are false triples.

    With many splits each figure is a mean over them, and the two main ones have a 95% interval.
    """
    if not graph.result.details[split]:
        whole = not graph.result.settings["held_out"]
        advice = ": with held_out=0 all is for training, so build another to score on" * whole
        raise NextwordError(f"'{graph.result.path}' has no {split} split{advice}.")
    ranks: list[NDArray[np.float64]] = []
    relations, unseen, accuracy = [], 0, {}
    notes: dict[str, Any] = {}
    for trial in trials(result, graph, runtime):
        if not ranks and (unknown := name_unknown_relations(trial.opened, graph.names)):
            notes["unknown_relations"] = unknown
        fair = ~_learnt(trial, split)
        if not fair.all():
            notes["left_out"] = notes.get("left_out", 0) + int((~fair).sum())
        triples = trial.split(split)[fair]
        familiar = trial.familiar(triples)
        if not familiar.any():
            raise NextwordError(
                f"'{result.path}' knows the names of no {split} triple of '{graph.result.path}': "
                "train it on this graph."
            )
        ranks.append(trial.ranks(triples))
        relations.append(trial.graph.split(split)[fair, 1])
        unseen += int((~familiar).sum())
        if graph.result.details.get(f"{split}_negatives"):
            accuracy = trial.accuracy(triples, trial.split(f"{split}_negatives"))

    if "left_out" in notes:
        logging.getLogger(__name__).warning(
            f"The model was trained on {notes['left_out']:,} of the {split} triples. "
            "They are left out."
        )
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
    return found | notes | accuracy | {"by_relation": by_relation}


def _learnt(trial: Trial, split: str) -> NDArray[np.bool_]:
    """Which triples of the split the model was trained on, though the graph holds them out.

    An overlap within the graph is its owner's choice. One with another split of the same facts is a
    mistake. A graph that has grown is split anew, so a model that can use it is judged on the rest.
    """
    trained, graph = trial.trained, trial.graph
    triples = trained.names.adopt(graph.split(split), graph.names)
    learnt = (triples >= 0).all(axis=1) & (split != "train")
    learnt[learnt] = trained.known.holds(triples[learnt])
    if learnt.any():
        train = Edges(trial.split("train"), trial.known.entities, trial.known.relations)
        learnt &= ~train.holds(trial.split(split))
    if learnt.any() and (learnt.all() or not (is_portable(trained.model) and _has_grown(trial))):
        raise NextwordError(
            f"'{trained.result.path}' was trained on {int(learnt.sum()):,} of the {split} triples "
            f"of '{graph.result.path}', so it had another split: train it on this graph."
        )
    return np.asarray(learnt)


def _has_grown(trial: Trial) -> bool:
    """Whether the graph's training split has a fact that no split of the model's graph had."""
    trained = trial.trained
    triples = trained.names.adopt(trial.graph.split("train"), trial.graph.names)
    return (
        bool((triples < 0).any()) or not trained.facts.edges(trained.held_out).holds(triples).all()
    )
