"""Paragraphs and sentences.

sentencex knows each language's abbreviations. It also never ends a sentence between two marks that
it takes for a quotation's, inch marks and apostrophes among them. So it is shown a stand-in for the
text, of the same length, in which those marks are spaces.
"""

import re
import unicodedata
from itertools import compress, groupby, pairwise
from operator import add

import regex
import sentencex

from nextword.data.text.ordinals import hide_ordinal_dots

# sentencex takes time quadratic in the number of brackets, so it sees a window at a time.
_WINDOW = 8192
_WIDE_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_MARKS = "()_`"
_WIDE_MARKS = "„‟«‹›‚「」『』（）—"
_OUTER_APOSTROPHE = re.compile(r"'(?:(?!\w)|(?<!\w'))")
_AFTER_WIDE_STOP = re.compile("([。！？])[0-9A-Za-z]")
_STOPS = re.compile("[.!?。！？]")
# A short quotation in mid-sentence, with no comma or colon to bring it in, is a title.
_TITLE = r"""{0}(?:(?<=\w\ .)|(?<=[»”"],\ .))(?=\w)[^{0}{1}.!?\n]{{1,50}}+
    (?:[!?][^{0}{1}.\n]{{1,50}}(?=.{1})|\.[^{0}{1}\n]{{1,50}}(?=\w{1}))"""
# No sentence ends within a title or a short aside, nor with "(sic!)" or "(Main Str.)".
# Each pattern opens with one fixed character, which `re` scans for quickly.
_ASIDES = {
    "(": r"""\((?=[^().!?\n]{0,200}+[.!?])
        (?:(?<![.!?]\ \()(?<=..)(?:[^().\n]{0,200}\b(?:\w{1,3}\.\ ?){0,4}\w{1,3}|[^()\s]{0,20})
        [.!?](?=\))
        |[^()\n]{1,250}(?=[^()\n]\)))""",
    "（": "（(?=[^（）。！？.\n]{0,80}+[。！？.])[^（）\n]{1,120}+(?=）)",
    "「": "「(?=[^「」！？!?.\n]{0,60}+[！？!?.])[^「」。\n]{1,60}(?=.」)",
    "『": "『(?=[^『』！？!?.。\n]{0,60}+[！？!?.。])[^『』\n]{1,60}(?=.』)",
    **{marks[0]: _TITLE.format(*marks) for marks in ('""', "“”", "«»")},
}
_ASIDE = {opening: re.compile(pattern, re.VERBOSE) for opening, pattern in _ASIDES.items()}
# sentencex knows only Latin initials, and ends a sentence in "9 a.m. Monday".
_INITIAL = regex.compile(r"\.(?<=\b[\p{Lu}--A-Z]\.)(?=[ -]\p{Lu})", regex.VERSION1)
_TIME_OF_DAY = re.compile(
    r"\.[mM]\.(?= (?:[A-Z][a-z]+day(?<!Today)(?<!Yesterday)|[A-Z]{1,3}T|UTC|Eastern|Central|Pacific"
    r"|(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z.]* [0-9]+|[A-Z]\w+ [Tt]ime)\b)"
)
# Of the marks after a full stop, those up to the space close the sentence. French spaces its ».
_CLOSING = re.compile(r"\S*+\s++(?:[»›]++\s++)?|[\"'”’»)）」』_]*+")
# After a closing mark or a dash, these go on with the sentence: "Who?" she asked.
_GOES_ON = regex.compile(r"[\p{Ll}とをがはのにや]|って|など")
_NEVER_FIRST = frozenset(",;:)»”，、；。")
# Lines of these widths may have been wrapped by an editor.
_WRAP_WIDTHS = range(40, 121)
# Text with no blank lines is judged at least so many lines at a time, as its layout may change.
_STRETCH = 100
_AFTER_STOP = re.compile(r"""[.!?։؟۔।።][)"'”“’»«_*]*+([ \n])""")
# Matched backwards, from the end of a line.
_ENDS_SENTENCE = regex.compile(r"""(?r)[\p{Sentence_Terminal}…:][\p{Pe}\p{Pf}"'_*]*""")


def split_sentences(paragraph: str, language: str) -> list[str]:
    """The sentences of one paragraph, each with the white space that follows it."""
    return _split(paragraph, _stand_in(paragraph, language), language) if paragraph else []


def sentence_lines(text: str, language: str) -> str:
    """Text of a paragraph a line, as a sentence a line. Every line is closed."""
    sentences: list[str] = []
    for line, plain in zip(text.split("\n"), _stand_in(text, language).split("\n"), strict=True):
        if line:
            sentences += _split(line, plain, language)
    return "\n".join([*sentences, ""])


def _split(paragraph: str, plain: str, language: str) -> list[str]:
    sentences = []
    start = end = 0
    while True:
        window = end
        # The window's last sentence may go on, so the next window starts with it.
        for piece in sentencex.segment(language, plain[window : window + _WINDOW])[:-1]:
            end += len(piece)
            cut = end
            if paragraph[end - 2 : end] != ". ":
                cut = _cut(paragraph, end - len(piece) + len(piece.rstrip()), end)
            if cut > start:
                sentences.append(paragraph[start:cut])
                start = cut
        if window + _WINDOW >= len(plain):
            return [*sentences, paragraph[start:]]
        if end == window:
            end += _WINDOW


