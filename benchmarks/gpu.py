"""Every kind that PyTorch trains, on a GPU: against its CPU result, and beside a plain loop.

    python -m benchmarks.gpu

With no GPU, it times the CPU beside the plain loop.

The data is generated, so it needs no download. Beside PyTorch, Lightning, NumPy and Numba, the
compiled packages that it imports are the models' own: msgspec, safetensors, SciPy and scikit-learn.
"""

import multiprocessing
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from benchmarks.support.generated import write_corpus, write_graph
from benchmarks.support.harness import Figure, benchmark, main
from benchmarks.support.plain import PLAIN, STRETCHES, loop_speed, plain_speed, with_learner
from nextword.base.learner import Learner
from nextword.data.corpus.stored import Corpus
from nextword.data.graph.stored import Graph
from nextword.metrics.perplexity import perplexity
from nextword.store.results import open_result
from nextword.store.runtime import Runtime, available_threads
from nextword.triples.schedule import Validation
from nextword.verbs.kinds import KINDS
from nextword.verbs.load import load_model
from nextword.verbs.train import train
from nextword.verbs.trees import build_tree

GPU, CPU = Runtime(device="cuda"), Runtime(device="cpu")
# Devices draw different random numbers and round differently, so their models differ as seeds do.
TRAINED_ALIKE, SCORED_ALIKE = 0.03, 0.001
failed: list[str] = []


class Case(NamedTuple):
    name: str
    kind: str
    settings: dict[str, Any]
    tree: bool = False


CASES = [
    Case("`nplm`", "nplm", {}),
    Case("`nplm` under a tree", "nplm", {}, tree=True),
    Case("`lbl`", "lbl", {}),
    Case("`serial`", "serial", {}),
    Case("`hlbl`", "hlbl", {}, tree=True),
    Case("`window`", "window", {}),
    Case("`window`, bilinear", "window", {"scorer": "bilinear"}),
    Case("`complex`", "complex", {}),
    Case("`family-net`", "family-net", {}),
    Case("`plausibility`", "plausibility", {}),
]
# What the defaults choose for 100M tokens.
LARGE = Case("`nplm`, large", "nplm", {"batch_size": 8192, "dim": 192, "hidden": 768})
# So that one core trains each in seconds.
BRIEF = {
    "complex": {"dim": 32, "max_epochs": 8},
    "family-net": {"max_epochs": 8},
    "plausibility": {"folds": 2, "dim": 32, "base_epochs": 4, "max_triples": 4000},
}


def write_data(folder: Path, words: int, tokens: int, graph: tuple[int, int, int]) -> None:
    build_tree("huffman", write_corpus(folder / "corpus", words, tokens), folder / "tree")
    write_graph(folder / "graph", *graph)


def inputs(case: Case, folder: Path) -> tuple[Path, Path | None]:
    return folder / KINDS[case.kind].data, folder / "tree" if case.tree else None


def quality(model: Path, data: Path, runtime: Runtime) -> tuple[str, float]:
    opened = load_model(open_result(model), runtime)
    if hasattr(opened, "score_tails"):
        return "MRR", Validation(Graph.open(data).facts())(opened)["valid_mrr"]
    text = Corpus.open(data).split("valid")
    if hasattr(opened, "rank_windows"):
        return "ranking accuracy", opened.rank_windows(text)["ranking_accuracy_by_frequency"]
    return "perplexity", perplexity(opened.log_probabilities(text))


def trained(case: Case, folder: Path, device: str) -> tuple[str, float, float]:
    """The measure, and its value on the device that trained the model and on the CPU."""
    (data, tree), runtime = inputs(case, folder), Runtime(1, device)
    out = folder / f"{CASES.index(case)}-{device}"
    settings = case.settings | BRIEF.get(case.kind, {"max_epochs": 2})
    train(case.kind, data, out, settings, runtime, tree)
    return *quality(out, data, runtime), quality(out, data, Runtime(1, "cpu"))[1]


