"""Every kind that PyTorch trains, on a GPU: against its CPU result, and beside a plain loop.

    python -m benchmarks.gpu

With no GPU, it times the CPU beside the plain loop.

The data is generated, so it needs no download. No model is stored or calibrated, so on a GPU it
needs only PyTorch, Lightning, NumPy, Numba, SciPy and pure-Python packages.
"""

import multiprocessing
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from benchmarks.support.generated import judged_triples, write_corpus, write_graph
from benchmarks.support.harness import Figure, benchmark, main
from benchmarks.support.plain import PLAIN, STRETCHES, loop_speed, plain_speed, with_learner
from nextword.base.learner import Learner
from nextword.store.gpu import fast_bfloat16
from nextword.store.runtime import Runtime, available_threads
from nextword.training.loop import fit
from nextword.training.replay import send
from nextword.triples.plausibility import judge
from nextword.verbs.kinds import KINDS
from nextword.verbs.trees import build_tree

GPU, CPU = Runtime(device="cuda"), Runtime(device="cpu")
# Devices draw different random numbers and round differently, so their models differ as seeds do.
TRAINED_ALIKE, SCORED_ALIKE = 0.03, 0.005
failed: list[str] = []


class Case(NamedTuple):
    name: str
    kind: str
    settings: dict[str, Any]
    tree: bool = False


class Size(NamedTuple):
    words: int
    tokens: int
    entities: int
    relations: int
    triples: int

    def __str__(self) -> str:
        return (
            f"{self.tokens:,} generated tokens of {self.words:,} words, or about {self.triples:,} "
            f"triples of {self.entities:,} entities and {self.relations} relations"
        )


CASES = [
    Case("`nplm`", "nplm", {}),
    Case("`nplm` under a tree", "nplm", {}, tree=True),
    Case("`lbl`", "lbl", {}),
    Case("`serial`", "serial", {}),
    Case("`hlbl`", "hlbl", {}, tree=True),
    Case("`lstm`", "lstm", {}),
    Case("`transformer`", "transformer", {}),
    Case("`window`", "window", {}),
    Case("`window`, bilinear", "window", {"scorer": "bilinear"}),
    Case("`complex`", "complex", {}),
    Case("`path-net`", "path-net", {}),
    Case("`family-net`", "family-net", {}),
    Case("The network of `plausibility`", "plausibility", {}),
]
# What the defaults choose for 100M tokens.
LARGE = Case("`nplm`, large", "nplm", {"batch_size": 8192, "dim": 192, "hidden": 768})
CHECKED, TIMED = (
    Size(2000, 200_000, 2000, 10, 30_000),
    Size(33_000, 2_000_000, 15_000, 240, 300_000),
)
# So that one core trains each in seconds.
BRIEF = {
    "complex": {"dim": 32, "max_epochs": 8},
    "path-net": {"max_epochs": 0.5},
    "family-net": {"max_epochs": 8},
}


@contextmanager
def generated(size: Size) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus = write_corpus(folder / "corpus", size.words, size.tokens)
        build_tree("huffman", corpus, folder / "tree")
        write_graph(folder / "graph", size.entities, size.relations, size.triples)
        yield folder


def measured[T](case: Case, folder: Path, runtime: Runtime, measure: Callable[[Learner], T]) -> T:
    if case.kind == "plausibility":  # its bases are other cases
        examples = judged_triples(folder / "graph")
        relations, settings = examples.triples[:, 1].max() + 1, judge.Settings(**case.settings)
        return measure(judge.Training(examples, None, int(relations), settings))
    data, tree = folder / KINDS[case.kind].data, folder / "tree" if case.tree else None
    return with_learner(case.kind, data, case.settings, runtime, measure, tree)


@torch.no_grad()
def quality(learner: Learner, runtime: Runtime) -> tuple[str, float]:
    """Its last validation figure, or with none its loss on a batch."""
    device = runtime.use_torch()
    learner.module.to(device)
    learner.prepare(device)
    if figures := learner.validate():
        return figures.popitem()
    return "loss", float(learner.loss(send(learner.batch(0, 0, 1), device)))


