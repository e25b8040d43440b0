"""Snakemake and DVC share one graph: neither redoes the other's work, and neither misses any."""

import json
import re
import shutil
from pathlib import Path

import pytest

from nextword.pipeline.plan.imports import PACKAGE
from nextword.pipeline.receipts import make_receipt, read_upstream, write_receipt
from nextword.pipeline.run.job import saved_plan
from nextword.verbs.train import train
from tests.pipeline.projects import BIGRAM, CORPUS, REPORT, TRIGRAM, Project, text

EVERYTHING = CORPUS | BIGRAM | TRIGRAM | REPORT
NOTHING = set()


def test_each_tool_accepts_the_others_work_and_follows_a_changed_key(project):
    assert "Nothing to be done" in project.run("snakemake")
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


def test_no_commit_holds_a_word_of_the_users(project):
    (project / "text.txt").write_text(text().replace("cat", "zyzzyva"))
    project.run("dvc exp run --temp --name queued -S models.trigram.order=4")
    project.run("dvc exp apply queued && dvc add text.txt")
    project.commit()
    assert "zyzzyva" in (project / "data/models/trigram/vocabulary.txt").read_text()
    history = project.run("git log --all --patch --text")
    assert "zyzzyva" not in history
    assert all(f"+++ b/{name}" in history for name in ("dvc.lock", "sources.lock", "text.txt.dvc"))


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
    assert clone.built_by("dvc repro") == BIGRAM | REPORT
    assert clone.metrics["bigram"]["perplexity"] > project.metrics["bigram"]["perplexity"]


def test_an_edited_input_reruns_everything_and_gives_the_same_bytes_when_put_back(project):
    models, metrics = project.contents("data/models"), project.metrics
    (project / "text.txt").write_text(text(seed=1))
    assert project.built_by("dvc repro") == EVERYTHING
    assert project.metrics != metrics

    (project / "text.txt").write_text(text())
    assert project.built_by("snakemake") == EVERYTHING
    assert project.contents("data/models") == models
    project.run("git diff --exit-code reports/metrics.json")


@pytest.mark.parametrize("tool", ["snakemake", "dvc repro"])
def test_an_edited_source_file_reruns_the_steps_that_run_it(project, tmp_path, tool):
    shutil.copytree(PACKAGE, tmp_path / "src/nextword")
    project.env["PYTHONPATH"] = str(tmp_path / "src")
    with (tmp_path / "src/nextword/report/publish.py").open("a") as file:
        file.write("EDITED = True\n")
    with (tmp_path / "src/nextword/ngram/kind.py").open("a") as file:
        file.write("# A remark.\n")
    assert project.built_by(tool) == REPORT


def test_the_manuals_own_rule_runs_again_just_when_its_model_changes(project):
    manual = (Path(__file__).parents[3] / "docs/experiments.md").read_text()
    rules = manual.partition("```python\n")[2].partition("```")[0]
    (project / "workflow/local").mkdir()
    (project / "workflow/local/mine.smk").write_text(rules.replace("kneser-ney", "trigram"))
    exported, words = project / "exports/trigram.arpa", project / "exports/words.txt"
    assert project.built_by("snakemake") == NOTHING
    assert "ngram 3=" in exported.read_text()
    assert words.read_text().split() == sorted(words.read_text().split()) != []
    stamps = exported.stat().st_mtime_ns, words.stat().st_mtime_ns

    project.edit("order: 2", "order: 1")
    project.run("snakemake")
    assert (exported.stat().st_mtime_ns, words.stat().st_mtime_ns) == stamps
    project.edit("order: 3", "order: 4")
    project.run("dvc repro")
    assert "ngram 4=" in exported.read_text()
    assert words.stat().st_mtime_ns == stamps[1]
    project.edit("  trigram:", "  renamed:")
    assert "params.yaml does not build" in project.run("snakemake -n", fails=True)


def test_a_forced_step_takes_its_readers_along_whatever_the_file_times(project):
    project.run("touch data/corpus/*.json")
    receipt = project.receipt("data/models/bigram").relative_to(project.path)
    assert project.built_by(f"snakemake --forcerun {receipt}") == BIGRAM | REPORT


def test_no_run_ends_with_the_scores_of_a_model_that_came_out_otherwise(inside):
    """As if the model had been trained again on another device, and nothing else had run."""
    before = inside.metrics
    retrain_otherwise(inside, "data/models/bigram")
    assert "stale" in inside.run("nextword verify", fails=True)
    assert inside.built_by("dvc repro") == {"data/scores/bigram"} | REPORT
    assert inside.metrics["bigram"]["perplexity"] > before["bigram"]["perplexity"]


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
    assert len(announced(project.run("snakemake -n"))) == len(EVERYTHING)
    project.run("nextword clean --dry-run && dvc repro --dry")
    assert project.stamps() == before


@pytest.mark.parametrize("options", ["", "--forcerun corpus"])
def test_a_dry_run_writes_nothing_and_announces_what_the_run_builds(inside, options):
    retrain_otherwise(inside, "data/models/bigram")
    inside.edit("order: 3", "order: 4")
    before = inside.stamps()
    planned = announced(inside.run(f"snakemake -n {options}"))
    inside.run("nextword clean --dry-run && dvc repro --dry")
    assert inside.stamps() == before
    expected = EVERYTHING if options else {"data/scores/bigram"} | TRIGRAM | REPORT
    assert inside.built_by(f"snakemake {options}") == expected
    assert len(planned) == len(expected)


def announced(output):
    return re.findall(r"^Job [1-9]\d*: ", output, re.MULTILINE)


def test_a_removed_model_leaves_the_report_and_can_be_cleared(inside, cli):
    inside.edit("  bigram: {kind: ngram, order: 2}\n", "")
    assert inside.built_by("snakemake") == REPORT
    assert list(inside.metrics) == ["trigram"]

    cli("train", "ngram", "data/corpus", "-o", "data/models/by-hand")
    (inside / "data/scores/bigram/notes.txt").write_text("mine")
    assert json.loads(cli("clean", "--dry-run", "--json")) == [
        {"would remove": "data/models/bigram"}
    ]
    cli("clean")
    assert {path.name for path in (inside / "data/models").iterdir()} == {"trigram", "by-hand"}
    assert (inside / "data/scores/bigram/notes.txt").exists()
