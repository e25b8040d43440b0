"""Projects in oddly named folders, and projects that are moved."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from mlflow import MlflowClient
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from nextword.pipeline.timings import Journal, Timing
from nextword.pipeline.tracking.runs import open_tracking


@pytest.fixture
def enter(monkeypatch):
    unset = ("MLFLOW_TRACKING_URI", "DVC_ROOT")
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if k not in unset})

    def enter(folder):
        folder.mkdir(exist_ok=True)
        monkeypatch.chdir(folder)
        return folder

    return enter


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    """A project's place, and its database with one run, made by the calls of version 0.1.0."""
    old = tmp_path_factory.mktemp("first") / "old home"
    uri = f"sqlite:///{old / 'mlflow.db'}"
    SqlAlchemyStore(uri, str(old / "mlruns"))
    client = MlflowClient(uri)
    experiment = client.create_experiment("text", (old / "mlruns").as_uri())
    run = client.create_run(experiment, tags={"model": "early"})
    client.log_text(run.info.run_id, "early", "figure.txt")
    client.create_experiment("another's", "/srv/mlruns/7")
    return old, old.rename(old.with_name("kept"))


def log(model):
    """Logs a run with one artifact, which holds its name."""
    journal = Journal(Path(f"{model}.jsonl"))
    journal.begin(Timing(model, "0" * 12, "text"))
    journal.add({"step": 1, "loss": 2.0})
    with open_tracking() as tracking:
        tracking.log_unfinished(journal, "KILLED")
        (run,) = tracking.client.search_runs(["1"], f"tags.model = '{model}'")
        tracking.client.log_text(run.info.run_id, model, "figure.txt")


def artifacts():
    """The file that each run points at, by its text."""
    with open_tracking() as tracking:
        runs = [run.info.run_id for run in tracking.client.search_runs(["1"])]
        return sorted(
            Path(tracking.client.download_artifacts(run, "figure.txt", ".")).read_text()
            for run in runs
        )


def stored(project):
    return sorted(path.read_text() for path in (project / "mlruns").rglob("figure.txt"))


def test_a_folder_may_have_any_name(enter, tmp_path):
    project = enter(tmp_path / 'Ann\'s "a :b" 100%25 #1; é? \\ & ')
    log("net")
    assert list(tmp_path.iterdir()) == [project]
    assert {path.name for path in project.iterdir()} == {
        ".nextword",
        "mlflow.db",
        "mlruns",
        "net.jsonl",
    }
    assert artifacts() == stored(project) == ["net"]


def test_a_moved_project_keeps_its_artifacts_and_leaves_its_old_place(
    first_release, enter, tmp_path
):
    old, kept = first_release
    new = enter(shutil.copytree(kept, tmp_path / "what's new?"))
    log("late")
    newer = enter(new.rename(tmp_path / "newer"))
    log("later")
    assert not old.exists() and not new.exists()
    assert artifacts() == stored(newer) == ["early", "late", "later"]
    with closing(sqlite3.connect("mlflow.db")) as database:
        places = dict(database.execute("SELECT name, artifact_location FROM experiments"))
    root = (newer / "mlruns").as_uri()
    assert places == {"Default": f"{root}/0", "text": root, "another's": "/srv/mlruns/7"}


def test_a_copy_writes_nothing_into_its_original_but_finds_what_was_left_there(
    first_release, enter, tmp_path
):
    original = enter(shutil.copytree(first_release[1], tmp_path / "original"))
    log("late")
    copy = enter(tmp_path / "copy")
    shutil.copy(original / "mlflow.db", copy)
    log("copied")
    assert (stored(original), stored(copy)) == (["early", "late"], ["copied"])
    assert artifacts() == ["copied", "early", "late"]


def test_a_shared_database_follows_only_the_project_that_moved(first_release, enter, tmp_path):
    first = enter(shutil.copytree(first_release[1], tmp_path / "first"))
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{shutil.move('mlflow.db', tmp_path)}"
    log("late")
    enter(tmp_path / "second")
    log("second")
    moved = enter(first.rename(tmp_path / "moved"))
    log("later")
    assert not first.exists()
    assert artifacts() == stored(moved) == ["early", "late", "later", "second"]
