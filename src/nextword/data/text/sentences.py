"""Paragraphs and sentences."""

import re
import unicodedata
from itertools import accumulate, pairwise

import regex
import sentencex

# sentencex takes time quadratic in the number of quotations, so it sees a window at a time.
_WINDOW = 8192
_WIDE_SPACE = re.compile("[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
_AFTER_WIDE_STOP = re.compile("([。！？])[0-9A-Za-z]")
_ORDINAL_DOT = regex.compile(r"\.(?<=[0-9]\.)(?= \p{Ll})")
# Lines of these widths may have been wrapped by an editor.
_WRAP_WIDTHS = range(40, 121)
# Matched backwards, from the end of a line.
_ENDS_SENTENCE = regex.compile(r"""(?r)[\p{Sentence_Terminal}…:][\p{Pe}\p{Pf}"'_*]*""")


def split_sentences(paragraph: str, language: str) -> list[str]:
    """The sentences of one paragraph, each with the white space that follows it."""
    plain = _stand_in(paragraph, language)
    edges, start = [0], 0
    while start < len(plain):
        sentences = sentencex.segment(language, plain[start : start + _WINDOW])
        # The window's last sentence may go on, so the next window starts with it.
        ends = list(accumulate(map(len, sentences[:-1]), initial=start))[1:]
        edges += ends
        start = ends[-1] if ends and start + _WINDOW < len(plain) else start + _WINDOW
    return [paragraph[a:b] for a, b in pairwise([*edges, len(paragraph)]) if a < b]


def _stand_in(text: str, language: str) -> str:
    """Text of the same length, without the characters that sentencex stumbles on."""
    if not text.isascii():
        text = _WIDE_SPACE.sub(" ", text)  # it panics on one after an initial
        text = text.replace("『", "「").replace("』", "」")  # it knows only the single quotes
        if any(stop in text for stop in "。！？"):
            text = _AFTER_WIDE_STOP.sub(r"\1中", text)  # it takes 。2 for the middle of a number
    # Many languages write 1948th as "1948.", and it knows that of only a few.
    return text if language == "en" else _ORDINAL_DOT.sub(",", text)


def sentence_lines(text: str, language: str) -> str:
    """Text of a paragraph a line, as a sentence a line. Every line is closed."""
    sentences = [s for line in text.split("\n") if line for s in split_sentences(line, language)]
    return "\n".join([*sentences, ""])


def is_finished(sentence: str, language: str) -> bool:
    """Whether a capitalised word after `sentence` would open another, as it would not after Mr."""
    return split_sentences(f"{sentence.rstrip()} Word", language)[-1].strip() == "Word"


def unwrap(text: str) -> str:
    """Join the lines of each paragraph that was wrapped to a fixed width, as in books and mail."""
    paragraphs: list[list[str]] = [[]]
    for line in text.split("\n"):
        if line := line.strip():
            paragraphs[-1].append(line)
        elif paragraphs[-1]:
            paragraphs.append([])
    return "\n".join((" " if _is_wrapped(lines) else "\n").join(lines) for lines in paragraphs)


def _is_wrapped(lines: list[str]) -> bool:
    """Punctuated prose, with a break in mid-sentence, whose lines all run nearly to one margin."""
    if len(lines) < 2 or (width := max(map(len, lines))) not in _WRAP_WIDTHS:
        return False
    return (
        all(len(line) + len(after.split()[0]) >= 0.75 * width for line, after in pairwise(lines))
        and unicodedata.category(lines[-1][-1]).startswith("P")
        and not all(map(_ENDS_SENTENCE.match, lines))
    )