@benchmark
def same_models() -> Iterator[Figure]:
    spawn, workers = multiprocessing.get_context("spawn"), min(available_threads(), len(CASES))
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(workers, spawn) as pool:
        folder = Path(name)
        write_data(folder, 2000, 200_000, (2000, 10, 30_000))
        on_cpu = [pool.submit(trained, case, folder, "cpu") for case in CASES]
        on_gpu = [trained(case, folder, GPU.device) for case in CASES]
        for case, (measure, found, rescored), future in zip(CASES, on_gpu, on_cpu, strict=True):
            expected = future.result()[1]
            gaps = abs(found / expected - 1), abs(found / rescored - 1)
            alike = gaps[0] <= TRAINED_ALIKE and gaps[1] <= SCORED_ALIKE
            failed.extend([] if alike else [case.name])
            yield Figure(
                f"{case.name}, trained on the GPU and on the CPU",
                f"{measure} {found:.4g} and {expected:.4g}; "
                f"the CPU scores the GPU's model {gaps[1]:.3%} apart",
                f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; brief runs on "
                "200,000 generated tokens or 20,000 triples; validation split",
                f"within {TRAINED_ALIKE:.0%}, and {SCORED_ALIKE:.1%}",
                alike,
            )


def measured(case: Case, folder: Path, runtime: Runtime, measure: Callable[[Learner], Any]) -> Any:
    data, tree = inputs(case, folder)
    # Of `plausibility`, the network is timed, and its bases are left untrained.
    settings = case.settings | (BRIEF[case.kind] if case.kind == "plausibility" else {})
    return with_learner(case.kind, data, settings, runtime, measure, tree)


def beside(ours: float, plain: float) -> str:
    return f"{ours / plain:.1f} times a plain loop ({ours:,.0f} updates/s against {plain:,.0f})"


def timed(case: Case, folder: Path) -> Figure:
    def measure(learner: Learner) -> tuple[float, ...]:
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
        ours = loop_speed(learner, 640, GPU)
        memory = torch.cuda.max_memory_reserved()
        on_cpu = loop_speed(learner, 16, CPU)
        return ours, plain_speed(learner, 128, GPU), on_cpu, memory

    ours, plain, on_cpu, memory = measured(case, folder, GPU, measure)
    return Figure(
        f"{case.name}, training on the GPU",
        f"{beside(ours, plain)}, and {ours / on_cpu:.1f} times the CPU; "
        f"{np.ceil(memory / 2**20):,.0f} MB",
        f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; default settings, on 2M "
        "generated tokens of 33,000 words, or a graph of 15,000 entities and 240 relations; "
        f"{PLAIN}; median of {STRETCHES} stretches, after one to warm up; the memory is what "
        "PyTorch reserves in our loop",
        "2 times a plain loop, or more",
        bool(ours >= 2 * plain),
    )


@benchmark
def gpu_speed() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        write_data(Path(name), 33_000, 2_000_000, (15_000, 240, 300_000))
        for case in [LARGE, *CASES]:
            yield timed(case, Path(name))


@benchmark
def cpu_speed() -> Iterator[Figure]:
    def measure(learner: Learner) -> tuple[float, float]:
        return loop_speed(learner, 16, CPU), plain_speed(learner, 16, CPU)

    with tempfile.TemporaryDirectory() as name:
        write_data(Path(name), 33_000, 300_000, (6000, 40, 50_000))
        for case in CASES:
            ours, plain = measured(case, Path(name), CPU, measure)
            yield Figure(
                f"{case.name}, training on the CPU",
                beside(ours, plain),
                "default settings, on 300,000 generated tokens of 33,000 words, or a graph of "
                f"6,000 entities and 40 relations; {PLAIN}; median of {STRETCHES} short stretches",
            )


if __name__ == "__main__":
    on_gpu = Runtime().use_torch().type == "cuda"
    sys.argv[1:] = sys.argv[1:] or (["same_models", "gpu_speed"] if on_gpu else ["cpu_speed"])
    main()
    if failed:
        sys.exit(f"The GPU's model is not the CPU's: {', '.join(failed)}.")
