"""From lines to paragraphs. Headings, lists and tables are left out."""

import re

from nextword.data.wiki.marks import ANY_HOLE, BREAK, END_HOLE, HOLE, SEAM, SILENT, Kind, hole

# Each stands as a paragraph of its own. A sentence may run on across the first, never the second.
LIST = hole(Kind.TAG, "(list or table)")
WALL = "\x08"
# Shorter than this, in UTF-8, a line beside a list is taken for a label.
LABEL_BYTES = 40

_LIST = f"{BREAK}{LIST}{BREAK}"
_HEADING = f"{BREAK}{WALL}{BREAK}"
_MARKS = f" \t{SILENT}{SEAM}{BREAK}"
_MAY_OPEN_MARKUP = frozenset(f"*#:;=|!{{-{HOLE}{_MARKS}")
_LEADING_MARKS = re.compile(f"(?:[{_MARKS}]++|{HOLE}[0-9a-f]++{END_HOLE})*+")
_INDENTED_TABLE = re.compile(r"[:\s]*+\{\|")
_ENDS_SENTENCE = re.compile(rf"[.!?。！？][\"'”»)\s{SILENT}{SEAM}{BREAK}]{{0,9}}$")
_KNOWN_TEXT = f"{HOLE}{Kind.TEXT}"


def paragraphs(text: str, space: str) -> str:
    """A paragraph a line. `space` joins the lines of one.

    A line that held only holes stays as a paragraph, for the sentences around it may need it.
    """
    kept: list[str] = []
    tables: list[int] = []  # where in `kept` each open table began
    cell = None  # where in `kept` the last cell began, which may run over several lines
    for line in text.split("\n"):
        if not line:
            kept.append(BREAK)
            cell = None
            continue
        if line[0] not in _MAY_OPEN_MARKUP:
            kept.append(line)
            continue
        if line[0] in "*#":
            if not kept or kept[-1] is not _LIST:
                kept.append(_LIST)
            continue
        marks = _LEADING_MARKS.match(line)
        rest = line[marks.end() :] if marks else line
        first = rest[:1]
        if not rest:
            only_notes = SILENT in line and HOLE not in line
            kept.append(line if only_notes else f"{BREAK}{line}{BREAK}")
        elif first in "|!":
            # Its table may have been opened by a template, so rows count outside tables too.
            closes = rest.startswith("|}")
            if (start := tables.pop() if closes and tables else cell) is not None:
                del kept[start:]
            kept.append(_LIST)
            cell = None if closes else len(kept)
            if closes:
                kept.append(rest[2:].lstrip("|}"))
        elif first in "{:" and _INDENTED_TABLE.match(rest):
            # Lines are kept until the table closes, so one that is left open costs only its rows.
            tables.append(len(kept))
            kept.append(_LIST)
        elif first == "=" and (rest.startswith("==") or rest.rstrip(_MARKS).endswith("=")):
            kept.append(_HEADING)
            tables.clear()
            cell = None
        elif rest.startswith("----"):
            kept += _HEADING, rest.lstrip("-")
        elif first == ":" and _is_indented_prose(indented := rest.lstrip(": ")):
            kept.append(f"{BREAK}{indented}{BREAK}")
        elif _is_item(line, first):
            formula = first not in "*#" and ANY_HOLE.match(line, max(line.find(_KNOWN_TEXT), 0))
            kept.append(f"{BREAK}{formula[0]}{BREAK}" if formula else _LIST)
        elif rest.startswith("'''") and _KNOWN_TEXT not in line[: -len(rest)]:
            kept.append(BREAK * (BREAK in line[: -len(rest)]) + rest)  # boxes, then the subject
        else:
            kept.append(line)
    return space.join(kept).replace(BREAK, "\n")


def _is_indented_prose(text: str) -> bool:
    """Quotations and explanations are often indented. So are hatnotes, which are in italics."""
    hatnote = text.startswith("''") and text.rstrip(f".{_MARKS}").endswith("''")
    whole = len(text.encode()) >= LABEL_BYTES and _ENDS_SENTENCE.search(text[-12:])
    return bool(whole) and not hatnote and text[0] not in "*#;"


def _is_item(line: str, first: str) -> bool:
    """Whether a line is in a list, or is set off as code is, by a space before it."""
    if first in "*#:;":
        return first in "*#" or line[0] != HOLE
    set_off = line[0] == " " and not line.lstrip().startswith(BREAK)
    return set_off and not _ENDS_SENTENCE.search(line[-12:])
