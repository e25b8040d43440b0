import bz2
import gzip
import lzma
import random

import pytest

from nextword.base.errors import NextwordError
from nextword.data.sources import files
from nextword.data.sources.files import open_bytes, open_text, plain_name

COMPRESSORS = {"bz2": bz2.compress, "gz": gzip.compress, "xz": lzma.compress}
TEXT = " ".join(map(str, random.Random(0).choices(range(9999), k=5000))).encode()


def read(path, threads=1):
    with open_bytes(path, threads) as file:
        return file.read()


@pytest.mark.parametrize("compress", [bytes, *COMPRESSORS.values()])
def test_the_format_comes_from_the_content_and_streams_may_be_joined(tmp_path, compress):
    path = tmp_path / "misnamed.txt"
    path.write_bytes(compress(TEXT) + compress(b"") + compress(b" end"))
    assert read(path) == TEXT + b" end"


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("kind", COMPRESSORS)
def test_a_file_that_is_cut_anywhere_is_refused(tmp_path, kind, threads):
    path = tmp_path / f"text.{kind}"
    whole = COMPRESSORS[kind](TEXT)
    for size in [6, 20, len(whole) // 2, *range(len(whole) - 12, len(whole))]:
        path.write_bytes(whole[:size])
        with pytest.raises(NextwordError, match=rf"text\.{kind}' is cut short"):
            read(path, threads)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("kind", COMPRESSORS)
def test_a_changed_byte_is_refused(tmp_path, kind, threads):
    data = bytearray(COMPRESSORS[kind](TEXT))
    data[len(data) // 2] ^= 1
    (tmp_path / "text").write_bytes(data)
    with pytest.raises(NextwordError, match="damaged"):
        read(tmp_path / "text", threads)


def test_text_loses_its_byte_order_mark_and_carriage_returns(tmp_path):
    (tmp_path / "a").write_bytes("\ufeffcafé\r\nthé\r\n".encode())
    with open_text(tmp_path / "a") as file:
        assert list(file) == ["café\n", "thé\n"]


def read_text(path, encoding=None):
    with open_text(path, encoding=encoding) as file:
        return file.read()


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "text", ["café au lait\n", "a plain line\n" * 99_999 + "O’Neil, 5 €\n"], ids=len
)
@pytest.mark.parametrize(
    ("encoding", "mark", "said"),
    [
        ("utf-8", "", None),
        ("utf-8", "\ufeff", None),
        ("utf-16-le", "\ufeff", "utf-16"),
        ("utf-16-be", "\ufeff", "utf-16"),
        ("utf-16-le", "", "utf-16"),
        ("cp1252", "", "windows-1252"),
    ],
)
def test_text_from_windows_is_read_and_its_encoding_said(
    tmp_path, caplog, compress, text, encoding, mark, said
):
    (tmp_path / "a").write_bytes(compress((mark + text).encode(encoding)))
    assert read_text(tmp_path / "a") == text
    assert f"read as {said}" in caplog.text.lower() if said else not caplog.text


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "utf-16-be"])
def test_a_named_encoding_is_taken_even_across_pieces(tmp_path, monkeypatch, caplog, encoding):
    monkeypatch.setattr(files, "_SAMPLE_BYTES", 4)
    (tmp_path / "a").write_bytes("Москва".encode(encoding))
    assert read_text(tmp_path / "a", encoding) == "Москва"
    assert not caplog.text


def test_an_opening_in_ascii_is_utf_8(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(files, "_SAMPLE_BYTES", 999)
    text = "Source,Target,Type,Label\n" + "p41,p2,Directed,likes\n" * 99 + "Zoë"
    (tmp_path / "a").write_bytes(text.encode())
    assert (read_text(tmp_path / "a"), caplog.text) == (text, "")


def test_a_wrong_or_unknown_encoding_is_refused(tmp_path):
    (tmp_path / "a").write_bytes("café au lait".encode("cp1252"))
    with pytest.raises(NextwordError, match=r"not UTF-8 text.*--encoding"):
        read_text(tmp_path / "a", "utf-8")
    for name in ("klingon", "hex"):
        with pytest.raises(NextwordError, match=f"no encoding '{name}'"):
            read_text(tmp_path / "a", name)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(NextwordError, match="There is no file"):
        read(tmp_path / "absent")
    with pytest.raises(NextwordError, match="is a folder"):
        read(tmp_path)


def test_plain_name(tmp_path):
    assert plain_name(tmp_path / "a.csv.GZ") == plain_name(tmp_path / "a.csv") == "a.csv"


@pytest.mark.parametrize("sample", [8, 9, 10, 999])
def test_utf_8_may_be_cut_within_a_character(tmp_path, monkeypatch, caplog, sample):
    monkeypatch.setattr(files, "_SAMPLE_BYTES", sample)
    monkeypatch.setattr(files, "_CHECKED_BYTES", 4)
    (tmp_path / "a").write_bytes("東京は晴れ".encode())
    assert (read_text(tmp_path / "a"), caplog.text) == ("東京は晴れ", "")


def test_a_last_byte_may_be_the_only_one_that_is_not_utf_8(tmp_path):
    (tmp_path / "a").write_bytes("un café".encode("cp1252"))
    assert read_text(tmp_path / "a") == "un café"


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("encoding", "sample"), [(None, 9999), (None, 20), ("utf-8", 9999)])
def test_a_stray_byte_in_utf_8_is_refused_by_its_line(
    tmp_path, monkeypatch, compress, end, encoding, sample
):
    monkeypatch.setattr(files, "_SAMPLE_BYTES", sample)
    good = f"It’s a plain line.{end}".encode()
    (tmp_path / "a").write_bytes(compress(good * 40 + b"caf\xe9 " + good * 9))
    with pytest.raises(NextwordError, match=r"not UTF-8 text at line 41 \(byte 0xE9\)"):
        read_text(tmp_path / "a", encoding)


def test_windows_1252_may_hold_a_character_of_utf_8_by_chance(tmp_path):
    text = "Er sagte „Gruß“ zu ihr.\n" + "Die Bäume blühen schön am Fluß.\n" * 9
    (tmp_path / "a").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "a") == text
