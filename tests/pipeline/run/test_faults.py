"""Each fault gets a message that says what to do, and loses no finished work."""

import json
import os
import resource
import shutil
import signal
import time

import pytest

from nextword.pipeline.locks import hold_project, try_lock
from nextword.pipeline.project.verify import verify
from tests.pipeline.projects import REPORT, TRIGRAM, WRITING


def wait_until(happened, process):
    while not happened():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)


def kill_when(project, happened):
    process = project.start("snakemake")
    wait_until(happened, process)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


def test_killed_at_several_moments_it_ends_as_an_unbroken_run(project):
    unbroken = project.contents("data/models"), (project / "reports/metrics.json").read_bytes()
    project.run("rm -r data/models data/scores data/report reports/metrics.json")
    for sign in ("data/models/.*.building", "data/scores/.*.building", "data/.report.building"):
        kill_when(project, lambda sign=sign: any(project.path.glob(sign)))
    assert project.built_by("snakemake") <= REPORT
    assert project.contents("data/models") == unbroken[0]
    assert (project / "reports/metrics.json").read_bytes() == unbroken[1]


def test_a_write_that_fails_keeps_the_old_model_and_the_next_run_goes_on(project):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    project.edit("order: 3", "order: 8")
    receipt = project.build_here("corpus")["data/models/trigram"].receipt
    old = project.contents("data/models")
    job = f"nextword step train {receipt} --threads 1 --mem-mb 1000 --gpus 0"
    assert "Traceback" not in project.run(job, fails=True, preexec_fn=limit_files)
    assert project.contents("data/models") == old
    assert project.built_by() == TRIGRAM | REPORT


def test_a_failure_is_the_last_thing_shown_and_stops_no_other_model(project):
    project.edit("order: 2", "order: 1")
    project.edit("order: 3", "order: 4")
    (project / "data/models/trigram/notes.txt").write_text("mine")
    output = project.run("snakemake", fails=True)
    assert "holds 'notes.txt'" in "\n".join(output.splitlines()[-12:])
    assert "FAILED" in output and "Traceback" not in output and "nextword step" not in output
    (project / "data/models/trigram/notes.txt").unlink()
    assert project.built_by() == TRIGRAM | REPORT


def flip_a_byte(path):
    status, content = path.stat(), bytearray(path.read_bytes())
    content[-1] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_damaged_result_stops_the_run_until_it_is_restored(project):
    project.run("snakemake --until corpus")
    flip_a_byte(project / "data/models/bigram/counts.npy")
    output = project.run("snakemake", fails=True)
    assert "'data/models/bigram' is damaged: counts.npy" in output
    assert "Traceback" not in output
    project.run("dvc checkout --force data/models/bigram")
    assert {row["state"] for row in verify([project / "data/models"])} == {"ok"}


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda p: flip_a_byte(p / "data/corpus/test.npy"), "data/corpus"),
        (lambda p: (p / "data/models/bigram/vocabulary.txt").unlink(), "data/models/bigram"),
        (lambda p: p.receipt("data/scores/bigram").write_text("{"), "data/scores/bigram"),
        (lambda p: p.receipt("data/scores/bigram").unlink(), "data/scores/bigram"),
        (lambda p: p.edit("perplexity", "p", "reports/metrics.json"), "reports/metrics.json"),
    ],
)
def test_verify_names_just_what_is_wrong(inside, cli, damage, named):
    assert {row["state"] for row in json.loads(cli("verify", "--json"))} == {"ok"}
    damage(inside)
    assert [row["result"] for row in verify() if row["state"] != "ok"] == [named]
    assert "1 of 6 results" in cli("verify", fails=True)


def test_a_model_trained_by_hand_in_a_project_is_verified_too(inside, cli):
    for out in ("data/models/by-hand", "mine/model"):
        cli("train", "ngram", "data/corpus", "-o", out)
    assert [row["state"] for row in verify()] == ["ok"] * 8
    flip_a_byte(inside / "mine/model/entries.npy")
    assert [row["result"] for row in verify() if row["state"] != "ok"] == ["mine/model"]


def test_a_model_can_be_verified_wherever_it_is_copied(project, tmp_path, cli):
    copy = shutil.copytree(project / "data/models/bigram", tmp_path / "copy")
    assert "ok" in cli("verify", copy)
    flip_a_byte(copy / "counts.npy")
    assert "1 of 1 results" in cli("verify", copy, fails=True)


def test_a_mistake_in_the_parameters_is_one_line_before_any_job(project):
    assert "only from params.yaml" in project.run("snakemake --config order=2", fails=True)
    project.edit("order: 3", "ordr: 3")
    assert project.run("snakemake", fails=True).splitlines()[1:] == [
        "nextword: params.yaml: Unknown setting 'models.trigram.ordr': did you mean 'order'?"
    ]


def test_edited_scores_are_written_again(project):
    project.edit("perplexity", "better", "reports/metrics.json")
    assert project.announced() == [WRITING]


def test_a_second_run_in_the_folder_is_refused(inside):
    with hold_project():
        assert "Another run is at work" in inside.run("snakemake", fails=True)


def test_an_edit_during_a_run_changes_no_step_and_is_not_recorded(project):
    recorded = (project / "dvc.lock").read_bytes()
    project.edit("order: 2", "order: 1")
    # The job waits for this lock, as it would for one that had outlived a killed run.
    with try_lock(project / ".nextword/jobs/train.bigram.lock"):
        process = project.start("dvc repro")
        while "Waiting for a job" not in (line := process.stdout.readline()):
            assert line
        project.edit("order: 1", "order: 5")
    assert "params.yaml was edited during the run" in process.communicate()[0]
    assert process.returncode != 0
    assert (project / "dvc.lock").read_bytes() == recorded
    assert json.loads(project.receipt("data/models/bigram").read_bytes())["settings"]["order"] == 1
