import bz2
import gzip
import lzma
import random

import pytest

from nextword.base.errors import NextwordError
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


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(tmp_path, encoding):
    (tmp_path / "a").write_bytes("café au lait".encode(encoding))
    with pytest.raises(NextwordError, match="not UTF-8"), open_text(tmp_path / "a") as file:
        file.read()


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(NextwordError, match="There is no file"):
        read(tmp_path / "absent")
    with pytest.raises(NextwordError, match="is a folder"):
        read(tmp_path)


def test_plain_name(tmp_path):
    assert plain_name(tmp_path / "a.csv.GZ") == plain_name(tmp_path / "a.csv") == "a.csv"
