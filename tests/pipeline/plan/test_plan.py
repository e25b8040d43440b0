"""A fingerprint changes with whatever shapes its result, and with nothing else."""

import importlib.util
import json
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from nextword.base.errors import NextwordError
from nextword.pipeline import resources
from nextword.pipeline.digests import Checksums
from nextword.pipeline.plan import step_code
from nextword.pipeline.plan.imports import PACKAGE
from nextword.pipeline.plan.planner import plan_project
from nextword.pipeline.plan.step_code import code_of, is_neural, shaping_code
from nextword.verbs.kinds import KINDS
from tests.data.wiki.dumps import dump, mills

ROOT = Path(__file__).parents[3]
PARAMS = """\
corpus: {source: dump, min_count: 2, style: written}
graph: {source: family-trees}
trees:
  random: {kind: random}
  learned: {kind: learned, from: first}
models:
  kn: {kind: ngram}
  first: {kind: hlbl, tree: random, seed: 1}
  second: {kind: hlbl, tree: learned}
  rules: {kind: rules}
"""


@pytest.fixture(autouse=True)
def two_parts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DVC_ROOT", raising=False)
    Path("dump").mkdir()
    Path("dump/part1.xml").write_text(dump(mills(1, 5)))
    Path("dump/part2.xml").write_text(dump(mills(6, 9)))


def steps(params=PARAMS, cores=2):
    _, planned = plan_project(params.encode(), Checksums(), cores)
    return {step.folder.relative_to("data").as_posix(): step for step in planned}


def changed(before, after):
    """Scores and the report are left out: they follow their models."""
    differ = {name for name in after if before[name].fingerprint != after[name].fingerprint}
    return {name for name in differ if not name.startswith(("scores", "report"))}


