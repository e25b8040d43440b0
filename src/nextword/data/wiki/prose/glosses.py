"""What follows the subject of an article, in bold, only glosses it: a foreign name, or dates."""

import re

from nextword.data.wiki.marks import ANY_HOLE, ASIDE, END_HOLE, HOLE, SEAM, SILENT, Kind

_GAP = f"[ \xa0{SEAM}{SILENT}]"
_AFTER_BOLD = re.compile(
    rf"('''(?<![\s(（]''')(?<=...''')(?<!'''.''')(?:'')?)"
    rf"((?:{_GAP}*+{HOLE}{Kind.UNKNOWN}[0-9a-f]*+{END_HOLE})*+)"
    rf"({_GAP}*+[(（](?:[^()（）]++|\([^()]*+\))*+[)）])?"
)
# Clauses in brackets, with what parts them. Commas also stand within a clause, so come second.
_CLAUSE = re.compile(r"((?:\[\[[^\[\]]*+\]\]|\([^()]*+\)|&#?\w++;|[^;；؛])++)")
_ITEM = re.compile(
    rf"(?:^|(?<=[,，、،]))(?:[^,，、،:：()\[\]]{{0,30}}[:：])?{_GAP}*+{ANY_HOLE.pattern}"
    rf"{_GAP}*+(?:[,，、،]|$)"
)


def silence_unknown(paragraph: str) -> str:
    """Leave out such a gloss where its words are unknown, so that the lead sentence stays whole."""
    if HOLE not in paragraph or "'''" not in paragraph:
        return paragraph
    return _AFTER_BOLD.sub(_without_holes, paragraph)


def _without_holes(match: re.Match[str]) -> str:
    bold, holes, brackets = match.groups("")
    if HOLE in brackets:
        inside = re.search("[(（]", brackets)
        assert inside, "the group has an opening bracket"
        clauses = _CLAUSE.sub(_clause, brackets[inside.end() : -1])
        brackets = brackets[: inside.end()] + clauses + brackets[-1]
    return bold + SILENT * bool(holes) + brackets


def _clause(match: re.Match[str]) -> str:
    clause = _ITEM.sub(SILENT, match[0])
    # A pronunciation is settled later, with the words that introduce it.
    return SILENT if clause.count(HOLE) > clause.count(ASIDE + HOLE) else clause
