"""Sentence marks that are written out in tokenized text."""

import re

START_WORD = "<s>"
_AT_EDGES = re.compile(rb"(?m)^[ \t]*<s>(?!\S)|(?<!\S)</s>[ \t\r]*$")


def strip_marks(lines: bytes) -> bytes:
    """Drop a `<s>` that opens a line and a `</s>` that closes one, since the line says as much.

    Anywhere else they stay, and are read as unknown words.
    """
    return _AT_EDGES.sub(b"", lines)
