"""Triple models: accuracy on public graphs, finding errors, speed beside PyKEEN, and scale."""

import itertools
import json
import os
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.support.datasets import generated_triples
from benchmarks.support.harness import (
    Figure,
    Timing,
    benchmark,
    main,
    medians,
    nextword,
    program,
    public_data,
    run,
    scratch,
    side_by_side,
)
from nextword.data.sources.archives import unpack
from nextword.verbs.train import train

ONE_CORE = ("--threads", 1)


def folder() -> Path:
    (scratch() / "relations").mkdir(exist_ok=True)
    return scratch() / "relations"


def archive(name: str) -> Path:
    return public_data() / "graphs" / f"{name}.tar.gz"


def graph(name: str) -> Path:
    nextword("graph", archive(name), "-o", folder() / name)
    return folder() / name


def split_files(name: str) -> Path:
    return unpack(archive(name), folder() / f"{name}-files")[0].parent


def trained(kind: str, data: Path, *options: object) -> tuple[Path, Timing]:
    out = folder() / f"{data.name}-{kind}"
    return out, nextword("train", kind, data, "-o", out, *options)


def scores(model: Path, data: Path, *options: object) -> dict:
    return nextword("evaluate", model, data, "--json", *ONE_CORE, *options).json()


def cost(timing: Timing) -> str:
    seconds = timing.cpu_seconds
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


@benchmark
def family_trees() -> Iterator[Figure]:
    data = folder() / "family-trees"
    nextword("graph", "family-trees", "-o", data, "--set", "splits=100")
    for kind, target in (("family-net", 0.6), ("rules", 0.975), ("complex", None)):
        found = scores(trained(kind, data, *ONE_CORE)[0], data)
        mean, low, high = (found[f"tail_hits_at_1{end}"] for end in ("", "_low", "_high"))
        yield Figure(
            f"Family trees, held-out triples answered by `{kind}`",
            f"{mean:.1%} ({low:.1%} to {high:.1%})",
            "Default settings; 100 random splits of 108 and 4, with a 95% bootstrap interval.",
            f"{target:.1%} or more" if target else "",
            mean >= target if target else None,
        )


def ranking(name: str, title: str, target: float, mixed: float | None = None) -> Iterator[Figure]:
    """`complex`, and where there is a target for their mixture, `rules` too."""
    data = graph(name)
    models = []
    for kind in ("complex", "rules") if mixed else ("complex",):
        model, _ = trained(kind, data, *ONE_CORE)
        found, goal = scores(model, data), target if kind == "complex" else None
        models.append(model)
        yield Figure(
            f"{title}, `{kind}`, filtered MRR",
            f"{found['mrr']:.3f}",
            f"Default settings, test split; hits at 10 {found['hits_at_10']:.3f}.",
            f"{goal}" if goal else "",
            found["mrr"] >= goal if goal else None,
        )
    if not mixed:
        return
    out = folder() / f"{name}-mix"
    nextword("mix", *models, "--graph", data, "-o", out, *ONE_CORE)
    mrr = scores(out, data)["mrr"]
    yield Figure(
        f"{title}, the two mixed, filtered MRR",
        f"{mrr:.3f}",
        "Weights from the validation split; test split.",
        f"{mixed:.2f}",
        mrr >= mixed,
    )


@benchmark
def kinship() -> Iterator[Figure]:
    return ranking("kinship", "Kinship", 0.90)


@benchmark
def umls() -> Iterator[Figure]:
    return ranking("umls", "UMLS", 0.96)


@benchmark
def codex_s() -> Iterator[Figure]:
    return ranking("codex-s", "CoDEx-S", 0.47)


@benchmark
def wn18rr() -> Iterator[Figure]:
    return ranking("WN18RR", "WN18RR", 0.475, mixed=0.50)


@benchmark
def fb15k_237() -> Iterator[Figure]:
    return ranking("FB15k-237", "FB15k-237", 0.36)


@benchmark
def training_times() -> Iterator[Figure]:
    method = "Default settings; CPU time of the whole command on one thread."
    for name, title in {"kinship": "Kinship", "umls": "UMLS"}.items():
        _, timing = trained("complex", graph(name), *ONE_CORE)
        yield Figure(f"{title}, training `complex`", cost(timing), method)


@benchmark
def epoch_times() -> Iterator[Figure]:
    for name, title in {"codex-s": "CoDEx-S", "WN18RR": "WN18RR", "FB15k-237": "FB15k-237"}.items():
        _, timing = trained("complex", graph(name), "--set=max_epochs=1", *ONE_CORE)
        yield Figure(
            f"{title}, one epoch of `complex`",
            cost(timing),
            "CPU time of the whole command on one thread, with its start-up and validation.",
        )


@benchmark
def true_or_false() -> Iterator[Figure]:
    data = graph("codex-s")
    model, _ = trained("plausibility", data, *ONE_CORE)
    found = scores(model, data)
    yield Figure(
        "CoDEx-S, `plausibility`, accuracy",
        f"{found['accuracy']:.3f}",
        "Default settings, on the test split and its false triples. "
        f"F1 {found['f1']:.3f}, expected calibration error {found['calibration_error']:.3f}, "
        f"MRR {found['mrr']:.3f}.",
        "0.85 (published: 0.843)",
        found["accuracy"] >= 0.85,
    )


