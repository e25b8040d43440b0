"""Vocabulary trees and `hlbl`: perplexity, training speed, and the speed of prediction."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.support.datasets import (
    english_speech,
    english_speech_text,
    english_written,
    wikitext_2,
)
from benchmarks.support.harness import (
    Figure,
    benchmark,
    main,
    medians,
    nextword,
    scratch,
    side_by_side,
)
from nextword.base.models import LanguageModel
from nextword.data.corpus.stored import Corpus
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.verbs.evaluate import evaluate
from nextword.verbs.load import load_model
from nextword.verbs.train import train
from nextword.verbs.trees import build_tree


def _out(name: str) -> Path:
    return scratch() / "trees" / name


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _warm_up() -> None:
    """Pay for the imports, and fill Numba's cache."""
    tree = build_tree("huffman", wikitext_2(), _out("huffman")).path
    train("hlbl", wikitext_2(), _out("warm"), {"max_epochs": 1, "context": 1}, tree=tree)


@benchmark
def perplexities() -> Iterator[Figure]:
    corpus = wikitext_2()

    def perplexity(model: Result) -> float:
        return float(evaluate(model.path, corpus, "test", Runtime())["perplexity"])

    def hlbl(name: str, kind: str, **settings: Any) -> tuple[float, str]:
        base = _out("hlbl-random") if kind == "learned" else None
        tree = build_tree(kind, corpus, _out(name), settings, base=base)
        score = perplexity(train("hlbl", corpus, _out(f"hlbl-{name}"), tree=tree.path))
        return score, f"{score:.1f}, mean code length {tree.details['mean_code_length']:.1f}"

    method = "WikiText-2, test split, default settings"
    random, shown = hlbl("random", "random")
    yield Figure("`hlbl` perplexity, random tree", shown, method)
    yield Figure("`hlbl` perplexity, Huffman tree", hlbl("huffman", "huffman")[1], method)
    own = perplexity(train("hlbl", corpus, _out("hlbl-own")))
    yield Figure("`hlbl` perplexity, without `--tree`", f"{own:.1f}", method)
    method += "; the tree is learned from the random tree's model"
    score, shown = hlbl("adaptive", "learned")
    shown += f"; {score / random:.3f} of the random tree's"
    yield Figure("`hlbl` perplexity, learned tree", shown, method, "0.86", score <= 0.86 * random)
    shown = hlbl("balanced", "learned", rule="balanced")[1]
    yield Figure("`hlbl` perplexity, learned with `rule=balanced`", shown, method)
    shown = hlbl("epsilon", "learned", epsilon=0.4)[1]
    yield Figure("`hlbl` perplexity, learned with `epsilon=0.4`", shown, method)
    ngram = perplexity(train("ngram", corpus, _out("ngram"), {"order": 5}))
    score, shown = hlbl("joined", "learned", copies=4)
    shown += f"; {score / ngram:.3f} of the 5-gram's {ngram:.1f}"
    yield Figure(
        "`hlbl` perplexity, four joined trees", shown, method, "0.92", score <= 0.92 * ngram
    )


@benchmark
def beside_gensim() -> Iterator[Figure]:
    from gensim.models import Word2Vec

    corpus, text = english_speech(), str(english_speech_text())
    tree = build_tree("huffman", corpus, _out("huffman-16m")).path
    _warm_up()
    cbow = Word2Vec(
        hs=1, negative=0, sample=0, window=3, shrink_windows=False, min_count=1, workers=2
    )
    cbow.build_vocab(corpus_file=text)
    settings = {"dim": 100, "context": 6, "max_epochs": 1}
    ours, theirs = side_by_side(
        lambda: _seconds(lambda: train("hlbl", corpus, _out("16m"), settings, Runtime(2), tree)),
        lambda: _seconds(
            lambda: cbow.train(corpus_file=text, total_words=cbow.corpus_total_words, epochs=1)
        ),
    )
    tokens = len(Corpus.open(corpus).split("train"))
    yield Figure(
        "An `hlbl` epoch beside gensim's hierarchical CBOW",
        f"{theirs / ours:.2f} times as fast: {ours:.1f} s ({tokens / ours / 1e6:.1f}M tokens/s) "
        f"against {theirs:.1f} s",
        f"{tokens / 1e6:.1f}M tokens, 50,000 words, Huffman tree, 100 features, 6 context words, "
        "2 threads. Ours is the whole `train` call, with validation and saving; gensim's is its "
        f"`train` alone, from `corpus_file`. Neither counts imports; {medians()}",
        "1.25 times; the goal is 2",
        theirs >= 1.25 * ours,
    )


