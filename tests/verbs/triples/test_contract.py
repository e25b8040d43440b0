"""What every kind of triple model promises."""

import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import filterfalse

import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.data.graph.build import Settings, build_graph
from nextword.data.graph.stored import SPLITS, Graph
from nextword.store.checksums import CHECKSUMS
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.verbs.kinds import KINDS
from nextword.verbs.train import train
from nextword.verbs.triples.evaluate import evaluate_graph
from nextword.verbs.triples.load import GraphModel
from nextword.verbs.triples.queries import complete
from nextword.verbs.triples.train import HELD_OUT
from tests.graphs import spelt, towns, write_triples

pytestmark = pytest.mark.gpu

RUNTIME = Runtime(threads=1)
# Only to save time: a kind that is not here gets its defaults.
SMALL = {
    "family-net": {"dim": 16, "inverse": True, "max_epochs": 150},
    "complex": {"dim": 16, "max_epochs": 50},
    "path-net": {"max_epochs": 6},
    "plausibility": {"folds": 3, "dim": 16, "base_epochs": 30},
}
STRANGER = ("stranger", "speaks", "language0")


def write_graph(folder, extra_test=()):
    facts = towns()
    valid, test = facts[9::14], facts[12::14]

    def spoilt(triples):
        swaps = [(h, r, t[:-1] + str((int(t[-1]) + 1) % 4)) for h, r, t in triples]
        return [swap for swap in swaps if swap not in facts]

    splits = {"valid": valid, "test": test + list(extra_test)}
    splits |= {f"{name}_negatives": spoilt(own) for name, own in splits.items()}
    splits["train"] = [fact for fact in facts if fact not in valid + test]
    for name, own in splits.items():
        write_triples(folder / "source" / f"{name}.txt", own)
    return build_graph(folder / "source", folder / "graph", Settings()).result.path


def trained(kind, graph, out, runtime=RUNTIME):
    members = ("complex", "rules") if kind == "triple-mix" else ()
    bases = [trained(member, graph, out.with_name(member), runtime).path for member in members]
    return train(kind, graph, out, SMALL.get(kind), runtime, bases=bases)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return Graph.open(write_graph(tmp_path_factory.mktemp("towns"), [STRANGER]))


@pytest.fixture(scope="module", params=[k for k, kind in KINDS.items() if kind.data == "graph"])
def opened(request, graph, tmp_path_factory):
    """A model that has been moved away from where it was trained."""
    folder = tmp_path_factory.mktemp(request.param)
    shutil.move(trained(request.param, graph.result.path, folder / "a/model").path, folder / "b")
    shutil.rmtree(folder / "a")
    return GraphModel.open(open_result(folder / "b"), RUNTIME)


def test_scores_do_not_depend_on_the_batch(opened):
    heads, relations = np.array([7, 0, 30, 7]), np.array([9, 2, 0, 9])
    scores = opened.model.score_tails(heads, relations)
    assert (scores.shape, scores.dtype) == ((4, opened.facts.entities), np.float32)
    for row in range(4):
        alone = opened.model.score_tails(heads[row : row + 1], relations[row : row + 1])
        np.testing.assert_allclose(alone[0], scores[row], atol=1e-3)


def test_threads_that_share_a_model_get_their_own_answers(opened):
    questions = [fact[:2] for fact in towns()[::3]]
    expected = [complete(opened, *question, k=3) for question in questions]
    fresh, interval = GraphModel.open(opened.result, RUNTIME), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            found = list(pool.map(lambda question: complete(fresh, *question, k=3), questions))
    finally:
        sys.setswitchinterval(interval)
    assert found == expected


def test_no_fact_of_any_split_is_offered_as_new(opened, graph):
    facts = set.union(*(spelt(graph, name) for name in SPLITS)) - {STRANGER}
    for fact in spelt(graph, "valid") | spelt(graph, "test") - {STRANGER}:
        for heads in (False, True):
            every, new = (
                {(row["head"], row["relation"], row["tail"]) for row in rows}
                for rows in (
                    complete(opened, fact[2 * heads], fact[1], k=100, heads=heads, new=new)
                    for new in (False, True)
                )
            )
            assert fact in every
            assert new == every - facts


