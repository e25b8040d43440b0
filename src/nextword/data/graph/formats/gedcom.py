"""The facts of a family tree in GEDCOM 5.5 or 7."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ged4py.parser import CodecError, GedcomReader, IntegrityError, ParserError, guess_codec

from nextword.base.errors import NextwordError
from nextword.data.graph.formats.gedcom_dates import gedcom_date
from nextword.data.sources.files import text_codec

# The relations for an event's date and for its place.
_EVENTS = {
    "BIRT": ("born", "birthplace"),
    "CHR": ("christened", "christening place"),
    "BAPM": ("baptised", "baptism place"),
    "DEAT": ("died", "death place"),
    "BURI": ("buried", "burial place"),
    "CREM": ("cremated", "cremation place"),
    "MARR": ("married", "marriage place"),
    "DIV": ("divorced", "divorce place"),
}
DATED = frozenset(date for date, _ in _EVENTS.values())
_ATTRIBUTES = {"TITL": "title", "OCCU": "occupation"}
_SEXES = {"M": "male", "F": "female"}
# A parent's tag, relation, and the tag by which some programs say what kind of parent that is.
_PARENTS = (("HUSB", "father", "_FREL"), ("WIFE", "mother", "_MREL"))
_NOT_BY_BIRTH = {"adopted": "adoptive", "foster": "foster", "step": "step", "guardian": "foster"}

_LINE = re.compile(rb"\s*[0-9]{1,2} +(?:@[^@]+@ +)?(\w+)(?: |$)")
_FREE_TEXT = {b"NOTE", b"SNOTE", b"TEXT", b"CONT", b"CONC"}
_CONTINUATION = re.compile(rb"[\r\n]+\s*[0-9]+ CONC ")
_CHARACTER_SET = re.compile(rb"(?m)^\s*1 CHAR\b.*\n")

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Record:
    tag: str
    value: str = ""
    parts: list["Record"] = field(default_factory=list)

    def all(self, tag: str) -> list["Record"]:
        return [part for part in self.parts if part.tag == tag]

    def text(self, tag: str) -> str:
        return next((" ".join(part.value.split()) for part in self.parts if part.tag == tag), "")


def parse_gedcom(
    content: bytes, path: Path, encoding: str | None
) -> Iterator[tuple[str, str, str, str]]:
    """Head, relation, tail and source. A person is `NAME (ID)`."""
    records = _records(_clean_lines(_decoded(content, path, encoding), path), path)
    people = {id_: record for id_, record in records.items() if record.tag == "INDI"}
    names = {id_: f"{_name(record)} ({id_.strip('@')})" for id_, record in people.items()}
    # Either a family or its member may point to the other. Most files have both.
    children: dict[str, dict[str, Record]] = {}
    for id_, person in people.items():
        source = f"record {id_.strip('@')}"
        yield from ((names[id_], *fact, source) for fact in _own_facts(person))
        for link in person.all("FAMC"):
            children.setdefault(link.value.strip(), {})[id_] = link
    for id_, family in records.items():
        if family.tag == "FAM":
            facts = _family_facts(family, children.get(id_, {}), names)
            yield from ((*fact, f"record {id_.strip('@')}") for fact in facts)
    pointers = (
        part.value.strip()
        for record in records.values()
        for part in record.parts
        if part.tag in ("HUSB", "WIFE", "CHIL", "FAMC", "FAMS")
    )
    if lost := sorted({*pointers} - records.keys() - {"@VOID@"}):
        log.warning(f"'{path}' points to {len(lost):,} records that it lacks, such as {lost[0]}.")


def _name(person: Record) -> str:
    name = next(iter(person.all("NAME")), Record("NAME"))
    written = name.value.replace("/", " ").split() or [name.text("GIVN"), name.text("SURN")]
    return " ".join(filter(None, written)) or "?"


def _own_facts(record: Record) -> Iterator[tuple[str, str]]:
    for part in record.parts:
        if part.tag in _EVENTS:
            found = gedcom_date(part.text("DATE")), re.sub(r"\s*,[\s,]*", ", ", part.text("PLAC"))
            texts = (text.strip(", ") for text in found)
            yield from (fact for fact in zip(_EVENTS[part.tag], texts, strict=True) if fact[1])
        elif part.tag in _ATTRIBUTES and part.value.strip():
            yield _ATTRIBUTES[part.tag], " ".join(part.value.split())
        elif part.tag == "SEX" and (sex := _SEXES.get(part.value.strip()[:1].upper())):
            yield "sex", sex


def _family_facts(
    family: Record, claimed: dict[str, Record], names: dict[str, str]
) -> Iterator[tuple[str, str, str]]:
    parents = [
        (names[part.value.strip()], relation, kind)
        for tag, relation, kind in _PARENTS
        for part in family.all(tag)
        if part.value.strip() in names
    ]
    for one in parents:
        yield from ((one[0], "spouse", other[0]) for other in parents if other is not one)
        yield from ((one[0], *fact) for fact in _own_facts(family))
    listed = {part.value.strip(): part for part in family.all("CHIL")}
    for child in filter(names.__contains__, listed | claimed):
        links = [own[child] for own in (listed, claimed) if child in own]
        for parent, relation, kind in parents:
            said = (link.text(tag).lower() for tag in (kind, "PEDI") for link in links)
            how = _NOT_BY_BIRTH.get(next(filter(None, said), ""))
            yield names[child], f"{how} {relation}" if how else relation, parent


def _decoded(content: bytes, path: Path, encoding: str | None) -> bytes:
    """The file in UTF-8. An editor may have saved it so, whatever its header still says."""
    if encoding:
        codec = "gedcom" if encoding.lower() == "ansel" else text_codec(encoding)
    elif b"\0" in content[:8]:
        codec = "utf-16-be" if content.startswith((codecs.BOM_UTF16_BE, b"\0")) else "utf-16-le"
    else:
        with suppress(UnicodeDecodeError):
            _CONTINUATION.sub(b"", content).decode()  # a line may end in mid-character
            return content.removeprefix(codecs.BOM_UTF8)
        try:
            codec = guess_codec(io.BytesIO(content.replace(b"\r", b"\n")), warn=False)[0]
        except (CodecError, OSError) as error:
            raise NextwordError(f"'{path}' cannot be read: {error}. Give --encoding.") from None
    try:
        return content.decode(codec).removeprefix("\ufeff").encode()
    except UnicodeError:
        name = "ANSEL" if codec == "gedcom" else codec.upper()
        raise NextwordError(
            f"'{path}' is not {name} text: name its encoding with --encoding, such as cp1252."
        ) from None


def _clean_lines(content: bytes, path: Path) -> bytes:
    """Without empty lines, and without those that programs let a note spill into."""
    lines, tag = [], b""
    for number, line in enumerate(content.rstrip(b"\x1a\0").splitlines(), 1):
        if match := _LINE.match(line):
            lines.append(line)
            tag = match[1]
        elif line.strip() and tag not in _FREE_TEXT:
            shown = line[:60].decode(errors="replace")
            raise NextwordError(f"'{path}', line {number}: {shown!r} is not a line of GEDCOM.")
    if tag != b"TRLR":
        raise NextwordError(f"'{path}' is cut short: it lacks the last line of GEDCOM, '0 TRLR'.")
    return _CHARACTER_SET.sub(b"", _CONTINUATION.sub(b"", b"\n".join(lines)), count=1)


def _records(content: bytes, path: Path) -> dict[str, Record]:
    """The top records by their ids, each with what lies under it."""
    records: dict[str, Record] = {}
    above = [Record("")]
    try:
        with GedcomReader(io.BytesIO(content), encoding="utf-8") as reader:
            for line in reader.GedcomLines(0):
                record = Record(line.tag, (line.value or b"").decode())
                above[line.level + 1 :] = [record]
                above[-2].parts.append(record)
                if line.xref_id and records.setdefault(line.xref_id, record) is not record:
                    raise NextwordError(f"'{path}' has two records {line.xref_id}: rename one.")
    except (ParserError, IntegrityError, OSError) as error:
        # Its numbers are not those of the file's own lines.
        problem = re.sub(" at line [0-9]+", "", str(error))
        raise NextwordError(f"'{path}' is not valid GEDCOM. {problem}.") from None
    return records
