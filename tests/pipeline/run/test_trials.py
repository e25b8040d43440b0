"""Snakemake and DVC share one graph: neither redoes the other's work, and neither misses any."""

import json
import shutil
from pathlib import Path

from nextword.pipeline.plan.imports import PACKAGE
from nextword.pipeline.receipts import make_receipt, read_upstream, write_receipt
from nextword.pipeline.run.job import saved_plan
from nextword.verbs.train import train
from tests.pipeline.projects import (
    BIGRAM,
    CORPUS,
    REPORT,
    TRIGRAM,
    WRITING,
    Project,
    remaking,
    text,
)

EVERYTHING = CORPUS | BIGRAM | TRIGRAM | REPORT
NOTHING = set()


def test_each_tool_accepts_the_others_work_and_follows_a_changed_key(project):
    before = project.metrics
    project.edit("order: 3", "order: 4")
    assert project.built_by("snakemake") == TRIGRAM | REPORT
    assert project.built_by("dvc repro") == NOTHING
    assert project.metrics["trigram"]["perplexity"] != before["trigram"]["perplexity"]
    assert project.metrics["bigram"]["perplexity"] == before["bigram"]["perplexity"]
    assert "order: 4" in (project / "dvc.lock").read_text()

    changed = json.loads(project.run("dvc metrics diff --json"))["reports/metrics.json"]
    assert changed["trigram.perplexity"]["old"] == before["trigram"]["perplexity"]
    assert "bigram.perplexity" not in changed

    project.commit()
    project.run("git checkout --quiet HEAD~ && dvc checkout")
    assert "Nothing to be done" in project.run("snakemake")
    assert project.metrics == before


def test_a_clone_has_nothing_to_do_until_a_key_changes(project, tmp_path):
    project.run(f"dvc remote add --default store {tmp_path / 'remote'} && dvc push")
    project.run("git commit --quiet --all --message remote")
    project.run(f"git clone --quiet . {tmp_path / 'clone'}")
    clone = Project(tmp_path / "clone")
    clone.run("dvc pull")
    output = clone.run("snakemake")
    assert "Nothing to be done" in output
    assert "'text.txt' is absent" in output

    clone.edit("order: 2", "order: 1")
    assert clone.built_by() == BIGRAM | REPORT
    assert clone.metrics["bigram"]["perplexity"] > project.metrics["bigram"]["perplexity"]


def test_an_edited_input_reruns_everything_and_gives_the_same_bytes_when_put_back(project):
    models, metrics = project.contents("data/models"), project.metrics
    (project / "text.txt").write_text(text(seed=1))
    assert project.announced() == ["Building the corpus", *remaking("bigram", "trigram")]
    assert project.built_by() == EVERYTHING
    assert project.metrics != metrics

    (project / "text.txt").write_text(text())
    assert project.built_by() == EVERYTHING
    assert project.contents("data/models") == models
    project.run("git diff --exit-code reports/metrics.json")


def test_an_edited_source_file_reruns_the_steps_that_run_it(project, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "src/nextword")
    project.env["PYTHONPATH"] = str(tmp_path / "src")
    with (tmp_path / "src/nextword/report/publish.py").open("a") as file:
        file.write("EDITED = True\n")
    with (tmp_path / "src/nextword/ngram/kind.py").open("a") as file:
        file.write("# A remark.\n")
    assert project.announced() == [WRITING]


def test_the_manuals_own_rule_runs_again_just_when_its_model_changes(project):
    manual = (Path(__file__).parents[3] / "docs/experiments.md").read_text()
    rules = manual.partition("```python\nrule")[2].partition("```")[0]
    (project / "workflow/local").mkdir()
    (project / "workflow/local/mine.smk").write_text(
        "rule" + rules.replace("kneser-ney", "trigram")
    )
    sentences, words = project / "samples/sentences.txt", project / "samples/words.txt"
    assert project.built_by("snakemake") == NOTHING
    assert len(sentences.read_text().splitlines()) == 20
    assert words.read_text().split() == sorted(words.read_text().split()) != []
    stamps = sentences.stat().st_mtime_ns, words.stat().st_mtime_ns

    project.edit("order: 2", "order: 1")
    project.build_here()
    project.edit("order: 3", "order: 4")
    planned = project.run("snakemake --dry-run")
    assert "rule sentences:" in planned and "rule sorted_words:" not in planned
    project.edit("order: 4", "order: 3")
    assert "Nothing to be done" in project.run("snakemake")
    assert (sentences.stat().st_mtime_ns, words.stat().st_mtime_ns) == stamps
    project.edit("  trigram:", "  renamed:")
    assert "params.yaml does not build" in project.run("snakemake -n", fails=True)


def test_a_forced_step_and_one_that_came_out_otherwise_take_their_readers_along(inside, cli):
    """`bigram` is as if trained again on another device. No file's time counts."""
    metrics = inside.metrics
    retrain_otherwise(inside, "data/models/bigram")
    assert "2 of 6 results" in cli("verify", fails=True)
    inside.run("touch data/corpus/*.json")
    forced = f"--forcerun {inside.receipt('data/models/trigram').relative_to(inside.path)}"
    before = inside.stamps()
    assert inside.announced(forced) == sorted([*remaking("trigram"), "Scoring bigram"])
    assert len(inside.announced("--forcerun corpus")) == len(EVERYTHING)
    cli("clean", "--dry-run")
    assert inside.stamps() == before
    assert inside.built_by(f"snakemake {forced}") == {"data/scores/bigram"} | TRIGRAM | REPORT
    assert inside.metrics["bigram"]["perplexity"] > metrics["bigram"]["perplexity"]


def retrain_otherwise(project, folder):
    (step,) = (step for step in saved_plan().steps.values() if str(step.folder) == folder)
    train("ngram", project / "data/corpus", step.folder, {"order": 1})
    write_receipt(step, make_receipt(step, read_upstream(step)))


def test_a_deleted_result_that_comes_out_the_same_retrains_nothing(project):
    shutil.rmtree(project / "data/corpus")
    assert project.built_by("snakemake") == CORPUS | REPORT


def test_a_dry_run_writes_nothing_in_a_new_project(tmp_path):
    project = Project.new(tmp_path / "project")
    before = project.stamps()
    assert len(project.announced()) == len(EVERYTHING)
    project.run("nextword clean --dry-run && dvc repro --dry")
    assert project.stamps() == before


def test_a_removed_model_leaves_the_report_and_can_be_cleared(inside, cli):
    inside.edit("  bigram: {kind: ngram, order: 2}\n", "")
    assert inside.built_by() == REPORT
    assert list(inside.metrics) == ["trigram"]

    cli("train", "ngram", "data/corpus", "-o", "data/models/by-hand")
    (inside / "data/scores/bigram/notes.txt").write_text("mine")
    assert json.loads(cli("clean", "--dry-run", "--json")) == [
        {"would remove": "data/models/bigram"}
    ]
    cli("clean")
    assert {path.name for path in (inside / "data/models").iterdir()} == {"trigram", "by-hand"}
    assert (inside / "data/scores/bigram/notes.txt").exists()
