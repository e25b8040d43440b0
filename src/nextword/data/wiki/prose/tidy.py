"""Mending the brackets and commas around something that was removed."""

import re

from nextword.data.wiki.marks import ANY_HOLE, ASIDE, END_ASIDE, SEAM, SILENT

_PAIRS = {"(": ")", "（": "）", "[": "]", "〈": "〉", "【": "】", "«": "»", "“": "”", "「": "」"}
_CLOSERS = "".join(_PAIRS.values())
_COMMAS = ",;，；、"
_STOPS = ".。"
_BLANK = f" {SEAM}{SILENT}"

# Most notes follow a word or a full stop directly, and leave nothing to mend.
_HARMLESS = re.compile(
    f"{SILENT}(?:(?<=[^ {SILENT}{re.escape(''.join(_PAIRS))}{_COMMAS}]{SILENT}){SILENT}*+)"
)
_ASIDE = re.compile(f"{ASIDE}([^{ASIDE}{END_ASIDE}]*+){END_ASIDE}")
_WORDLESS_IN_BRACKETS = re.compile(rf"\[({ASIDE}{ANY_HOLE.pattern}{END_ASIDE})\]")
# Words that only introduce a pronunciation: "French:", "pronounced", "or".
_LABEL = re.compile(
    rf"(?:[^():：{_COMMAS}]{{1,30}}[:：]|(?:\w+ )?(?:pronounced|pronunciation|prononcé)"
    rf"|or|and|also|or also|often|locally|commonly|IPA|/|oder|ou|o|или|або)?[{_BLANK}]*+"
)
_CLAUSE_START = re.compile(f"[(（{_COMMAS}{SILENT}][^(（{_COMMAS}{SILENT}]*+$")
_LOOK_BACK = 200
_CHUNK = 1000


def settle_asides(paragraph: str) -> str:
    """Silence each pronunciation that glosses a word. One that the sentence needs stays."""
    pieces = _ASIDE.split(_WORDLESS_IN_BRACKETS.sub(r"\1", paragraph))
    in_brackets = False
    for index in range(1, len(pieces), 2):
        before, after = pieces[index - 1], pieces[index + 1].lstrip(_BLANK)
        opening = max(before.rfind("("), before.rfind("（"))
        closing = max(before.rfind(")"), before.rfind("）"))
        in_brackets = in_brackets if opening == closing else opening > closing
        clause = _CLAUSE_START.search(before, max(len(before) - _LOOK_BACK, 0))
        start = clause.start() + 1 if clause else 0
        # Sounds that can be shown go only as a whole clause, or as one of several.
        ends_clause = after[:1] in f"{_COMMAS})）" or _LABEL.fullmatch(after)
        wordless = ANY_HOLE.fullmatch(pieces[index])
        labelled = _LABEL.fullmatch(before[start:].lstrip(_BLANK))
        if in_brackets and labelled and (ends_clause or wordless):
            pieces[index - 1 : index + 1] = before[:start], SILENT
        elif wordless and before.rstrip(f" {SILENT}").endswith(SEAM):
            pieces[index] = SILENT  # after a word in bold or italics
    return "".join(pieces).replace(ASIDE, "").replace(END_ASIDE, "")


def mend(paragraph: str) -> str:
    """Remove silent marks, with the brackets that they empty and the commas that they strand."""
    done, *pieces = _HARMLESS.sub("", paragraph).split(SILENT)
    kept = [done]
    for piece in pieces:
        spaced = _trim(kept) or piece.startswith(" ")
        piece = piece.lstrip(" ")
        left, right = kept[-1][-1:], piece[:1]
        if not right:
            kept.append(" " * spaced)
        elif not left or left in _PAIRS:
            if left and right == _PAIRS[left]:
                kept[-1] = kept[-1][:-1]
                piece = piece[1:]
                if piece[:1] in f" {_COMMAS}{_STOPS}:":
                    _trim(kept)
            kept.append(piece[1:].lstrip(" ") if right in _COMMAS else piece)
        elif right in _COMMAS or right in _CLOSERS or (right in _STOPS and piece[1:2] in " "):
            if left in _COMMAS:
                kept[-1] = kept[-1][:-1]
            kept.append(piece)
        else:
            kept.append(" " * spaced + piece)
    return "".join(kept)


def _trim(kept: list[str]) -> bool:
    """Take the spaces off the end of the text so far, and say if there were any."""
    spaced = False
    while True:
        # Only the end is ever edited, and a short one is cheap to copy.
        if len(last := kept[-1]) > _CHUNK:
            kept[-1:] = [last[start : start + _CHUNK] for start in range(0, len(last), _CHUNK)]
        spaced = spaced or kept[-1].endswith(" ")
        kept[-1] = kept[-1].rstrip(" ")
        if kept[-1] or len(kept) == 1:
            return spaced
        kept.pop()