@benchmark
def beside_lbl() -> Iterator[Figure]:
    from nextword.neural.hlbl.learner import TreeLearner
    from nextword.neural.layers.logbilinear import LogBilinear
    from nextword.neural.layers.softmax import softmax_layer
    from nextword.neural.layers.tree_softmax import TreeOutput
    from nextword.neural.learner import NetworkLearner, Schedule
    from nextword.neural.network import Network
    from nextword.neural.trees.tree import Tree
    from nextword.training.loop import fit

    data, schedule = Corpus.open(wikitext_2()), Schedule(0, 1, 1024, 0.003, 0.1, 1)
    tree = Tree.load(build_tree("random", wikitext_2(), _out("random")))

    def tokens_per_second(output: Any, steps: int) -> float:
        encoder = LogBilinear(len(data.counts), 100, 5, diagonal=True)
        learner: NetworkLearner
        if output == "tree":
            network = Network(encoder, TreeOutput.untrained(tree, data.counts, 100))
            learner = TreeLearner(network, data, schedule)
        else:
            network = Network(encoder, softmax_layer(encoder.words, data.counts, output, 511))
            learner = NetworkLearner(network, data, schedule)
        learner.plan = replace(learner.plan, steps=steps, validate_every=steps, monitor=None)
        learner.validate = dict  # type: ignore[method-assign]
        tokens = steps * learner.plan.updates * schedule.batch_size
        return tokens / _seconds(lambda: fit(learner, Runtime(2, "cpu")))

    _warm_up()
    ours, full, sampled = side_by_side(
        lambda: tokens_per_second("tree", 15),
        lambda: tokens_per_second("full", 20),
        lambda: tokens_per_second("sampled", 300),
    )
    method = (
        "Training steps on WikiText-2 (33,278 words), random tree, 100 features, 5 context words, "
        f"diagonal weights, 2 threads; {medians()}"
    )
    for name, speed in (("full", full), ("sampled", sampled)):
        yield Figure(
            f"`hlbl` training beside `lbl` with the {name} softmax",
            f"{ours / speed:.0f} times as fast: {ours:,.0f} tokens/s against {speed:,.0f}",
            method,
        )


@benchmark
def large_vocabulary() -> Iterator[Figure]:
    corpus, one_epoch = english_written(), {"max_epochs": 1}
    random = build_tree("random", corpus, _out("100k-random")).path
    first = train("hlbl", corpus, _out("100k-first"), one_epoch, tree=random).path
    tree = _out("100k-tree")
    seconds = nextword("tree", "learned", corpus, "--from", first, "-o", tree).seconds
    method = "100,000 words, 18.7M tokens, default settings but one epoch"
    yield Figure(
        "Building a learned tree", f"{seconds:.1f} s", f"{method}; the whole command, one run",
        "30 s", seconds < 30,
    )  # fmt: skip

    result = train("hlbl", corpus, _out("100k"), one_epoch, tree=tree)
    model, test = load_model(result, Runtime()), Corpus.open(corpus).split("test")
    contexts = [test.ids[end - 20 : end] for end in range(20, len(test), len(test) // 300)]
    states = [model.read(context) for context in contexts]
    searched = [model.top(state, 10)[0] for state in states]
    scanned = [LanguageModel.top(model, state, 10)[0] for state in states]
    same = statistics.mean(map(np.array_equal, searched, scanned))
    search, scan = side_by_side(
        lambda: _seconds(lambda: [model.top(state, 10) for state in states]),
        lambda: _seconds(lambda: [LanguageModel.top(model, state, 10) for state in states]),
    )
    yield Figure(
        "The top 10 by best-first search, beside scoring every word",
        f"{scan / search:.0f} times as fast: {1e3 * search / len(contexts):.3f} ms against "
        f"{1e3 * scan / len(contexts):.2f} ms; the same ten in {same:.0%} of contexts",
        f"{method}; a learned tree, the mean of {len(contexts)} test contexts; {medians()}",
        "10 times, the same ten, and under 1 ms",
        scan >= 10 * search and same == 1 and search < 1e-3 * len(contexts),
    )
    scoring, cold = side_by_side(
        lambda: _seconds(lambda: model.log_probabilities(test)),
        lambda: nextword("predict", result.path, "The capital of").seconds,
    )
    method += f"; {medians()}"
    yield Figure("Scoring text with `hlbl`", f"{len(test) / scoring / 1e6:.1f}M tokens/s", method)
    yield Figure(
        "`predict` with `hlbl` from a cold start", f"{cold:.1f} s", method, "3 s", cold < 3
    )


if __name__ == "__main__":
    main()
