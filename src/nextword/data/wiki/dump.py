"""A MediaWiki XML dump as a stream of batches of whole pages, which workers can parse apart."""

import codecs
import logging
import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from typing import BinaryIO

from nextword.base.errors import NextwordError
from nextword.data.sources.files import open_bytes
from nextword.data.sources.signatures import DUMP_ROOT
from nextword.data.sources.source_file import natural_order, visible_files

BATCH_BYTES = 2**20
# No wiki accepts a revision of this size, so a file that has one is not read to its end.
MAX_REVISION_BYTES = 32 * 2**20

_PART_NAME = re.compile(r"(\w+-[\d-]{8,10}-[a-z-]*).*p\d+p\d+.*")
_SHARE_ALIKE = re.compile(r"<base>[^<]*\.wik(ipedia|tionary|ibooks|iquote|isource|ivoyage)\.org/")
_REVISION = re.compile(rb"<revision>.*?</revision>", re.DOTALL)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Site:
    """What a dump says of its wiki. `namespaces` maps local names, in lower case, to numbers."""

    wiki: str | None
    language: str | None
    date: str | None
    licence: str | None
    namespaces: dict[str, int] = field(hash=False)
    name: str | None = None
    # Whether the first letter of a title is always a capital.
    capital_links: bool = True


@dataclass(frozen=True)
class Batch:
    """`xml` is whole pages in UTF-8. The first batch has the dump's header before them."""

    path: Path
    site: Site
    xml: bytes


def _blocks(file: BinaryIO, size: int) -> Iterator[bytes]:
    """The file in UTF-8. XML that is in UTF-16 must say so by a byte-order mark."""
    block = file.read(size)
    wide = block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoder = codecs.getincrementaldecoder("utf-16")("replace")
    while block:
        yield decoder.decode(block).encode() if wide else block
        block = file.read(size)


def whole_dump(path: Path) -> str | None:
    """The name of the dump that a file is a numbered part of, if it is one."""
    match = _PART_NAME.fullmatch(path.name)
    return match[1] if match else None


def find_dumps(inputs: Sequence[Path]) -> list[Path]:
    """The dumps among files and in folders. Parts of one dump are put in its order."""
    dumps = []
    for path in inputs:
        if path.is_dir():
            from nextword.data.sources.formats import is_dump

            if not (found := list(filter(is_dump, visible_files(path)))):
                raise NextwordError(f"The folder '{path}' holds no MediaWiki dump.")
            dumps += found
        elif "multistream-index" in path.name and len(inputs) > 1:
            log.warning("Left out '%s', which is an index.", path)
        else:
            dumps.append(path)
    runs = set(map(whole_dump, dumps))
    if len(runs) == 1 and None not in runs:
        dumps.sort(key=lambda path: natural_order(path.name))
    return list(dict.fromkeys(dumps))


def _site(start: bytes, path: Path) -> Site:
    if not DUMP_ROOT.match(start):
        raise NextwordError(
            f"'{path}' is not a MediaWiki XML dump. For other text, use `nextword corpus`."
        )
    header = start.partition(b"<page>")[0].decode(errors="replace")

    def first(pattern: str, text: str = header) -> str | None:
        return match[1] if (match := re.search(pattern, text)) else None

    # Old schemas name the wiki only by its address, and a bare dump only by its file's name.
    host = first(r"<base>\w+://([\w-]+)\.wikipedia\.org")
    named = first(r"^([a-z_]+wik[a-z]+)-(?:latest|[\d-]{8,10})-", path.name)
    wiki = first(r"<dbname>(\w+)<") or (host.replace("-", "_") + "wiki" if host else named)
    licence = (
        "CC BY-SA" if _SHARE_ALIKE.search(header) or (named and "<base>" not in header) else None
    )
    language = first(r"""xml:lang=["']([\w-]+)""") or first(r"^([a-z]{2,3})wik", wiki or "")
    date = re.search(r"-(20\d\d)-?([01]\d)-?([0-3]\d)-", path.name)
    names = re.findall(r"""<namespace key=["'](-?\d+)["'][^<>/]*>([^<]+)<""", header)
    namespaces = {unescape(name).lower(): int(key) for key, name in names}
    name = unescape(first("<sitename>([^<]+)<") or "") or None
    capitals = "<case>case-sensitive<" not in header
    day = "-".join(date.groups()) if date else None
    return Site(wiki, language, day, licence, namespaces, name, capitals)


def batches(path: Path, threads: int = 1) -> Generator[Batch, None, None]:
    """The pages of a dump, in order. A dump without pages gives one empty batch."""
    with open_bytes(path, threads) as file:
        blocks = _blocks(file, BATCH_BYTES)
        rest = next(blocks, b"")
        site = _site(rest, path)
        wrapped = b"<mediawiki" in rest.partition(b"<page>")[0]
        for block in blocks:
            whole, end, rest = rest.rpartition(b"</page>")
            if end:
                yield Batch(path, site, whole + end)
            else:
                rest = _without_old_revisions(rest)
            if len(rest) > MAX_REVISION_BYTES:
                raise NextwordError(
                    f"'{path}' has a page of over {MAX_REVISION_BYTES >> 20} MB: it is damaged."
                )
            rest += block
    whole, end, rest = rest.rpartition(b"</page>")
    if b"<page>" in rest or (wrapped and b"</mediawiki>" not in rest):
        raise NextwordError(f"'{path}' is cut short: it ends in mid-dump. Download it again.")
    yield Batch(path, site, whole + end)


def _without_old_revisions(page: bytes) -> bytes:
    """The start of a page with only its newest whole revision: a history may run to gigabytes."""
    whole, end, rest = page.rpartition(b"</revision>")
    revisions = _REVISION.findall(whole + end)
    if len(revisions) < 2:
        return page
    newest: bytes = max(reversed(revisions), key=lambda r: r.partition(b"<timestamp>")[2][:20])
    return whole.partition(b"<revision>")[0] + newest + rest
