"""The comment that says how far an export lowered the n-grams that end in `<unk>`.

In a model of raw text `<unk>` is the whole class of unknown words, but other tools read it as one
word. KenLM allows only lines that begin with `#` before the header.
"""

import re

_OPENING = b"# nextword: <unk> is one unknown word. Its log10 probabilities were lowered by "
_COMMENT = re.compile(rb"^%s(\d{1,3}\.\d+)\s*$" % re.escape(_OPENING), re.MULTILINE)


def comment(charge: float) -> bytes:
    return _OPENING + b"%.2f\n" % charge


def recorded_charge(preamble: bytes) -> float | None:
    found = _COMMENT.search(preamble)
    return float(found[1]) if found else None
