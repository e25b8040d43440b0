"""PyKEEN's side of `benchmarks.relations`. It runs in PyKEEN's own environment.

    python pykeen_peer.py learn FOLDER DIM BATCH_SIZE MRR    train up to that validation MRR
    python pykeen_peer.py rank FOLDER DIM                    rank the test split

Each prints JSON, with the seconds that the work itself took.
"""

import json
import sys
import time
from pathlib import Path

import torch
from pykeen.datasets import PathDataset
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import ComplEx
from pykeen.regularizers import PowerSumRegularizer
from pykeen.training import LCWATrainingLoop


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
        regularizer=PowerSumRegularizer,
        regularizer_kwargs={"p": 3, "weight": 0.02},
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


def learn(folder, dim, batch_size, wanted):
    data, model = open_graph(folder, dim)
    optimizer = torch.optim.Adagrad(model.get_grad_params(), lr=0.15)
    loop = LCWATrainingLoop(
        model=model,
        triples_factory=data.training,
        optimizer=optimizer,
        automatic_memory_optimization=False,
    )
    seconds = checking = 0.0
    for epoch in range(1, 61):
        started = time.perf_counter()
        loop.train(
            data.training, epoch, int(batch_size), continue_training=epoch > 1, use_tqdm=False
        )
        trained = time.perf_counter()
        reached = mrr(model, data, data.validation, 256)
        seconds, checking = seconds + trained - started, checking + time.perf_counter() - trained
        if reached >= float(wanted):
            break
    return {"seconds": seconds, "checking": checking, "epochs": epoch, "mrr": reached}


def rank(folder, dim):
    data, model = open_graph(folder, dim)
    started = time.perf_counter()
    mrr(model, data, data.testing, 16)
    return {"seconds": time.perf_counter() - started}


if __name__ == "__main__":
    print(json.dumps({"learn": learn, "rank": rank}[sys.argv[1]](*sys.argv[2:])))