def _cut(paragraph: str, stop: int, end: int) -> int:
    """Where the next sentence starts among the marks from `stop` to `end`; 0 if none does."""
    closing = _CLOSING.match(paragraph, stop, end)
    assert closing, "the pattern matches the empty string"
    gap, following = paragraph[stop:end], paragraph[end : end + 1]
    closed = closing[0].strip() or "—" in gap or "--" in gap
    if following in _NEVER_FIRST or (closed and _GOES_ON.match(paragraph, end)):
        return 0
    return 0 if following.islower() and not any(map(str.isspace, gap)) else closing.end()


def _stand_in(text: str, language: str) -> str:
    """Text of the same length, without the characters that sentencex stumbles on."""
    for opening, aside in _ASIDE.items():
        if opening in text:
            text = aside.sub(lambda words: _STOPS.sub(",", words[0]), text)
    text = _TIME_OF_DAY.sub(",m,", text).replace("“", '"').replace('"...', "    ")
    # The unit in "(28 m)." is no abbreviation.
    text = text.replace('"', ")").replace("»", ")").replace("”", ")").replace(").", "%.")
    marks = _MARKS
    if not text.isascii():
        text = text if language == "en" else _INITIAL.sub(",", text)
        marks += _WIDE_MARKS + _WIDE_SPACES  # it panics on a wide space after an initial
        text = text.replace("’", "'").replace("‘", "'")
        if any(stop in text for stop in "。！？"):
            text = _AFTER_WIDE_STOP.sub(r"\1中", text)  # it takes 。2 for the middle of a number
    for mark in marks:
        text = text.replace(mark, " ")
    return hide_ordinal_dots(_OUTER_APOSTROPHE.sub(" ", text).replace("--", "  "), language)


def is_finished(sentence: str, language: str) -> bool:
    """Whether a capitalised word after `sentence` would open another, as it would not after Mr."""
    return split_sentences(f"{sentence.rstrip()} Word", language)[-1].strip() == "Word"


def unwrap(text: str, language: str = "en") -> str:
    """Join the lines of each paragraph that was wrapped to a fixed width, as in books and mail."""
    runs = groupby(map(str.strip, text.split("\n")), bool)
    paragraphs = (list(lines) for filled, lines in runs if filled)
    return "\n".join(
        " ".join(lines) if _is_wrapped(lines, language) else _join_full_lines(lines)
        for lines in paragraphs
    )


def _join_full_lines(lines: list[str]) -> str:
    """Where no blank line parts wrapped paragraphs, a line that stops short of the margin does."""
    if len(lines) < 4:
        return "\n".join(lines)
    pieces = []
    for start, stop in pairwise([0, *range(_STRETCH, len(lines) - _STRETCH, _STRETCH), len(lines)]):
        if full := _full_lines(lines[start : stop + 1]):
            ends = [" " if is_full else "\n" for is_full in full]
            pieces.append("".join(map(add, lines[start:stop], [*ends, "\n"])))
        else:
            pieces.append("\n".join(lines[start:stop]) + "\n")
    return "".join(pieces)[:-1]


def _full_lines(lines: list[str]) -> list[bool]:
    """Whether each line but the last runs to the margin. Empty unless they are wrapped prose."""
    lengths = sorted(map(len, lines))
    width = lengths[-1 - len(lines) // 20]
    near = int(0.8 * width)
    # Many wrapped lines are about as long as the longest, which few other kinds of line are.
    if not 30 <= width <= _WRAP_WIDTHS[-1] or lengths[2 * len(lines) // 3] < near:
        return []
    full = [len(a) > near or len(a) + len(b.partition(" ")[0]) > near for a, b in pairwise(lines)]
    # Whether each line that breaks off before a word with no capital is full.
    broken = [
        is_full
        for is_full, (line, after) in zip(full, pairwise(lines), strict=True)
        if line[-1].isalnum() and after[0].isalpha() and not after[0].isupper()
    ]
    if sum(broken) < max(3, len(lines) / 5, 0.9 * len(broken)):
        return []
    # Transcripts have no stops, and verse has most of its own at the ends of lines.
    gaps = _AFTER_STOP.findall("\n".join(compress(lines, full)))
    return full if gaps.count(" ") > max(gaps.count("\n"), sum(full) / 20) else []


def _is_wrapped(lines: list[str], language: str) -> bool:
    """Punctuated prose, with a break in mid-sentence, whose lines all run nearly to one margin."""
    if len(lines) < 2 or (width := max(map(len, lines))) not in _WRAP_WIDTHS:
        return False
    return (
        all(len(line) + len(after.split()[0]) >= 0.75 * width for line, after in pairwise(lines))
        and unicodedata.category(lines[-1][-1]).startswith("P")
        and (not all(map(_ENDS_SENTENCE.match, lines)) or _runs_on(lines, language))
    )


def _runs_on(lines: list[str], language: str) -> bool:
    """Whether most lines, though they end in a stop, end no sentence, as after Mr."""
    breaks = [
        f"{' '.join(line.split()[-2:])} {after.split()[0]}" for line, after in pairwise(lines[:6])
    ]
    return 2 * sum(len(split_sentences(words, language)) == 1 for words in breaks) >= len(breaks)
