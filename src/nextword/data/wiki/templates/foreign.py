"""Foreign names. Every wiki has templates of its own for them, so they are told by their script."""

import re
import unicodedata

from nextword.data.wiki.marks import SILENT
from nextword.data.wiki.templates.braces import split_arguments

_LETTER = re.compile(r"[^\W\d_]")
_CODE_OR_FILE = re.compile(r"[a-z]{2,3}(?:-\w+)*|.*\.\w{3,4}|.*//.*", re.DOTALL)
# A word and a space, or an opening bracket. Bold is left to `prose/glosses.py`.
_MID_SENTENCE = re.compile(rf"(?:(?:[\w\]»”,،;؛]|(?<!')''){SILENT}* |[(（]) *$")
_JAPANESE = ("HIRAGANA", "KATAKANA", "IDEOGRAPHIC")


def foreign_name(name: str, rest: str, before: str) -> str | None:
    """The words of a template in mid-sentence whose arguments are all in another script than its
    own name, as in `{{لغة-أل|Ulm}}`. `rest` is the arguments."""
    if name.isascii() or "{{" in rest or not _MID_SENTENCE.search(before):
        return None
    unnamed = (value.strip() for key, value in split_arguments(rest).items() if key.isdecimal())
    words = [value for value in unnamed if value and not _CODE_OR_FILE.fullmatch(value)]
    foreign = words and all(_script(value) not in (_script(name), None) for value in words)
    return words[0] if foreign else None


def _script(text: str) -> str | None:
    if not (letter := _LETTER.search(text)):
        return None
    script = unicodedata.name(letter[0], "CJK").split()[0]
    return "CJK" if script in _JAPANESE else script