def test_with_nothing_held_out_a_model_learns_every_triple(opened, tmp_path):
    source = write_triples(tmp_path / "facts.tsv", towns())
    whole = build_graph(source, tmp_path / "graph", Settings(held_out=0))
    model = GraphModel.open(
        trained(opened.result.kind, whole.result.path, tmp_path / "model"), RUNTIME
    )
    assert {model.names.spell(triple) for triple in model.facts.train} == set(towns())
    assert complete(model, "person3", "speaks", k=1)[0]["tail"] == "language3"
    with pytest.raises(NextwordError, match="held_out=0"):
        evaluate_graph(model.result, whole, "test", RUNTIME)


@pytest.mark.parametrize("value", [-(2**31), -1, 2**31 - 1])
def test_ids_that_point_nowhere_are_refused_without_a_checksum(opened, tmp_path, value):
    """The first release stored none, and those of large files are not checked on opening."""
    of_rules = [name for name in opened.result.files if name.endswith("rules.npy")]
    walked = [name.replace("rules.npy", "train.npy") for name in of_rules]
    for name in {"train.npy", f"{HELD_OUT}.npy", *of_rules, *walked}:
        copy = shutil.copytree(opened.result.path, tmp_path / name.replace("/", "-"))
        np.load(copy / name, mmap_mode="r+").flat[-1] = value
        description = json.loads((copy / "nextword.json").read_text())
        del description["files"][CHECKSUMS]
        (copy / "nextword.json").write_text(json.dumps(description))
        with pytest.raises(NextwordError, match=r"damaged: (its rules|.* no names)"):
            GraphModel.open(open_result(copy), RUNTIME)


def test_what_follows_from_the_facts_is_found_and_what_is_random_is_not(opened, tmp_path):
    """Whom a person `likes` is drawn at random, so only a leak could rank it above chance."""
    people = np.random.default_rng(0).integers(40, size=(400, 2))
    likes = sorted({(f"person{a}", "likes", f"person{b}") for a, b in people if a != b})
    follow = [fact for fact in towns() if fact[1] == "speaks"][::5]
    splits = {"test": likes[::4] + follow, "valid": likes[1::16] + towns()[9::14]}
    splits["valid"] = [fact for fact in splits["valid"] if fact not in follow]
    splits["train"] = sorted({*towns(), *likes} - {*splits["test"], *splits["valid"]})
    for name, own in splits.items():
        write_triples(tmp_path / "source" / f"{name}.txt", own)
    graph = build_graph(tmp_path / "source", tmp_path / "graph", Settings())
    model = trained(opened.result.kind, graph.result.path, tmp_path / "model")
    rows = evaluate_graph(model, graph, "test", RUNTIME)["by_relation"]
    hits = {row["relation"]: row["tail_hits_at_1"] for row in rows}
    assert hits["speaks"] >= 7 / 8
    assert hits["likes"] < 0.1  # chance is 1 in 31


def test_every_test_triple_is_counted(opened, graph):
    found = evaluate_graph(opened.result, graph, "test", RUNTIME)
    assert (found["triples"], found["unseen"]) == (len(graph.split("test")), 1)
    assert sum(row["triples"] for row in found["by_relation"]) == found["triples"]
    assert found["hits_at_1"] <= found["hits_at_3"] <= found["hits_at_10"]
    assert min(found["accuracy"], found["f1"]) > 0.7


def test_evaluate_agrees_with_complete_once_all_splits_are_filtered(opened, graph):
    true, reciprocals = {*towns(), STRANGER}, []
    for fact in spelt(graph, "valid"):
        for heads in (False, True):
            rows = complete(opened, fact[2 * heads], fact[1], k=100, heads=heads)
            answers = {(r["head"], r["relation"], r["tail"]): r["probability"] for r in rows}
            rivals = np.array([p for answer, p in answers.items() if answer not in true])
            ahead = (rivals > answers[fact]).sum() + (rivals == answers[fact]).sum() / 2
            reciprocals.append(1 / (1 + ahead))
            assert sum(answers.values()) == pytest.approx(1)
    found = evaluate_graph(opened.result, graph, "valid", RUNTIME)
    assert found["mrr"] == pytest.approx(np.mean(reciprocals), abs=1e-6)


