"""PyKEEN's side of `benchmarks.models.relations`. It runs in PyKEEN's own environment.

    python pykeen_peer.py learn FOLDER SETTINGS    train as `complex` does with those, in JSON
    python pykeen_peer.py rank FOLDER DIM          rank the test split

Each prints JSON, with the seconds that the work itself took.
"""

import json
import math
import sys
import time
from pathlib import Path

import torch
from pykeen.datasets import PathDataset
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import ComplEx
from pykeen.training import SymmetricLCWATrainingLoop
from torch.nn.functional import cross_entropy


def small_start(weights):
    return torch.nn.init.normal_(weights, std=1e-3)


def open_graph(folder, dim):
    files = (Path(folder, f"{split}.txt") for split in ("train", "test", "valid"))
    data = PathDataset(*files, create_inverse_triples=True)
    model = ComplEx(
        triples_factory=data.training,
        embedding_dim=int(dim),
        entity_initializer=small_start,
        relation_initializer=small_start,
        regularizer=None,
        loss="crossentropy",
        random_seed=0,
    )
    return data, model


def mrr(model, data, split, batch_size):
    known = [part.mapped_triples for part in (data.training, data.validation, data.testing)]
    result = RankBasedEvaluator().evaluate(
        model, split.mapped_triples, batch_size, additional_filter_triples=known, use_tqdm=False
    )
    return result.get_metric("both.realistic.inverse_harmonic_mean_rank")


class SameTraining(SymmetricLCWATrainingLoop):
    """PyKEEN's loop for Lacroix et al., with the loss and the learning rates of our `complex`.

    As it comes, that loop uses no inverse relations, and its penalty is on whole tables.
    """

    def __init__(self, rates, penalty, **options):
        super().__init__(**options)
        self.rates, self.penalty = iter(rates), penalty

    def _process_batch(self, batch, start, stop, **_):
        model, inverter = self.model, self.model.relation_inverter
        self.optimizer.param_groups[0]["lr"] = next(self.rates)
        triples = torch.cat([inverter.map(batch[0]), inverter.map(batch[0], invert=True).flip(1)])
        heads, relations, tails = triples.T
        of_entities, of_relations = (
            table[0]().abs().pow(3).sum(-1)
            for table in (model.entity_representations, model.relation_representations)
        )
        n3 = of_entities[heads] + of_relations[relations] + of_entities[tails]
        return cross_entropy(model.score_t(triples[:, :2]), tails) + self.penalty * n3.mean()


def learn(folder, settings):
    settings = json.loads(settings)
    data, model = open_graph(folder, settings["dim"])
    started, size = time.perf_counter(), data.training.num_triples
    per_epoch = math.ceil(size / settings["batch_size"])
    steps, rate = settings["max_epochs"] * per_epoch, settings["learning_rate"]
    loop = SameTraining(
        [rate * min(1, 2 * (1 - step / steps)) for step in range(steps)],
        settings["penalty"],
        model=model,
        triples_factory=data.training,
        optimizer=torch.optim.Adagrad(model.get_grad_params(), lr=rate),
        automatic_memory_optimization=False,
    )
    loop.train(data.training, settings["max_epochs"], math.ceil(size / per_epoch), use_tqdm=False)
    trained = time.perf_counter()
    reached = mrr(model, data, data.validation, 256)
    return {"seconds": trained - started, "checking": time.perf_counter() - trained, "mrr": reached}


def rank(folder, dim):
    data, model = open_graph(folder, dim)
    started = time.perf_counter()
    mrr(model, data, data.testing, 16)
    return {"seconds": time.perf_counter() - started}


if __name__ == "__main__":
    print(json.dumps({"learn": learn, "rank": rank}[sys.argv[1]](*sys.argv[2:])))
