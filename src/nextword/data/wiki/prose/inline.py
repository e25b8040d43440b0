"""Markup within a line: bold and italics, switches, script conversion and entities."""

import html
import re
from html.entities import html5

from nextword.data.wiki.marks import SEAM, SILENT

# The languages whose wikis convert between scripts, and the variants to prefer.
_CONVERTED = {"zh", "gan", "wuu", "yue", "sr", "sh", "kk", "ku", "uz", "tg", "crh", "iu", "shi"}
_PREFERRED = ("zh-hans", "zh-cn", "zh", "zh-sg", "sr-ec")
_CONVERSION = re.compile(r"-\{(?:([-AHTDRN; ]++|[a-z;-]++)\|)?([^{}]*+)\}-")
_VARIANT = re.compile(r"(?:^|;|=>)\s*+((?:zh|gan|wuu|sr|sh|kk|ku|uz|tg)(?:-[a-zA-Z]++)?)\s*+:")

_QUOTES = re.compile("(''+)")
_SWITCH = re.compile(r"__([^\W\d_]++(?:_[^\W\d_]++){0,4})__")
_ENTITY = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_ODD_SPACES = "\t\r\x0c\x85\xa0\u2002\u2003\u2005\u2007\u2009\u200a\u2028\u2029\u202f"
# The soft hyphen, zero-width spaces and marks of direction. Joiners are part of some spellings.
_INVISIBLE = "\xad\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"


def has_converter(language: str) -> bool:
    return language.partition("-")[0] in _CONVERTED


def choose_variants(text: str) -> str:
    """Replace `-{zh-hans:软件;zh-hant:軟體}-` by one variant. Such braces may stand two deep."""
    return _CONVERSION.sub(_variant, _CONVERSION.sub(_variant, text))


def _variant(conversion: re.Match[str]) -> str:
    flags, content = conversion[1] or "", conversion[2]
    if {"H", "T", "D", "N", "-"} & {flag.strip() for flag in flags.split(";")}:
        return SILENT
    _, *pieces = _VARIANT.split(content)
    if not pieces or "R" in flags:
        return content
    variants = dict(zip(pieces[::2], pieces[1::2], strict=True))
    chosen = next((variants[code] for code in _PREFERRED if code in variants), pieces[1])
    return str(chosen).partition(";")[0].strip()


def remove_switches(text: str) -> str:
    """Remove words such as `__NOTOC__`, in any language, but not Python's `__init__`."""
    return _SWITCH.sub(lambda word: SILENT if word[1] == word[1].upper() else word[0], text)


def remove_quotes(line: str) -> str:
    """Remove the apostrophes that mean bold and italics, by MediaWiki's rules."""
    if "'''" not in line:
        return line.replace("''", SEAM)
    pieces = _QUOTES.split(line)
    runs = [len(run) for run in pieces[1::2]]
    pieces[1::2] = ["'" * (run == 4 or max(run - 5, 0)) + SEAM for run in runs]
    italics = sum(run == 2 or run >= 5 for run in runs)
    bolds = sum(run >= 3 for run in runs)
    triples = [2 * index for index, run in enumerate(runs) if run == 3]
    if italics % 2 and bolds % 2 and triples:
        # One bold is an apostrophe and italics: after a one-letter word (l'), else after any word.
        before = min(triples, key=lambda i: (pieces[i][-1:] in " ", pieces[i][-2:-1] not in " "))
        pieces[before] += "'"
    return "".join(pieces)


def decode_entities(text: str) -> str:
    """Decode each entity once, and leave only plain spaces."""
    text = _ENTITY.sub(_character, text)
    if text.isprintable():  # which no odd space or invisible character is
        return text
    for space in _ODD_SPACES:
        text = text.replace(space, " ")
    for character in _INVISIBLE:
        text = text.replace(character, "")
    return text


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    text = html.unescape(entity[0]) if name[0] == "#" else html5.get(f"{name};", entity[0])
    return text.replace("\n", " ")