def test_score_gives_a_verdict_on_each_line_and_names_what_is_unknown(opened, tmp_path, cli):
    facts = [("person0", "speaks", f"language{n}") for n in (0, 1, 0)] + [("x", "hums", "town1")]
    output = cli("score", opened.result.path, write_triples(tmp_path / "a.tsv", facts), "--json")
    true, false, again, unknown = map(json.loads, output.splitlines())
    assert 0 <= false["probability"] < 0.5 < true["probability"] <= 1
    assert again["probability"] == pytest.approx(true["probability"])
    assert (unknown["probability"], unknown["unknown"]) == (None, ["x", "hums"])
    output = cli(
        "score", opened.result.path, write_triples(tmp_path / "b.tsv", facts[3:]), "--json"
    )
    assert json.loads(output) == unknown


def test_the_test_split_leaves_no_trace_in_the_model(opened, graph, tmp_path):
    cpu, kind = Runtime(threads=1, device="cpu"), opened.result.kind
    first = opened.result
    if RUNTIME.use_torch().type != "cpu":
        first = trained(kind, graph.result.path, tmp_path / "first", cpu)
    other = write_graph(tmp_path, [("Aaron", "admires", "person1"), ("town1", "in", "country2")])
    second = trained(kind, other, tmp_path / "second", cpu)
    assert first.files.keys() == second.files.keys()
    assert (first.settings, first.details) == (second.settings, second.details)
    # The held-out triples, which only `complete` reads, show in the lists of sizes and checksums.
    for name in filterfalse(re.compile(rf"{HELD_OUT}|nextword\.(json|sfv)").search, first.files):
        assert (first.path / name).read_bytes() == (second.path / name).read_bytes()


def test_another_split_of_the_same_triples_is_refused(opened, tmp_path):
    source = write_triples(tmp_path / "facts.tsv", towns())
    other = build_graph(source, tmp_path / "graph", Settings())
    with pytest.raises(NextwordError, match="another split"):
        evaluate_graph(opened.result, other, "test", RUNTIME)
    with pytest.raises(NextwordError, match="another split"):
        train("triple-mix", other.result.path, tmp_path / "mix", bases=[opened.result.path] * 2)


@pytest.mark.parametrize("kind", ["complex", "plausibility"])
def test_the_program_makes_the_same_bytes_in_a_process_of_its_own(kind, graph, tmp_path):
    here = trained(kind, graph.result.path, tmp_path / "here", Runtime(threads=1, device="cpu"))
    options = ["--threads=1", "--device=cpu", *(f"--set={k}={v}" for k, v in SMALL[kind].items())]
    command = ["train", kind, graph.result.path, "-o", tmp_path / "there", *options]
    subprocess.run([sys.executable, "-m", "nextword", *command], check=True)
    for name in here.files:
        assert (here.path / name).read_bytes() == (tmp_path / "there" / name).read_bytes()


def test_two_processes_train_one_model(graph, tmp_path):
    runtime = Runtime(threads=2, device="cpu", devices=2)
    shared = trained("complex", graph.result.path, tmp_path / "model", runtime)
    assert evaluate_graph(shared, graph, "test", RUNTIME)["mrr"] > 0.5


@pytest.mark.parametrize("kind", ["family-net", "complex", "path-net", "plausibility"])
def test_a_huge_learning_rate_stops_and_writes_nothing(kind, graph, tmp_path):
    settings = SMALL[kind] | {"learning_rate": 1e6}
    with pytest.raises(NextwordError, match="learning_rate"):
        train(kind, graph.result.path, tmp_path / "model", settings, RUNTIME)
    assert not (tmp_path / "model").exists()
