"""Finding a wiki's dump in the two layouts of dumps.wikimedia.org and its mirrors."""

import logging
import re
from dataclasses import dataclass

import msgspec

from nextword.base.errors import NextwordError
from nextword.data.sources.source_file import SourceFile, natural_order, parse_checksum
from nextword.data.sources.web import NotFoundError, get_text

log = logging.getLogger(__name__)

# The jobs that recombine these parts into one file are left out: they hold the same pages.
_JOBS = ("articlesmultistreamdump", "articlesdump")
# No index file matches, and no name that leads to another folder.
_DUMP_NAME = re.compile(r"\w[\w-]*\.xml[\w-]*\.bz2")


class _File(msgspec.Struct):
    size: int | None = None
    sha1: str = ""
    md5: str = ""


class _Job(msgspec.Struct):
    status: str
    files: dict[str, _File] = {}


class _Status(msgspec.Struct):
    # Only ours are decoded: a fault in another job is no reason to pass over the run.
    jobs: dict[str, msgspec.Raw]


class _DamagedRunError(NextwordError):
    """A run's list of files cannot be read. It may be half written."""


@dataclass(frozen=True)
class _XmlDumps:
    listing: str

    def parts(self, date: str) -> list[SourceFile]:
        run = self.listing + date.replace("-", "")
        jobs = msgspec.json.decode(get_text(f"{run}/dumpstatus.json"), type=_Status).jobs
        ours = (msgspec.json.decode(jobs[name], type=_Job) for name in _JOBS if name in jobs)
        done = (job.files for job in ours if job.status == "done")
        return [
            SourceFile(name, parse_checksum(file.sha1 or file.md5), file.size, f"{run}/{name}")
            for name, file in next(done, {}).items()
            if _DUMP_NAME.fullmatch(name)
        ]


@dataclass(frozen=True)
class _ContentExports:
    listing: str

    def parts(self, date: str) -> list[SourceFile]:
        run = f"{self.listing}{date}/xml/bzip2"
        rows = re.findall(r"^(\S+) +\*?(?:\./)?(\S+)", get_text(f"{run}/SHA256SUMS"), re.MULTILINE)
        return [
            SourceFile(name, parse_checksum(checksum), url=f"{run}/{name}")
            for checksum, name in rows
            if _DUMP_NAME.fullmatch(name)
        ]


_Layout = _XmlDumps | _ContentExports


def listed_dates(listing: str) -> list[str]:
    """The dates of the runs in a wiki's folder, finished or not, as YYYY-MM-DD."""
    try:
        page = get_text(listing)
    except NotFoundError:
        return []
    dates = re.findall(r"""href=["'](?:[^"'<>]*/)?(\d{4})-?(\d\d)-?(\d\d)/?["']""", page)
    return sorted({"-".join(date) for date in dates})


def _finished_parts(layout: _Layout, date: str) -> list[SourceFile]:
    """A run's parts in page order: none if the run is missing or unfinished."""
    try:
        parts = layout.parts(date)
    except NotFoundError:
        return []
    except (ValueError, msgspec.DecodeError) as error:
        raise _DamagedRunError(
            f"The list of files for {date} under {layout.listing} is damaged: {error}"
        ) from None
    parts.sort(key=lambda part: natural_order(part.name))
    return [msgspec.structs.replace(part, date=date, listing=layout.listing) for part in parts]


def find_dump(mirror: str, wiki: str, date: str, layout: str) -> list[SourceFile]:
    """The parts of the run of `date`, or of the newest finished run."""
    mirror = mirror.rstrip("/")
    # Of two runs on one day, the XML dump is taken: it leaves out talk and user pages.
    known: dict[str, _Layout] = {
        "xml": _XmlDumps(f"{mirror}/{wiki}/"),
        "content": _ContentExports(f"{mirror}/other/mediawiki_content_current/{wiki}/"),
    }
    layouts = [known[name] for name in known if layout in (name, "auto")]
    if date != "newest":
        for candidate in layouts:
            if parts := _finished_parts(candidate, date):
                return parts
    runs = [(day, each) for each in layouts for day in listed_dates(each.listing)]
    if not runs:
        raise NextwordError(
            f"{mirror} lists no dump of '{wiki}'. Wikis have names such as enwiki or simplewiki."
        )
    if date == "newest":
        for day, candidate in sorted(runs, key=lambda run: run[0], reverse=True):
            try:
                if parts := _finished_parts(candidate, day):
                    return parts
            except _DamagedRunError as damage:
                log.warning("%s\nThat run is passed over.", damage)
    dates = ", ".join(sorted({day for day, _ in runs}))
    wanted = "" if date == "newest" else f" for {date}"
    raise NextwordError(f"{mirror} has no finished dump of {wiki}{wanted}. Its dates are {dates}.")
