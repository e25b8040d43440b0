"""`path-net`: held-out triples, new entities, mixtures, and the speed of learning and answering."""

import json
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.models.relations import ONE_CORE, cost, folder, graph, scores, trained
from benchmarks.support.datasets import generated_triples
from benchmarks.support.harness import Figure, benchmark, main, nextword, public_data, run
from nextword.data.sources.archives import unpack


def ranked(what: str, model: Path, data: Path, method: str, target: float | None = None) -> Figure:
    found = scores(model, data)
    return Figure(
        f"{what}, filtered MRR",
        f"{found['mrr']:.3f}",
        f"{method} Test split, all entities ranked; hits at 10 {found['hits_at_10']:.3f}.",
        f"{target}" if target else "",
        found["mrr"] >= target if target else None,
    )


def mixed(
    name: str, title: str, alone: float | None, together: float, *partners: str
) -> Iterator[Figure]:
    data = graph(name)
    model, timing = trained("path-net", data, *ONE_CORE)
    method = f"Default settings; trained in {cost(timing)} of CPU time on one thread."
    yield ranked(f"{title}, `path-net`", model, data, method, alone)
    others, out = {kind: trained(kind, data, *ONE_CORE) for kind in partners}, f"{model}-mixed"
    members = [model, *(other for other, _ in others.values())]
    nextword("mix", *members, "--graph", data, "-o", out, *ONE_CORE)
    costs = " and ".join(f"`{kind}` in {cost(own)}" for kind, (_, own) in others.items())
    what = f"{title}, `path-net` mixed with {' and '.join(f'`{kind}`' for kind in partners)}"
    yield ranked(what, Path(out), data, f"Default settings; {costs}.", together)


@benchmark
def wn18rr() -> Iterator[Figure]:
    return mixed("WN18RR", "WN18RR", 0.53, 0.555, "rules")


@benchmark
def fb15k_237() -> Iterator[Figure]:
    return mixed("FB15k-237", "FB15k-237", None, 0.41, "rules")


@benchmark
def codex_s() -> Iterator[Figure]:
    return mixed("codex-s", "CoDEx-S", None, 0.5, "complex", "rules")


def grail(name: str) -> Path:
    if not (folder() / name).exists():
        files = unpack(public_data() / "graphs/grail-v1.tar.xz", folder() / "grail-files")
        source = next(file.parent for file in files if file.parent.name == name)
        nextword("graph", source, "-o", folder() / name)
    return folder() / name


@benchmark
def new_entities() -> Iterator[Figure]:
    for name, target in {"WN18RR_v1": 0.72, "fb237_v1": 0.42}.items():
        (model, timing), other = trained("path-net", grail(name), *ONE_CORE), grail(f"{name}_ind")
        method = f"Default settings; trained on `{name}` in {cost(timing)} of one thread."
        yield ranked(f"`{name}_ind`, `path-net`", model, other, method, target)
        method = "Default settings; mined on the graph that is scored."
        yield ranked(f"`{name}_ind`, `rules`", trained("rules", other)[0], other, method)


@benchmark
def beside_every_edge() -> Iterator[Figure]:
    import torch

    from benchmarks.support.every_edge import EveryEdge
    from benchmarks.support.plain import with_learner
    from nextword.base.learner import Learner
    from nextword.data.graph.stored import Graph
    from nextword.store.runtime import Runtime
    from nextword.training.loop import fit
    from nextword.triples.path_net.questions import Rounds
    from nextword.triples.schedule import Validation

    data, steps, size = grail("WN18RR_v1"), 640, 8
    facts = Graph.open(data).facts()
    runtime = Runtime(threads=1, device="cpu")
    runtime.use_torch()
    torch.manual_seed(0)
    peer, started = EveryEdge(facts, depth=6, dim=32), time.process_time()
    peer.learn(Rounds(facts.edges(), 10, size, False, 0), steps)
    theirs, goal = time.process_time() - started, Validation(facts)(peer)["valid_mrr"]

    def learn(learner: Learner) -> tuple[float, float]:
        validate, learner.validate, started = learner.validate, dict, time.process_time()
        fit(learner, runtime)
        return time.process_time() - started, validate()["valid_mrr"]

    with_learner("path-net", data, {"max_epochs": 0.001}, runtime, learn)
    for epochs in (0.1 * 2**doublings for doublings in range(8)):
        ours, mrr = with_learner("path-net", data, {"max_epochs": epochs}, runtime, learn)
        if mrr >= goal:
            break
    yield Figure(
        "Training on `WN18RR_v1`, beside PyTorch with messages along every edge",
        f"{ours:.1f} s against {theirs:.0f} s: {theirs / ours:.0f} times as fast",
        "CPU time of each training loop on one thread, without imports, compiling or validation; "
        "one run each. NBFNet, of the same depth and width, reaches a validation MRR of "
        f"{goal:.3f} in {steps} steps of {size} questions. `path-net` reaches {mrr:.3f} with "
        f"max_epochs={epochs:g}, which was doubled until it got there.",
        "10 times",
        mrr >= goal and theirs >= 10 * ours,
    )


_ASKING = """
import sys, time, nextword
model, seconds = nextword.load(sys.argv[1], threads=1), []
for n in range(21):
    started = time.process_time()
    model.complete(f"e{1000 * n}", f"r{n}")
    seconds.append(time.process_time() - started)
print(seconds)
"""


@benchmark
def five_million_triples() -> Iterator[Figure]:
    source, data = folder() / "generated.tsv", folder() / "generated"
    if not (model := folder() / "generated-path-net").exists():
        generated_triples(source, 5_050_000, 500_000)
        nextword("graph", source, "-o", data)
        trained("path-net", data, "--set", "max_epochs=0.000001")
    timing = run([sys.executable, "-c", _ASKING, model])
    seconds = json.loads(timing.output)
    yield Figure(
        "One `complete` by `path-net`, with reasons, on five million generated triples",
        f"{1000 * statistics.median(seconds):.0f} ms, and {1000 * max(seconds):.0f} ms at worst, "
        f"in {timing.private_mb / 1024:.1f} GB",
        "The default shape, trained for one step. 21 questions through Python, once loaded. "
        f"CPU time on one thread; the whole program took {cost(timing)}.",
        "100 ms, 4 GB",
        max(seconds) < 0.1 and timing.private_mb < 4096,
    )


if __name__ == "__main__":
    main()
