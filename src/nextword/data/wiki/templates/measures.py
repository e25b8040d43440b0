"""Measurements: a value or a range with its unit. The conversion that follows it is left out."""

import re

from nextword.data.wiki.templates.calls import Call

_VALUE = re.compile(r"[-−+]?\.?[0-9][0-9,./+e−–-]*")
# What may stand between two values: in English, and in any language.
_RANGES = {
    **dict.fromkeys(["-", "–", "&ndash;"], ("–", "–")),
    **dict.fromkeys(["to", "to(-)", "to about"], (" to ", "–")),
    **dict.fromkeys(["and", "and(-)", "&"], (" and ", "–")),
    **dict.fromkeys(["x", "×", "xx", "*"], (" × ", " × ")),
    **dict.fromkeys(["+/-", "±"], (" ± ", " ± ")),
    "or": (" or ", "/"),
    "by": (" by ", " × "),
    "+": (" + ", " + "),
    ",": (", ", ", "),
}
_SYMBOLS = {
    **dict.fromkeys(["C", "C-change"], "°C"),
    **dict.fromkeys(["F", "F-change"], "°F"),
    **dict.fromkeys(["kph", "kmh"], "km/h"),
    **{f"sq{unit}": f"sq {unit}" for unit in ("mi", "ft", "in", "yd")},
    **{f"cu{unit}": f"cu {unit}" for unit in ("mi", "ft", "in", "yd")},
    **{"sqkm": "km²", "sqm": "m²", "um": "μm", "MT": "t", "Nm": "N·m", "lbft": "lb·ft"},
    **{"cuft/s": "cu ft/s", "/sqmi": "per sq mi", "/km2": "per km²", "/sqkm": "per km²"},
    **{"PD/sqmi": "per sq mi", "PD/km2": "per km²", "PD/sqkm": "per km²"},
}
# English prose spells these out. A plural adds an s, but for feet and inches.
_ENGLISH_NAMES = {
    **{"mi": "mile", "ft": "foot", "in": "inch", "yd": "yard", "nmi": "nautical mile"},
    **{"sqmi": "square mile", "sqft": "square foot", "cuft": "cubic foot", "cuyd": "cubic yard"},
    **{"kn": "knot", "LT": "long ton", "ST": "short ton", "t": "tonne", "ly": "light-year"},
    **{"acre": "acre", "acres": "acre", "ha": "hectare", "oilbbl": "barrel", "ozt": "troy ounce"},
    **{"USgal": "US gallon", "usgal": "US gallon", "impgal": "imperial gallon"},
    **{"mile": "mile", "miles": "mile", "foot": "foot", "feet": "foot", "carat": "carat"},
}
_MULTIPLES = {"e3": "thousand", "e6": "million", "e9": "billion", "e12": "trillion"}
_MULTIPLE_UNIT = re.compile(r"(e3|e6|e9|e12)?(.+)", re.DOTALL)
_FRENCH_RANGES = (" à", " et", " ou", " –")
_POWER = re.compile(r"(?<=[a-z])[23]\b")


def measure(call: Call) -> str | None:
    """`convert`: 5|to|8|km|mi, or 5|ft|6|in|m, where the last units are those to convert to."""
    if call.get("disp") in ("output only", "out", "output number only", "number", "unit", "unit2"):
        return None
    words, conventions = call.unnamed[:20], call.conventions
    said = []
    while len(words) >= 2 and _VALUE.fullmatch(words[0]):
        amount = _amount(words.pop(0), call)
        while len(words) > 2 and words[0] in _RANGES and _VALUE.fullmatch(words[1]):
            amount += _RANGES[words.pop(0)][not conventions.english] + _amount(words.pop(0), call)
        if words[0] in _RANGES or (text := _with_unit(amount, words.pop(0), call)) is None:
            return None
        said.append(text)
    if said and call.get("adj") == "mid" and _is_adjective(words):
        return " ".join(said) + ("" if words[-1].startswith("-") else " ") + words[-1]
    return " ".join(said) or None


def _is_adjective(rest: list[str]) -> bool:
    """Whether what follows the unit ends in a word, such as `-long`, and not in another unit."""
    return bool(rest) and not rest[-1].isdecimal() and (len(rest) > 1 or rest[0][0] == "-")


def _amount(value: str, call: Call) -> str:
    return call.conventions.number(re.sub(r"(?<=[0-9])\+", " ", value))


def _with_unit(amount: str, code: str, call: Call) -> str | None:
    match = _MULTIPLE_UNIT.fullmatch(code)
    english = call.conventions.english
    if not match or (match[1] and not english):
        return None
    amount, code = f"{amount} {_MULTIPLES[match[1]]}" if match[1] else amount, match[2]
    abbreviated = call.get("abbr") in ("on", "in") or call.name.lower() == "cvt"
    if not english or abbreviated or code not in _ENGLISH_NAMES:
        symbol = _POWER.sub(lambda power: "²³"[power[0] == "3"], _SYMBOLS.get(code, code))
        return f"{amount} {symbol}"
    name = _ENGLISH_NAMES[code]
    if call.get("adj") in ("on", "mid") or call.get("sing") == "on":
        return f"{amount}-{name.replace(' ', '-')}"
    plural = f"{name}s".replace("foots", "feet").replace("inchs", "inches")
    return f"{amount} {name if amount == '1' else plural}"


def quantity(call: Call) -> str | None:
    """`val`, `unité` and their kin: a number, then perhaps an error, a power of ten and units."""
    if not call.unnamed:
        return None
    value, *rest = call.unnamed
    text = call.get("p") + call.conventions.number(value)
    if rest and _VALUE.fullmatch(rest[0]):
        text += f" ± {call.conventions.number(rest.pop(0))}"
    for word in _FRENCH_RANGES:
        if other := call.get(word.strip()):
            text += f"{word} {call.conventions.number(other)}"
    if call.get("e"):
        text += f"×10<sup>{call.get('e')}</sup>"
    for word in [*rest, call.get("u") or call.get("ul")]:
        if re.fullmatch("[-−]?[1-4]", word) and not text.endswith(_FRENCH_RANGES):
            text += f"<sup>{word}</sup>"
        elif word:
            text += " " + _POWER.sub(r"<sup>\g<0></sup>", word)
    per = call.get("up") or call.get("upl")
    return text + (f"/{per}" if per else "") + call.get("s")