def test_a_second_plan_is_the_same_and_imports_no_model():
    first = {name: step.fingerprint for name, step in steps().items()}
    program = f"""
import sys
from nextword.pipeline.plan.planner import Checksums, plan_project
_, steps = plan_project({PARAMS!r}.encode(), Checksums(), 2)
print(*(step.fingerprint for step in steps), "nextword.neural.hlbl.model" in sys.modules)"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == [*first.values(), "False"]


NGRAMS = [name for name, kind in KINDS.items() if kind.ngram]
WORD_MODELS = {"trees/random", "trees/learned", "models/kn", "models/first", "models/second"}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("seed: 1", "seed: 2", {"models/first", "trees/learned", "models/second"}),
        ("min_count: 2", "min_count: 3", {"corpus"} | WORD_MODELS),
        ("written", "speech", {"tokens/part-001", "tokens/part-002", "corpus"} | WORD_MODELS),
        ("family-trees}", "family-trees, seed: 4}", {"graph", "models/rules"}),
        ("{kind: ngram}", "{order: 5, kind: ngram} # the default", set()),
        ("models:", "run: {threads: 7, memory: 1G, devices: 2}\nmodels:", set()),
    ],
)
def test_a_changed_key_reaches_just_the_steps_after_it(old, new, expected):
    assert changed(steps(), steps(PARAMS.replace(old, new), cores=16)) == expected


def test_an_edited_part_is_extracted_again_alone():
    before = steps()
    Path("dump/xxwiki-multistream-index.txt").write_text("600:1:Mill 1")
    Path("dump/part2.xml").write_text(dump(mills(5, 8)))
    parts = {"articles/part-002", "tokens/part-002"}
    assert changed(before, steps()) == parts | {"corpus"} | WORD_MODELS


def test_a_dump_is_fetched_and_extracted_once_for_all_that_read_it():
    url = f"{{url: 'https://example.org/a.xml', checksum: {'a' * 32}}}"
    params = PARAMS.replace("dump,", f"{url},").replace("family-trees", url)
    planned = steps(params + f"corpora: {{pieces: {{source: {url}, units: subwords}}}}")
    rules = [step.rule for step in planned.values()]
    assert [rules.count(rule) for rule in ("fetch", "extract", "facts", "corpus")] == [1, 1, 1, 2]
    assert planned["facts/graph"].upstream == planned["articles/part-001"].upstream


def test_the_first_articles_of_a_dump_are_taken_by_one_job():
    planned = steps(PARAMS + "extract: {max_articles: 7}\n")
    assert "articles/part-002" not in planned
    assert len(planned["articles/part-001"].all_inputs) == 2


def test_an_input_that_is_moved_or_absent_keeps_its_fingerprint():
    before = steps()
    Path("dump").rename("moved")
    assert changed(before, steps()) == set()
    assert changed(before, steps(PARAMS.replace("source: dump", "source: moved"))) == set()


def test_a_missing_input_or_a_damaged_lock_is_named():
    shutil.rmtree("dump")
    with pytest.raises(NextwordError, match="no file or folder 'dump'"):
        steps()
    Path("sources.lock").write_text("<<<<<<< HEAD")
    with pytest.raises(NextwordError, match=r"sources\.lock cannot be read"):
        steps()


def test_an_input_cannot_hold_the_results():
    with pytest.raises(NextwordError, match="holds the pipeline's own results"):
        steps(PARAMS.replace("source: dump", "source: ."))


def test_a_folder_of_texts_is_one_input_that_follows_each_file():
    Path("texts").mkdir()
    for number in range(20):
        Path(f"texts/{number}.txt").write_text("Some text.")
    params = PARAMS.replace("source: dump", "source: texts")
    before = steps(params)
    assert len(json.loads(Path("sources.lock").read_bytes())[0]["pieces"]) == 1
    Path("texts/7.txt").write_text("More text.")
    assert changed(before, steps(params)) == {"corpus"} | WORD_MODELS


def test_a_new_tokenizer_library_builds_the_corpus_again(monkeypatch):
    before, version = steps(), metadata.version
    monkeypatch.setattr(metadata, "version", lambda n: "99" if n == "opencc" else version(n))
    assert {"tokens/part-001", "corpus"} <= changed(before, steps())
    assert "models/rules" not in changed(before, steps())
    assert steps()["scores/rules"].fingerprint == before["scores/rules"].fingerprint


def test_editing_one_model_retrains_no_other():
    def trained_by(module):
        return {kind for kind in KINDS if f"nextword.{module}" in code_of("train", kind)}

    assert trained_by("neural.nplm") == {"nplm"}
    assert trained_by("neural.vectors.window.model") == {"window"}
    assert {"ngram", "serial"} <= trained_by("ngram.estimation.smoothing") <= {"serial", *NGRAMS}
    assert trained_by("triples.complex.model") == {"complex", "plausibility"}
    assert trained_by("triples.rules.model") == {"rules", "plausibility"}
    assert trained_by("training.loop") == set(filter(is_neural, KINDS))
    assert trained_by("store.results") == set(KINDS)
    assert trained_by("report.page") == set()
    assert not is_neural("ngram")


def test_files_that_the_code_reads_count_as_code():
    assert any(name.startswith("report/templates/") for name in shaping_code("report")[0])


def test_no_module_is_imported_by_a_name_that_cannot_be_followed():
    dynamic = {path for path in PACKAGE.rglob("*.py") if "import_module" in path.read_text()}
    doors = {PACKAGE / "api/caller.py", PACKAGE / "__init__.py"}
    assert dynamic - doors == {PACKAGE / "verbs/kinds.py"}


def test_the_modules_that_fingerprints_skip_exist():
    skipped = step_code._NEVER.union(*step_code._ONLY_FOR.values())
    assert [name for name in skipped if not importlib.util.find_spec(name)] == []


def test_each_rule_names_the_folders_that_its_steps_read():
    rules = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    texts = dict(re.findall(r"rule (\w+):(.*?)output:", rules, re.DOTALL))
    url = f"{{url: 'https://example.org/a.txt', checksum: {'a' * 32}}}"
    dumped = url.replace("a.txt", "a.xml")
    params = PARAMS.replace("dump,", f"[dump, {url}, {dumped}], vocab: {url},")
    params = params.replace("family-trees", url) + "  mix: {kind: mix, from: [kn, first]}\n"
    params += f"scores: {{word_sets: {url}}}\nrescore: {{nbest: {url}, tune: {url}, models: kn}}"
    params += f"\ndecode: {{emissions: {url}, models: kn}}\nexports: {{kn.arpa: kn}}\n"
    params += f"graphs: {{facts: {{source: {dumped}}}}}\n"
    params += "corpora: {again: {source: dump, vocab: [corpus, kn]}}\n"
    params = params.replace("  kn:", f"  vendor: {{source: {url}, corpus: again}}\n  kn:")
    one_part = PARAMS.replace("dump,", "dump/part1.xml,")
    planned = [*steps(params).values(), *steps(one_part).values()]
    assert {step.rule for step in planned} == texts.keys()
    for step in planned:
        named = re.findall(r'"(data/.*?)"', texts[step.rule])
        named += ["data/corpus", "data/corpora/*"] * ("*CORPORA" in texts[step.rule])
        named += ["data/graph", "data/graphs/*"] * ("*GRAPHS" in texts[step.rule])
        assert all(any(map(Path(path).parent.match, named)) for path in step.upstream), step.rule


RUN_ACTION = """
import sys
from pathlib import Path
from nextword.pipeline.run import actions
from nextword.store.runtime import Runtime

