"""Dropping the sentences that have lost words, and only those."""

import re

from nextword.text.sentences import is_finished, split_sentences
from nextword.wiki.blocks import WALL
from nextword.wiki.marks import ANY_HOLE, END_HOLE, HOLE, Kind, blamed_name
from nextword.wiki.tally import Tally

_TERMINALS = ".!?…。！？｡؟۔।॥։።။។"
_CLOSERS = " \"'”’»)]）」』》"
_HOLES = re.compile(f"({HOLE}[0-9a-f]++{END_HOLE}(?: *+{HOLE}[0-9a-f]++{END_HOLE})*+)")
# In Japanese, Chinese and Korean these follow a noun, so they cannot open a sentence.
_PARTICLES = "はがのをにとでへもや的是之은는을를의"
_OPENERS = "\"'“‘«„¿¡(（「『《"


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith(tuple(_TERMINALS))


def whole_sentences(paragraphs: list[str], language: str, tally: Tally) -> list[str]:
    """The paragraphs without their sentences that have holes, which are counted in `tally`."""
    return [
        _without_holes(paragraph, language, tally) if HOLE in paragraph else paragraph
        for paragraph in _bridged(paragraphs)
    ]


def _bridged(paragraphs: list[str]) -> list[str]:
    """Hand a hole that has lines to itself, as a displayed formula has, to the sentence it cuts."""
    kept: list[str] = []
    gap = ""
    after_wall = True
    for paragraph in [*paragraphs, WALL]:
        if paragraph[0] == HOLE and _HOLES.fullmatch(paragraph.rstrip(" .,;")):
            gap = max([gap, *(m[0] for m in ANY_HOLE.finditer(paragraph))], key=lambda h: h[1:2])
            continue
        if gap:
            known = gap[1] == Kind.TEXT
            last = "" if after_wall else kept[-1].rstrip(" ")
            unfinished = bool(last) and not ends_sentence(_HOLES.sub("", last[-300:]))
            first = paragraph[0]
            continued = first.islower() or first in f",;，、{_PARTICLES}"
            certain = f"{HOLE}{Kind.TEXT}{gap[2:]}"
            if unfinished and (known or continued):
                kept[-1] += f" {certain}"
            if continued and (known or unfinished):
                paragraph = f"{certain} {paragraph}"
        gap, after_wall = "", paragraph == WALL
        if not after_wall:
            kept.append(paragraph)
    return kept


def _is_note(before: str, holes: str, after: str, language: str) -> bool:
    """Whether `holes` stand between two sentences that are whole without them."""
    kind = max(kind for kind, _ in ANY_HOLE.findall(holes))
    opens_paragraph = not before.strip()
    if kind == Kind.TEXT or not (opens_paragraph or ends_sentence(before)):
        return False
    following = after.lstrip(" ")[:1]
    if not following:
        return True
    attached = not opens_paragraph and not before.endswith(" ")
    if following.isupper() or following.isdigit() or following in _OPENERS:
        if kind == Kind.TAG or (attached and after[0] == " "):
            return True
        return following.isupper() and (opens_paragraph or is_finished(before[-80:], language))
    if not following.isalpha() or following.islower():
        return False
    return attached and (after[0] == " " or (kind == Kind.TAG and following not in _PARTICLES))


def _without_holes(paragraph: str, language: str, tally: Tally) -> str:
    pieces = _HOLES.split(paragraph)
    missing = []
    for index in range(1, len(pieces), 2):
        before, holes, after = pieces[index - 1 : index + 2]
        if _is_note(before, holes, after, language):
            pieces[index] = ""
        else:
            missing.append(holes)
            # The splitter is shown a capitalised word, so that a sentence can start here.
            pieces[index] = " " * (before[-1:] in ".!?") + f"Xx{HOLE}"
    if not missing:
        return "".join(pieces)
    kept: list[str] = []
    met = 0
    dropping = False
    for sentence in split_sentences("".join(pieces), language):
        if count := sentence.count(HOLE):
            holes = "".join(missing[met : met + count])
            met += count
            tally.sentences_dropped += 1
            tally.blamed.update({blamed_name(name) for _, name in set(ANY_HOLE.findall(holes))})
        # What goes on in lower case was cut off at an abbreviation.
        dropping = bool(count) or (dropping and sentence.lstrip()[:1].islower())
        if not dropping:
            kept.append(sentence)
    return "".join(kept)
