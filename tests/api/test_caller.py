"""The API as a guest in someone's program."""

import json
import logging
import multiprocessing
import os
import platform
import random
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numba
import numpy as np
import pandas as pd
import pytest
import torch
from threadpoolctl import threadpool_info

import nextword
from nextword.store.results import open_result
from nextword.verbs.kinds import KINDS
from tests.corpora import story

SMALL = {"dim": 8, "hidden": 8, "context": 3, "max_epochs": 1, "base_epochs": 1, "folds": 2}
TRAINED = [name for name in KINDS if not name.endswith("mix")]
OF_WORDS = [name for name, kind in KINDS.items() if kind.data == "corpus"]
OF_NGRAMS = ("merge", "prune", "distill")
LINES = story(7, documents=1)[0]


def switches():
    return {
        "torch": torch.get_rng_state().tolist(),
        "seed": torch.initial_seed(),
        "numpy": np.random.get_state()[1].tolist(),
        "random": random.getstate(),
        "threads": torch.get_num_threads(),
        "threads of a new thread": ThreadPoolExecutor(1).submit(torch.get_num_threads).result(),
        "numba": numba.get_num_threads(),
        "blas": {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"},
        "deterministic": torch.get_deterministic_debug_mode(),
        "filled": torch.utils.deterministic.fill_uninitialized_memory,
        "environment": os.environ | {"PYTEST_CURRENT_TEST": ""},
        "start method": multiprocessing.get_start_method(allow_none=True),
    }


@pytest.fixture
def caller():
    """A program with settings of its own. Gives them."""
    threads = torch.get_num_threads(), numba.get_num_threads()
    torch.set_num_threads(3)
    numba.set_num_threads(1)
    torch.manual_seed(1234)
    torch.rand(5)
    yield switches()
    torch.set_num_threads(threads[0])
    numba.set_num_threads(threads[1])


def train(kind, data, out, **options):
    known = KINDS[kind].imported().Settings.names()
    settings = {key: value for key, value in SMALL.items() if key in known}
    if kind in OF_NGRAMS:
        bases = [train("ngram", data, out.with_name(f"{out.name}-{n}"), order=n) for n in (2, 3)]
        if kind == "prune":
            return nextword.prune(bases[1], out, ngrams=500, threads=2)
        settings["base"] = bases if kind == "merge" else bases[1]
    return nextword.train(kind, data, out, device="cpu", **settings | {"threads": 2} | options)


def files(model):
    return {name: (model.path / name).read_bytes() for name in open_result(model.path).files}


@pytest.mark.parametrize("kind", TRAINED)
@pytest.mark.usefixtures("trainable")
def test_training_loading_and_asking_leave_every_switch(kind, caller, tiny_corpus, tmp_path):
    of_words = KINDS[kind].data == "corpus"
    data = tiny_corpus if of_words else nextword.build_graph("family-trees", tmp_path / "graph")
    model = nextword.load(train(kind, data, tmp_path / "model"), threads=1)
    model.similar("cat") if kind == "skipgram" else model.evaluate(data)
    assert switches() == caller


def test_so_does_a_call_that_fails(caller, tiny_corpus, tmp_path):
    with pytest.raises(nextword.NextwordError, match="diverged"):
        train("lbl", tiny_corpus, tmp_path / "model", learning_rate=1e30)
    assert switches() == caller


def test_lightning_may_still_log(tiny_corpus, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "pytorch_lightning")
    train("lbl", tiny_corpus, tmp_path / "model")
    assert logging.getLogger("pytorch_lightning").level == logging.DEBUG


def test_a_model_works_on_its_own_threads(caller, tiny_corpus, tmp_path):
    model, seen = train("lbl", tiny_corpus, tmp_path / "model", threads=1), []
    model.score(seen.append(torch.get_num_threads()) or line for line in LINES[:1])
    assert seen == [1]


FRESH = """
import ctypes, json, os, random, sys, multiprocessing
import nextword

def mapped_blocks():
    class Info(ctypes.Structure):
        _fields_ = [(name, ctypes.c_int) for name in "a b c blocks e f g h i j".split()]
    libc = ctypes.CDLL(None)
    libc.mallinfo.restype = Info
    before, block = libc.mallinfo().blocks, bytes(30 << 20)
    return libc.mallinfo().blocks - before

before = dict(os.environ), random.getstate(), None
nextword.train("hlbl", sys.argv[1], sys.argv[2], threads=3, dim=8, context=3, max_epochs=1)
assert (dict(os.environ), random.getstate(), multiprocessing.get_start_method(True)) == before
import numba, torch
print(json.dumps([torch.get_num_threads(), numba.get_num_threads(), mapped_blocks()]))
assert torch.initial_seed() >= 2**32
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="asks glibc's allocator")
def test_libraries_that_a_call_imports_are_left_at_their_defaults(tiny_corpus, tmp_path):
    environment = {name: os.environ.get(name, "") for name in ("PATH", "PYTHONPATH", "HOME")}
    environment |= {"OMP_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "4"}
    environment["MALLOC_MMAP_THRESHOLD_"] = str(1 << 20)
    command = [sys.executable, "-c", FRESH, tiny_corpus, tmp_path / "model"]
    printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    assert json.loads(printed) == [1, 4, 1]


def test_trainings_in_threads_give_the_bytes_of_each_alone(caller, tiny_corpus, tmp_path):
    jobs = [("hlbl", 1), ("hlbl", 2), ("nplm", 1), ("nplm", 2)]

    def trained(job):
        return files(train(job[0], tiny_corpus, tmp_path / str(job), seed=job[1]))

    alone = list(map(trained, jobs))
    with ThreadPoolExecutor(len(jobs)) as pool:
        assert list(pool.map(trained, jobs)) == alone
    assert switches() == caller


def stored(kind, corpus, folder):
    if kind == "mix":
        members = [train(member, corpus, folder / member) for member in ("lbl", "ngram")]
        return nextword.mix(members, folder / kind, corpus=corpus, cache=True).path
    if kind == "arpa":
        train("ngram", corpus, folder / "ngram").export(folder / "model.arpa")
        return folder / "model.arpa"
    if kind == "bilinear":
        return train("window", corpus, folder / kind, scorer=kind).path
    return train(kind, corpus, folder / kind).path


@pytest.mark.parametrize("kind", [*OF_WORDS, "bilinear", "arpa"])
@pytest.mark.usefixtures("trainable")
def test_threads_share_a_model_from_its_first_call(kind, caller, tiny_corpus, tmp_path):
    path = stored(kind, tiny_corpus, tmp_path)

    def answers(model, task):
        found, line = [], LINES[task]
        if kind not in ("ngram", "arpa", "mix", *OF_NGRAMS):
            found.append(model.similar(model.vocabulary[5 + task]))
        if kind != "skipgram":
            found.append(model.guess(line.replace(" a ", " ___ ")))
        if kind not in ("skipgram", "window", "bilinear"):
            found += [model.score([line, line[4:], f"unheard{task}"]), model.predict(line)]
            found.append(pd.DataFrame(model.generate(line[:3], max_words=5)))
        return [frame.to_dict() for frame in found]

    tasks, model = range(4), nextword.load(path, threads=1)
    expected = [answers(model, task) for task in tasks]
    shared, together = nextword.load(path, threads=1), Barrier(len(tasks))

    def at_once(task):
        together.wait()
        return [answers(shared, task) for _ in range(3)], torch.get_num_threads()

    filters, interval = list(warnings.filters), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(len(tasks)) as pool:
            found = list(pool.map(at_once, tasks))
    finally:
        sys.setswitchinterval(interval)
    assert found == [([own] * 3, 3) for own in expected]
    assert (switches(), warnings.filters) == (caller, filters)
