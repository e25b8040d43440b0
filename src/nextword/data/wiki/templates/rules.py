"""The small language in which a table says what a template becomes; see docs/wikipedia.md."""

import re
from collections.abc import Callable
from functools import cache, partial

from nextword.base.errors import nearest
from nextword.data.wiki.marks import ASIDE, BREAK, END_ASIDE, SEAM, SILENT, Kind, hole
from nextword.data.wiki.templates.calls import Call
from nextword.data.wiki.templates.dates import date
from nextword.data.wiki.templates.measures import measure, quantity

# Gives None where it cannot say what the reader would see.
type Render = Callable[[Call], str | None]
# A string is the result whatever the arguments, which then need not be read.
type Rule = Render | str

INFOBOX = "<infobox>"

_PLACEHOLDER = re.compile(r"\$(?:(\$|\w+)|\{([^{}:]+)(?::([^{}]*))?\})", re.ASCII)
# What tells apart two pages of one name: "Mary Holt (botaniste)", "Louis II de Bavière".
_QUALIFIER = re.compile(r" \([^()]*\)$")
_AFTER_NUMERAL = re.compile(r"(?:(?<= Ier)|(?<= Ire)|(?<=[ IVX][IVX])) .*")
_FILTERS: dict[str, Callable[[str, Call], str | None]] = {
    "": lambda text, call: text,
    "number": lambda text, call: call.conventions.number(text),
    "month": lambda text, call: call.conventions.month(text),
    "flag": lambda text, call: "",
    "day": lambda text, call: text.lstrip("0") or None,
    "title": lambda text, call: _QUALIFIER.sub("", text),
    "regnal": lambda text, call: _AFTER_NUMERAL.sub("", _QUALIFIER.sub("", text)),
    "lower": lambda text, call: text.lower(),
    "upper": lambda text, call: text.upper() if re.fullmatch(r"[\w .,-]*", text) else None,
}
_SPECIAL_KEYS: dict[str, Callable[[Call], str]] = {
    "0": lambda call: call.name,
    "all": lambda call: " ".join(call.unnamed),
    "joined": lambda call: "".join(call.unnamed),
    "last": lambda call: "".join(call.unnamed[-1:]),
    "page": lambda call: call.title,
}


def _phonetic(call: Call) -> str:
    """Sounds in IPA. Given a language too, they are a pronunciation and never part of a clause."""
    sounds = call.unnamed
    return f"{ASIDE}{sounds[0] if len(sounds) == 1 else hole(Kind.UNKNOWN, 'ipa')}{END_ASIDE}"


_NAMED: dict[str, Rule] = {
    "silent": SILENT,
    "block": BREAK,
    "infobox": BREAK,
    "drop": lambda call: None,
    "aside": f"{ASIDE}{hole(Kind.UNKNOWN, '(pronunciation)')}{END_ASIDE}",
    "phonetic": _phonetic,
    "date": date,
    "measure": measure,
    "quantity": quantity,
}


@cache
def compile_rule(rule: str) -> Rule:
    """Raises `ValueError` for a rule that cannot be meant."""
    choices = [_compile_choice(choice.strip()) for choice in rule.split("||")]
    return choices[0] if len(choices) == 1 else partial(_first, choices)


def _first(choices: list[Rule], call: Call) -> str | None:
    for choice in choices:
        if (text := choice if isinstance(choice, str) else choice(call)) is not None:
            return text
    return None


def _compile_choice(choice: str) -> Rule:
    if choice in _NAMED:
        raise ValueError(f"write <{choice}>, with its angle brackets")
    if named := re.fullmatch(r"<(\w+)>", choice or "<silent>"):
        if named[1] not in _NAMED:
            raise ValueError(f"there is no rule {choice}: try <{nearest(named[1], _NAMED)}>")
        return _NAMED[named[1]]
    if re.search(r"\{[0-9]+\}", _PLACEHOLDER.sub("", choice)):
        raise ValueError("write an argument as $1 or ${name}")
    fields = [
        (match.span(), (match[1] or match[2]).lower().split("|"), match[3] or "")
        for match in _PLACEHOLDER.finditer(choice)
    ]
    for *_, name in fields:
        if name not in _FILTERS:
            raise ValueError(f"there is no filter ':{name}': try ':{nearest(name, _FILTERS)}'")
    return partial(_fill, choice, fields) if fields else f"{SEAM}{choice}{SEAM}"


def _fill(
    form: str, fields: list[tuple[tuple[int, int], list[str], str]], call: Call
) -> str | None:
    """`form` with each placeholder replaced by the first of its keys that has a value."""
    pieces: list[str] = []
    done = 0
    for (start, end), keys, filter_name in fields:
        for key in keys:
            if value := _value(key, call):
                break
        else:
            return None
        if end - start == len(form) and not filter_name:
            return call.arguments.get(key, value)  # a mere wrapper keeps the spaces inside it
        if (text := _FILTERS[filter_name](value, call)) is None:
            return None
        pieces += form[done:start], text
        done = end
    return "".join([*pieces, form[done:]])


def _value(key: str, call: Call) -> str:
    if key == "$":
        return key
    return _SPECIAL_KEYS[key](call) if key in _SPECIAL_KEYS else call.get(key)
