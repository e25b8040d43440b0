"""What each release stored opens, whole, and gives the answers that it gave then."""

import json
import shlex
import tarfile
from pathlib import Path

import pytest

from nextword.store.results import DESCRIPTION, open_result
from nextword.verbs.kinds import KINDS

RELEASES = sorted(Path(__file__).parent.glob("format-*.tar.xz"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def assert_holds(now, then, where):
    """An answer may gain keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{where}: {key}")
    elif isinstance(then, list):
        for new, old in zip(now, then, strict=True):
            assert_holds(new, old, where)
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=1e-4, abs=1e-6), where
    else:
        assert now == then, where


def test_every_question_gets_the_same_answer(release, cli):
    for question, answer in json.loads(Path("answers.json").read_text()).items():
        lines = cli(*shlex.split(question), "--json").splitlines()
        assert_holds([json.loads(line) for line in lines], answer, question)


def test_every_result_opens_and_its_kind_is_still_known(release):
    results = [open_result(path.parent) for path in Path().rglob(DESCRIPTION)]
    assert {result.kind for result in results if result.type == "model"} <= KINDS.keys()
    assert {result.type for result in results} == {
        *("download", "articles", "part", "corpus", "graph", "tree", "model"),
        *("scores", "rescoring", "report"),
    }


def test_new_models_are_built_on_stored_results(release, cli):
    cli("train", "ngram", "corpus", "-o", "again", "--set", "order=4")
    assert Path("again/entries.npy").read_bytes() == Path("kneser-ney/entries.npy").read_bytes()
    cli("mix", "again", "nplm-tree", "--corpus", "corpus", "-o", "mixed")
    cli("train", "hlbl", "corpus", "--tree", "learned", "-o", "hlbl", "--set", "max_epochs=1")
    assert open_result(Path("hlbl")).settings["max_epochs"] == 1
