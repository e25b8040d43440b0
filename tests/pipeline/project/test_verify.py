"""Results outside any project. Those inside one are in run/test_faults.py."""

import json
import tarfile
from pathlib import Path

import pytest

from nextword.pipeline.project.verify import verify
from nextword.store.results import CHECKED_ON_OPENING, building, open_result


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def states(*folders):
    return {row["result"]: row["state"] for row in verify(list(map(Path, folders)))}


def test_damage_is_found_in_a_file_too_large_to_check_on_opening(cli):
    for name, size in (("large", CHECKED_ON_OPENING + 1), ("small", 1)):
        with (
            building(Path("models", name), "model", "toy", {}) as draft,
            (draft.path / "zeros").open("wb") as file,
        ):
            file.truncate(size)
    assert [row["state"] for row in json.loads(cli("verify", "--json"))] == ["ok", "ok"]
    with Path("models/large/zeros").open("r+b") as file:
        file.seek(CHECKED_ON_OPENING)
        file.write(b"1")
    assert open_result(Path("models/large")).kind == "toy"
    assert states("models") == {"models/large": "damaged", "models/small": "ok"}
    assert "1 of 1 results" in cli("verify", "models/large", fails=True)


@pytest.mark.parametrize("name", ["nextword.json", "nextword.sfv", "counts.npy"])
def test_a_lost_file_is_damage(tiny_corpus, cli, name):
    cli("train", "ngram", tiny_corpus, "-o", "model")
    Path("model", name).unlink()
    assert states() == {"model": "damaged"}


def test_what_cannot_be_checked_does_not_pass(cli):
    assert "no result in this folder" in cli("verify", fails=True)
    assert "1 of 1 results" in cli("verify", "absent", fails=True)
    with tarfile.open(Path(__file__).parents[2] / "releases/format-1.tar.xz") as archive:
        archive.extractall(filter="data")
    assert states("kneser-ney") == {"kneser-ney": "unknown"}
