"""Dropping the sentences that have lost words, and only those."""

import re
from collections.abc import Iterator
from itertools import islice

from nextword.data.text.ordinals import may_end_in_ordinal
from nextword.data.text.sentences import is_finished, split_sentences
from nextword.data.wiki.marks import ANY_HOLE, END_HOLE, HOLE, Kind, blamed_name
from nextword.data.wiki.prose.blocks import LABEL_BYTES, LIST, WALL
from nextword.data.wiki.tally import Tally

_TERMINALS = ".!?…。．！？｡؟۔।॥։።။។"
_CLOSERS = " \"'”’»)]）」』》"
_HOLES = re.compile(f"({HOLE}[0-9a-f]++{END_HOLE}(?: *+{HOLE}[0-9a-f]++{END_HOLE})*+)")
# In Japanese, Chinese and Korean these follow a noun, so they cannot open a sentence.
_PARTICLES = "はがのをにとでへもや的是之은는을를의"
_OPENERS = "\"'“‘«„¿¡(（「『《"


def _ends_sentence(text: str) -> bool:
    return (text.rstrip(_CLOSERS) or " ")[-1] in _TERMINALS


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
        if paragraph == LIST:
            gap = gap or LIST
            continue
        if paragraph[0] == HOLE and _HOLES.fullmatch(paragraph.rstrip(" .,;")):
            gap = max([gap, *(m[0] for m in ANY_HOLE.finditer(paragraph))], key=lambda h: h[1:2])
            continue
        if gap:
            known = gap[1] == Kind.TEXT
            last = "" if after_wall else kept[-1].rstrip(" ")
            unfinished = bool(last) and not _ends_sentence(_HOLES.sub("", last[-300:]))
            first = paragraph[0]
            continued = first.islower() or first in f",;，、{_PARTICLES}"
            certain = f"{HOLE}{Kind.TEXT}{gap[2:]}"
            if unfinished and (known or continued):
                kept[-1] += f" {certain}"
            elif unfinished and gap == LIST and _is_caption(last):
                kept.pop()
            if continued and (known or unfinished):
                paragraph = f"{certain} {paragraph}"
        gap, after_wall = "", paragraph == WALL
        if not after_wall:
            kept.append(paragraph)
    return kept


def _is_caption(text: str) -> bool:
    """Whether the words before a list or table only name it."""
    return len(text.encode()) < LABEL_BYTES and not re.search(f"[{_TERMINALS}:：]", text)


def _is_note(before: str, holes: str, after: str, language: str) -> bool:
    """Whether `holes` stand between two sentences that are whole without them."""
    kind = max(kind for kind, _ in ANY_HOLE.findall(holes))
    opens_paragraph = not before.strip()
    if kind == Kind.TEXT or not (opens_paragraph or _ends_sentence(before)):
        return False
    following = after.lstrip(" ")[:1]
    if not following:
        return True
    if may_end_in_ordinal(before, language):
        return False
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
    kept = []
    causes = iter(missing)
    for sentence in _sentences("".join(pieces), language):
        if count := sentence.count(HOLE):
            names = {name for _, name in ANY_HOLE.findall("".join(islice(causes, count)))}
            tally.sentences_dropped += 1
            tally.blamed.update(map(blamed_name, names))
        else:
            kept.append(sentence)
    return "".join(kept)


def _sentences(paragraph: str, language: str) -> Iterator[str]:
    """A piece that may have been cut off at an abbreviation or an ordinal is put back."""
    sentence: list[str] = []
    for piece in split_sentences(paragraph, language):
        after_ordinal = sentence and may_end_in_ordinal(sentence[-1], language)
        if not (after_ordinal or piece.lstrip()[:1].islower()):
            yield "".join(sentence)
            sentence = []
        sentence.append(piece)
    yield "".join(sentence)
