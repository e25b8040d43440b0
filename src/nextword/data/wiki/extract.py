"""`extract`: dumps in, one line of JSON an article out, in the dumps' order."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, Any

import msgspec

from nextword.data.sources.files import COMPRESSED_SUFFIXES, refuse_other_file
from nextword.data.sources.formats import EXTRACTED
from nextword.data.wiki.articles import read_articles
from nextword.data.wiki.dump import Batch, find_dumps
from nextword.data.wiki.settings import Settings
from nextword.data.wiki.stream import Pass
from nextword.data.wiki.tally import Tally, write_summary
from nextword.store.replace import replacing_file
from nextword.store.runtime import Runtime

_FIRST_RECORD = EXTRACTED + rb'(?:[^"\\]++|\\.)*+","language":"[\w-]+"\}\n'


def extract(
    dumps: Sequence[Path], out: Path, settings: Settings, runtime: Runtime
) -> dict[str, Any]:
    """Write the articles of `dumps`, files or folders, to `out`. Returns the data card's counts."""
    reading = Pass(find_dumps(dumps), settings, runtime.threads)
    with replacing_file(out, reading.dumps) as scratch:
        refuse_other_file(out, "articles", _FIRST_RECORD, 16 << 20)
        with _create(scratch) as file, closing(reading.map(_lines, "Extracting")) as lines:
            file.writelines(lines)
    summary = reading.summary()
    if out.is_file():
        write_summary(out, summary)
    return summary


def _lines(settings: Settings, limit: int | None, batch: Batch) -> tuple[bytes, Tally]:
    articles, tally = read_articles(batch, settings, limit)
    return msgspec.json.Encoder().encode_lines(articles), tally


def _create(path: Path) -> IO[bytes]:
    if path.suffix not in COMPRESSED_SUFFIXES:
        return path.open("wb")
    from xopen import xopen

    return xopen(path, "wb", threads=0)
