"""What the tests have the processes of a data-parallel run do."""

import os
import signal
import threading

import torch

from nextword.neural.layers import softmax
from nextword.store.runtime import Runtime


def train_all(variants, folder, rank, logger):
    softmax._MOST_LOGITS = 2000  # as if the vocabulary were large
    for name, variant in variants.items():
        variant.certain().train(folder / f"{name}-{rank}", Runtime(1, "cpu"))


def fail_on_rank_1(killed, rank, logger):
    if rank == 0:
        threading.Event().wait()  # as it would in NCCL
    if killed:
        os.kill(os.getpid(), signal.SIGKILL)
    from nextword.training.watch import DivergenceError  # which takes seconds to import

    raise DivergenceError(7)


def sum_on_the_gpu(rank, logger):
    total = torch.full((1,), 3.0, device="cuda")
    torch.distributed.all_reduce(total)
    return torch.distributed.get_backend(), total.item()
