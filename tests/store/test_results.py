import binascii
import gc
import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import Vocabulary
from nextword.store.replace import beside, replacing_file
from nextword.store.results import DESCRIPTION, building, open_result

# Numbers enough for a file that is mapped, and not read.
LARGE = 300_000


def build(out, value=1, inputs=(), length=5):
    with building(out, "model", "toy", {"value": value}, inputs) as draft:
        draft.save_array("numbers", np.arange(length) * value)
        draft.save_vocabulary(Vocabulary.of(["cat", "dog"]))
    return open_result(out)


def test_a_result_replaces_an_earlier_one_and_its_receipt(tmp_path):
    build(tmp_path / "out")
    (tmp_path / "out/0123456789ab.json").write_text("{}")
    result = build(tmp_path / "out", 2)
    assert result.array("numbers").tolist() == [0, 2, 4, 6, 8]
    assert {path.name for path in tmp_path.rglob("*")} == {"out", DESCRIPTION, *result.files}


def test_a_failed_build_keeps_the_old_result(tmp_path):
    build(tmp_path / "out")
    with pytest.raises(ZeroDivisionError), building(tmp_path / "out", "model", "toy", {}):
        raise ZeroDivisionError
    assert open_result(tmp_path / "out").settings == {"value": 1}
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_kill_between_the_two_moves_loses_nothing(tmp_path):
    build(tmp_path / "out")
    beside(tmp_path / "out", "building").mkdir()
    (tmp_path / "out").rename(beside(tmp_path / "out", "building") / "old")
    with pytest.raises(ZeroDivisionError), building(tmp_path / "out", "model", "toy", {}):
        raise ZeroDivisionError
    assert open_result(tmp_path / "out").settings == {"value": 1}


@pytest.mark.parametrize("ours_too", [False, True])
def test_a_folder_with_a_users_file_is_refused(tmp_path, ours_too):
    out = tmp_path / "out"
    build(out) if ours_too else out.mkdir()
    (out / "notes.txt").write_text("mine")
    with pytest.raises(NextwordError, match=r"notes\.txt"):
        build(out)
    assert (out / "notes.txt").read_text() == "mine"


def test_the_current_folder_and_inputs_are_refused(tmp_path, monkeypatch):
    build(tmp_path / "input")
    with pytest.raises(NextwordError, match="would replace the input"):
        build(tmp_path / "input", 2, inputs=[tmp_path / "input"])
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    with pytest.raises(NextwordError, match="current folder"):
        build(Path())
    assert open_result(tmp_path / "input").settings == {"value": 1}


def test_two_builds_of_one_result_do_not_mix(tmp_path):
    with building(tmp_path / "out", "model", "first", {}):  # noqa: SIM117
        with pytest.raises(NextwordError, match="Another run"):
            build(tmp_path / "out")
    assert open_result(tmp_path / "out").kind == "first"


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    path = build(tmp_path / "out").path / DESCRIPTION
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99, "new": 1}))
    with pytest.raises(NextwordError, match=r"format 99.*upgrade"):
        open_result(tmp_path / "out")


@pytest.mark.parametrize("name", ["numbers.npy", "vocabulary.txt", DESCRIPTION])
def test_a_file_cut_short_is_named(tmp_path, name):
    path = build(tmp_path / "out").path / name
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(NextwordError, match=f"damaged: {name}"):
        open_result(tmp_path / "out")


def test_an_edited_vocabulary_is_noticed_even_unchecked(tmp_path):
    path = build(tmp_path / "out").path / "vocabulary.txt"
    path.write_text(path.read_text().replace("cat", "rat"))
    with pytest.raises(NextwordError, match="has been changed"):
        len(open_result(tmp_path / "out", checked=0).vocabulary)


def test_no_byte_of_any_file_can_change_unnoticed(tmp_path):
    with building(tmp_path / "out", "model", "outer", {}) as draft:
        draft.add_submodel(build(tmp_path / "inner"))
    for path in filter(Path.is_file, (tmp_path / "out").rglob("*")):
        intact = path.read_bytes()
        for place, byte in enumerate(intact):
            path.write_bytes(intact[:place] + bytes([byte ^ 1]) + intact[place + 1 :])
            with pytest.raises(NextwordError):
                open_result(tmp_path / "out")
        path.write_bytes(intact)
    assert open_result(tmp_path / "out").submodels[0].array("numbers")[4] == 4


def test_the_checksums_are_the_crcs_of_whole_files(tmp_path):
    result = build(tmp_path / "out", length=LARGE)
    lines = (result.path / "nextword.sfv").read_text().splitlines()
    assert lines == [
        f"{name} {binascii.crc32((result.path / name).read_bytes()):08X}"
        for name in (DESCRIPTION, "numbers.npy", "vocabulary.txt")
    ]


@pytest.mark.parametrize("length", [0, 5, LARGE])
def test_an_open_result_outlives_its_folder(tmp_path, length):
    with building(tmp_path / "out", "model", "outer", {}) as draft:
        draft.add_submodel(build(tmp_path / "inner", length=length))
    first = open_result(tmp_path / "out")
    assert first.is_in_place
    with building(tmp_path / "out", "model", "outer", {}) as draft:
        draft.add_submodel(build(tmp_path / "inner", 2, length=length))
    assert not first.is_in_place
    with building(tmp_path / "copy", "model", "outermost", {}) as draft:
        draft.add_submodel(first)
    for outer in (first, *open_result(tmp_path / "copy").submodels):
        assert np.array_equal(outer.submodels[0].array("numbers"), np.arange(length))


def test_open_results_take_few_handles_and_give_them_back(tmp_path):
    with building(tmp_path / "out", "model", "outer", {}) as draft:
        for length in [LARGE, *range(20)]:
            build(draft.next_submodel(), length=length)
    gc.collect()
    before = len(list(Path("/dev/fd").iterdir()))
    result = open_result(tmp_path / "out")
    assert len(list(Path("/dev/fd").iterdir())) == before + 1
    del result
    assert len(list(Path("/dev/fd").iterdir())) == before


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    (tmp_path / "out.txt").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing_file(tmp_path / "out.txt") as scratch:
        scratch.write_text("ne")
        raise ZeroDivisionError
    assert (tmp_path / "out.txt").read_text() == "old"
    with replacing_file(tmp_path / "out.txt") as scratch:
        scratch.write_text("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


def test_a_large_array_is_mapped_and_takes_no_memory(tmp_path):
    build(tmp_path / "large", length=1 << 21)
    tracemalloc.start()
    numbers = open_result(tmp_path / "large").array("numbers")
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most < numbers.nbytes / 4
    assert numbers[-1] == (1 << 21) - 1
