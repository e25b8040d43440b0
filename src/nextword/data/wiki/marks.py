"""What one pass over wikitext leaves for a later one.

The marks are control characters, which XML cannot carry, so no page can forge one.
"""

import re
from enum import StrEnum

# Something was removed here that the sentence does not need: tidy the punctuation around it.
SILENT = "\x03"
# Parts markup that must not join up, as the quotes in ''{{lang|fr|''mot''}}'' would.
SEAM = "\x04"
# The end of a paragraph. Unlike a newline, it does not end a list item or a table row.
BREAK = "\x05"
# These enclose a pronunciation, which goes if the sentence can spare it.
ASIDE, END_ASIDE = "\x06", "\x07"
# These enclose a hole: its kind, then the name to blame, in hexadecimal so that no pass alters it.
HOLE, END_HOLE = "\x01", "\x02"
ANY_HOLE = re.compile(f"{HOLE}([0-9])([0-9a-f]*){END_HOLE}")


class Kind(StrEnum):
    """How sure it is that words are missing."""

    TAG = "0"  # an unknown template without unnamed arguments: between sentences, a note
    UNKNOWN = "1"  # any other unknown template
    TEXT = "2"  # a formula, or something else that is known to be read


def hole(kind: Kind, name: str) -> str:
    return f"{HOLE}{kind}{name[:60].encode().hex()}{END_HOLE}"


def blamed_name(digits: str) -> str:
    return bytes.fromhex(digits).decode()


FORMULA = hole(Kind.TEXT, "(formula)")
BROKEN = hole(Kind.TEXT, "(broken markup)")