def trained(case: Case, folder: Path, device: str) -> tuple[str, float, float]:
    """The measure, and its value on the device that trained the model and on the CPU."""

    def measure(learner: Learner) -> tuple[str, float, float]:
        fit(learner, runtime)
        return *quality(learner, runtime), quality(learner, Runtime(1, "cpu"))[1]

    runtime, brief = Runtime(1, device), BRIEF.get(case.kind, {"max_epochs": 2})
    return measured(case._replace(settings=brief | case.settings), folder, runtime, measure)


def card() -> str:
    return f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}"


@benchmark
def same_models() -> Iterator[Figure]:
    spawn, workers = multiprocessing.get_context("spawn"), min(available_threads(), len(CASES))
    with generated(CHECKED) as folder, ProcessPoolExecutor(workers, spawn) as pool:
        on_cpu = [pool.submit(trained, case, folder, "cpu") for case in CASES]
        on_gpu = [trained(case, folder, GPU.device) for case in CASES]
        for case, (measure, found, rescored), future in zip(CASES, on_gpu, on_cpu, strict=True):
            expected = future.result()[1]
            gaps = abs(found / expected - 1), abs(found / rescored - 1)
            alike = gaps[0] <= TRAINED_ALIKE and gaps[1] <= SCORED_ALIKE
            failed.extend([] if alike else [case.name])
            yield Figure(
                f"{case.name}, trained on the GPU and on the CPU",
                f"`{measure}` {found:.4g} and {expected:.4g}; "
                f"the CPU scores the GPU's model {gaps[1]:.2%} apart",
                f"{card()}; brief runs on {CHECKED}",
                f"within {TRAINED_ALIKE:.0%}, and {SCORED_ALIKE:.1%}",
                alike,
            )


def beside(ours: float, plain: float) -> str:
    return f"{ours / plain:.1f} times a plain loop ({ours:,.0f} updates/s against {plain:,.0f})"


TIMING = (
    f"default settings, on {TIMED}; {PLAIN}; median of {STRETCHES} stretches, after one to warm up"
)


@benchmark
def gpu_speed() -> Iterator[Figure]:
    def measure(learner: Learner) -> tuple[float, float, float]:
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
        ours = loop_speed(learner, 640, GPU)
        memory = torch.cuda.max_memory_reserved()
        return ours, plain_speed(learner, 128, GPU), memory

    with generated(TIMED) as folder:
        for case in [LARGE, *CASES]:
            ours, plain, memory = measured(case, folder, GPU, measure)
            yield Figure(
                f"{case.name}, training on the GPU",
                f"{beside(ours, plain)}; {np.ceil(memory / 2**20):,.0f} MB",
                f"{card()}; {TIMING}; the memory is what PyTorch reserves in our loop",
                "2 times a plain loop, or more",
                bool(ours >= 2 * plain),
            )


@benchmark
def cpu_speed() -> Iterator[Figure]:
    def measure(learner: Learner) -> tuple[float, float]:
        return loop_speed(learner, 16, CPU), plain_speed(learner, 16, CPU)

    processor = f"the processor has {'' if fast_bfloat16(CPU.use_torch()) else 'no '}bfloat16"
    with generated(TIMED) as folder:
        for case in CASES:
            speeds = measured(case, folder, CPU, measure)
            yield Figure(
                f"{case.name}, training on the CPU", beside(*speeds), f"{TIMING}; {processor}"
            )


if __name__ == "__main__":
    on_gpu = Runtime().use_torch().type == "cuda"
    sys.argv[1:] = sys.argv[1:] or (["same_models", "gpu_speed"] if on_gpu else ["cpu_speed"])
    main()
    if failed:
        sys.exit(f"The GPU's model is not the CPU's: {', '.join(failed)}.")
