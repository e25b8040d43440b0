"""`extract`: dumps in, one line of JSON an article out, in the dumps' order."""

import logging
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, Any

import msgspec

from nextword.base.errors import NextwordError
from nextword.base.parallel import map_in_processes
from nextword.base.progress import progress
from nextword.data.sources.files import COMPRESSED_SUFFIXES, refuse_other_file
from nextword.data.sources.formats import EXTRACTED
from nextword.data.wiki.articles import Settings, read_articles
from nextword.data.wiki.dump import Batch, Site, batches, find_dumps
from nextword.data.wiki.tally import Tally, write_summary
from nextword.store.replace import replacing_file
from nextword.store.runtime import Runtime

# Decompressing is about a sixth of the work.
_WORKERS_PER_DECODER = 4
_FIRST_RECORD = EXTRACTED + rb'(?:[^"\\]++|\\.)*+","language":"[\w-]+"\}\n'

log = logging.getLogger(__name__)


def extract(
    dumps: Sequence[Path], out: Path, settings: Settings, runtime: Runtime
) -> dict[str, Any]:
    """Write the articles of `dumps`, files or folders, to `out`. Returns the data card's counts."""
    dumps = find_dumps(dumps)
    with replacing_file(out, dumps) as scratch:
        refuse_other_file(out, "articles", _FIRST_RECORD, 16 << 20)
        with _create(scratch) as file:
            tally, sites = _write_articles(dumps, file, settings, runtime.threads)
        if not tally.articles:
            reasons = ", ".join(f"{reason}: {n}" for reason, n in sorted(tally.skipped.items()))
            others = " or the dumps after it" * (len(dumps) > 1)
            where = f"'{dumps[0]}'{others}" if dumps else "the input"
            hint = " See --namespaces." * ("other_namespace" in tally.skipped)
            raise NextwordError(
                f"There are no articles in {where} ({reasons or 'no pages'}).{hint}"
            )
    if any(not (settings.language or site.language) for site in sites):
        log.warning("The dump names no language, so it was read as English: see --language.")
    summary = tally.summary([_origin(site, settings) for site in sites])
    if out.is_file():
        write_summary(out, summary)
    return summary


def _write_articles(
    dumps: Sequence[Path], file: IO[bytes], settings: Settings, threads: int
) -> tuple[Tally, list[Site]]:
    total = Tally()
    sites: dict[Path, Site] = {}
    under_way: deque[Batch] = deque()

    def feed() -> Generator[Batch, None, None]:
        for path in dumps:
            for batch in batches(path, max(1, threads // _WORKERS_PER_DECODER)):
                under_way.append(batch)
                yield batch

    limit = settings.max_articles
    with (
        closing(feed()) as stream,
        closing(map_in_processes(partial(_lines, settings), stream, threads)) as results,
        progress("Extracting", limit, " articles") as bar,
    ):
        for lines, tally in results:
            batch = under_way.popleft()
            sites[batch.path] = batch.site
            if limit and total.articles + tally.articles >= limit:
                # Done again, so that the counts stop at the last article too.
                lines, tally = _lines(settings, batch, limit - total.articles)
            file.write(lines)
            total.add(tally)
            bar.update(tally.articles)
            if total.articles == limit:
                break
    return total, list(sites.values())


def _lines(settings: Settings, batch: Batch, limit: int | None = None) -> tuple[bytes, Tally]:
    articles, tally = read_articles(batch, settings, limit)
    return msgspec.json.Encoder().encode_lines(articles), tally


def _origin(site: Site, settings: Settings) -> dict[str, str | None]:
    language = settings.language_of(site)
    return {"wiki": site.wiki, "language": language, "date": site.date, "licence": site.licence}


def _create(path: Path) -> IO[bytes]:
    if path.suffix not in COMPRESSED_SUFFIXES:
        return path.open("wb")
    from xopen import xopen

    return xopen(path, "wb", threads=0)
