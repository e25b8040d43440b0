import io
import tarfile
import zipfile

import pytest

from nextword.base.errors import NextwordError
from nextword.data.sources import archives
from nextword.data.sources.archives import is_archive, unpack, unpacked


def write_tar(path, files):
    with tarfile.open(path, "w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return path


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in files.items():
            bundle.writestr(name, content)
    return path


either_format = pytest.mark.parametrize("write", [write_tar, write_zip])


@either_format
def test_files_are_unpacked_without_litter(tmp_path, write):
    files = {"./set/train.txt": b"a", "set/._train.txt": b"x", "__MACOSX/set/b": b"x"}
    with unpacked(write(tmp_path / "bundle", files)) as folder:
        assert [p.relative_to(folder).as_posix() for p in folder.rglob("*.*")] == ["set/train.txt"]
        assert (folder / "set/train.txt").read_bytes() == b"a"
    assert not folder.exists()


def test_other_paths_pass_through(tmp_path):
    (tmp_path / "a.txt").write_text("PK is a name")
    for path in (tmp_path, tmp_path / "a.txt"):
        assert not is_archive(path)
        with unpacked(path) as same:
            assert same == path


@either_format
def test_nothing_lands_outside(tmp_path, write):
    for name in ("../escaped", str(tmp_path / "escaped"), "a/../../escaped", "..\\escaped"):
        with pytest.raises(NextwordError, match="unsafe"):
            unpack(write(tmp_path / "bundle", {name: b"x"}), tmp_path / "out")
    assert not (tmp_path / "escaped").exists()


def test_links_are_not_made(tmp_path):
    link = tarfile.TarInfo("door")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    with tarfile.open(tmp_path / "bundle", "w") as tar:
        tar.addfile(link)
        tar.addfile(tarfile.TarInfo("door/escaped"), io.BytesIO())
    assert unpack(tmp_path / "bundle", tmp_path / "out") == [tmp_path / "out/door/escaped"]
    assert not (tmp_path / "escaped").exists()


@either_format
def test_an_archive_that_swells_is_refused_before_it_is_written(tmp_path, write, monkeypatch):
    monkeypatch.setattr(archives, "_ALLOWANCE", 0)
    with pytest.raises(NextwordError, match="times its own size"):
        unpack(write(tmp_path / "bundle", {"zeros": bytes(2**21)}), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@either_format
def test_a_cut_archive_is_refused(tmp_path, write):
    path = write(tmp_path / "bundle", {"a": bytes(range(256)) * 99})
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(NextwordError, match="cut short"):
        unpack(path, tmp_path / "out")
