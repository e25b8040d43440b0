import os

import pytest

from nextword.pipeline.locks import wait_for_lock
from tests.pipeline.projects import BIGRAM, CORPUS, REPORT, TRIGRAM, Project


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """Gives the project that `build` makes, running it once for all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def get(build):
        path = shared / build.__name__
        with wait_for_lock(path.with_suffix(".lock")):
            if not path.with_suffix(".done").exists():
                build(path)
                path.with_suffix(".done").touch()
        return Project(path)

    return get


def two_ngrams(path):
    project = Project.new(path)
    assert project.built_by("dvc repro > first-run.txt 2>&1") == CORPUS | BIGRAM | TRIGRAM | REPORT
    project.commit()


@pytest.fixture
def project(built_once, tmp_path):
    """A copy of a project that has run from cold, and is committed."""
    return built_once(two_ngrams).copy(tmp_path / "project")


@pytest.fixture
def inside(project, monkeypatch):
    """The same, as the current folder."""
    monkeypatch.chdir(project.path)
    return project