rule, settings, inputs = eval(sys.argv[1])
inputs = {role: [Path(name)] for role, name in inputs.items()}
args = actions.StepArguments(Path(rule), settings, inputs, Runtime(1), Path("keep"), print)
getattr(actions, rule)(args)
print(*(name for name, module in sys.modules.items() if not hasattr(module, "__path__")))
"""


def test_a_step_imports_nothing_that_its_fingerprint_leaves_out(tiny_corpus):
    for rule, kind, inputs in [
        ("extract", None, {"source": "dump/part1.xml"}),
        ("train", "ngram", {"data": str(tiny_corpus)}),
        ("score", "ngram", {"data": str(tiny_corpus), "model": "train"}),
    ]:
        order = repr((rule, {"kind": kind} if rule == "train" else {}, inputs))
        imported = subprocess.check_output([sys.executable, "-c", RUN_ACTION, order], text=True)
        ours = {name for name in imported.split() if name.startswith("nextword.")}
        assert ours - code_of(rule, kind) <= {"nextword.verbs.kinds"}


def test_a_job_imports_no_snakemake():
    program = "import sys, nextword.pipeline.run.job; sys.exit('snakemake' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_jobs_side_by_side_stay_within_the_machine(monkeypatch):
    small = steps(cores=8)
    assert small["models/first"].resources.threads == 1
    monkeypatch.setattr(resources, "SMALL_INPUT", 10)
    assert steps(cores=8)["articles/part-001"].resources.threads == 4
    large = steps(cores=8)["models/first"].resources
    assert large.threads == 8
    assert small["models/first"].resources.mem_mb == large.mem_mb // 8


def on_gpus(params):
    planned = {name: step.resources for name, step in steps(params).items()}
    return {name: (own.gpus, own.shares_gpu) for name, own in planned.items() if own.gpus}


def test_four_steps_of_the_default_run_take_a_gpu_and_share_it(monkeypatch):
    default = (ROOT / "params.yaml").read_text()
    monkeypatch.setattr(resources, "_gpus", lambda: ["0"])
    networks = ("nplm", "lbl", "serial", "lstm")
    assert on_gpus(default) == {f"models/{name}": (1, True) for name in networks}
    assert on_gpus(default + "run: {device: cpu}\n") == {}


def test_on_large_inputs_a_step_that_runs_such_a_model_has_a_gpu_to_itself():
    Path("large.txt").write_text("word " * 1_000_000)
    Path("large.tsv").write_text("head\trelation\ttail\n" * 200_000)
    params = PARAMS.replace("source: dump", "source: large.txt")
    params = params.replace("family-trees", "large.tsv")
    params += (
        "  net: {kind: nplm}\n  both: {kind: mix, from: [kn, net]}\n  links: {kind: complex}\n"
    )
    assert on_gpus(params + "run: {device: cuda}\n") == {
        f"{top}/{name}": (1, False)
        for top in ("models", "scores")
        for name in ("net", "both", "links")
    }


def test_a_graph_of_middle_size_shares_a_gpu():
    Path("middle.tsv").write_text("head\trelation\ttail\n" * 50_000)
    params = PARAMS.replace("family-trees", "middle.tsv") + "  links: {kind: complex}\n"
    asked = on_gpus(params + "run: {device: cuda}\n")
    assert asked == {"models/links": (1, True), "scores/links": (1, True)}


def test_every_network_takes_the_devices_that_are_asked_for():
    asked = on_gpus(PARAMS + "run: {device: cuda, devices: 2}\n")
    assert asked == {"models/first": (2, False), "models/second": (2, False)}