def pykeen(*arguments: object) -> Timing:
    os.environ["PYSTOW_HOME"] = str(folder() / "pykeen")
    python = Path(program("pykeen")).with_name("python")
    return run([python, Path(__file__).parents[1] / "support/pykeen_peer.py", *arguments])


@benchmark
def learning_beside_pykeen() -> Iterator[Figure]:
    data, files = graph("kinship"), split_files("kinship")
    settings = {"dim": 512, "batch_size": 256, "learning_rate": 0.2, "penalty": 0.02}
    settings |= {"relation_weight": 0, "spared": []}
    for epochs in itertools.count(2, 2):
        settings["max_epochs"] = epochs
        options = [f"--set={key}={value}" for key, value in settings.items()]
        mrr = scores(trained("complex", data, *options)[0], data, "--split", "valid")["mrr"]
        if mrr >= 0.8:
            break
    rounds = []

    def peer() -> float:
        timing = pykeen("learn", files, json.dumps(settings))
        rounds.append(timing.json())
        return timing.seconds - rounds[-1]["checking"]

    def after_imports() -> float:
        started = time.perf_counter()
        train("complex", data, folder() / "kinship-brief", settings)
        return time.perf_counter() - started

    after_imports()
    ours, whole, their_whole = side_by_side(
        after_imports, lambda: trained("complex", data, *options)[1].seconds, peer
    )
    theirs = statistics.median(found["seconds"] for found in rounds)
    yield Figure(
        "The same ComplEx training on Kinship, beside PyKEEN",
        f"{ours:.2f} s against {theirs:.1f} s: {theirs / ours:.1f} times as fast",
        f"Our `train` call against PyKEEN's training loop, both after imports; {medians()}. "
        f"Both take the same steps: {epochs} epochs of ComplEx with 512 complex numbers, 256 "
        "triples a step in both directions, a softmax over all entities, N3, Adagrad at the same "
        f"rates, no relation prediction. We reach {mrr:.3f}; PyKEEN {rounds[0]['mrr']:.3f}.",
        "5 times",
        theirs >= 5 * ours,
    )
    yield Figure(
        "The same, as whole commands",
        f"{whole:.1f} s against {their_whole:.1f} s: {their_whole / whole:.1f} times as fast",
        f"Less PyKEEN's time on validation; {medians()}. Most of ours goes on imports.",
        "5 times",
        their_whole >= 5 * whole,
    )


@benchmark
def ranking_beside_pykeen() -> Iterator[Figure]:
    data, files, dim = graph("WN18RR"), split_files("WN18RR"), 256
    model = folder() / "WN18RR-brief"
    nextword("train", "complex", data, "-o", model, "--set", f"dim={dim}", "--set", "max_epochs=1")
    found = {}

    def timed(who: str, timing: Timing) -> float:
        found[who], found["call"] = timing.private_mb, timing.json().get("seconds")
        return timing.seconds

    ours, theirs = side_by_side(
        lambda: timed("ours", nextword("evaluate", model, data, "--json")),
        lambda: timed("theirs", pykeen("rank", files, dim)),
    )
    yield Figure(
        "Ranking WN18RR's test split, beside PyKEEN",
        f"{ours:.1f} s and {found['ours']:,.0f} MB against {theirs:.0f} s and "
        f"{found['theirs']:,.0f} MB: {theirs / ours:.0f} times as fast",
        f"ComplEx of {dim} complex numbers; whole commands, {medians()}. PyKEEN ranks in batches "
        f"of 16; its ranking call alone took {found['call']:.0f} s.",
        "10 times, under 1 GB",
        theirs >= 10 * ours and found["ours"] < 1000,
    )


@benchmark
def thousands_of_relations() -> Iterator[Figure]:
    source, data = folder() / "varied.tsv", folder() / "varied"
    triples = np.random.default_rng(0).integers([2000, 3000, 2000], size=(29_000, 3))
    np.savetxt(source, triples, fmt="e%d\tr%d\te%d")
    nextword("graph", source, "-o", data)
    _, timing = trained("rules", data, *ONE_CORE)
    yield Figure(
        "`rules` on 29,000 random triples of 2,000 entities and 3,000 relations",
        f"{timing.private_mb:,.0f} MB, in {cost(timing)}",
        "Default settings; private memory and CPU time of the whole command.",
    )


@benchmark
def five_million_triples() -> Iterator[Figure]:
    source, data = folder() / "generated.tsv", folder() / "generated"
    generated_triples(source, 5_050_000, 500_000)
    built = nextword("graph", source, "-o", data, "--json")
    model, training = trained("complex", data, "--set", "max_epochs=1", *ONE_CORE)
    ranked = nextword("evaluate", model, data, "--json", *ONE_CORE)
    peak, sizes = max(step.private_mb for step in (built, training, ranked)), built.json()
    dim = json.loads((model / "nextword.json").read_text())["settings"]["dim"]
    yield Figure(
        f"A generated graph of {sizes['train']:,} triples and {sizes['entities']:,} entities",
        f"{peak / 1024:.1f} GB at most. Read in {cost(built)}, "
        f"{sizes['test']:,} triples ranked in {cost(ranked)}",
        f"Default settings ({dim} complex numbers) but for one epoch; private memory and CPU time "
        "of whole commands, on one thread.",
        "8 GB",
        peak < 8000,
    )


if __name__ == "__main__":
    main()
