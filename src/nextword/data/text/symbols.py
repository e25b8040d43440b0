"""Money, times, fractions, units and signs, as English reads them. `spoken.py` reads the digits."""

import re
import unicodedata
from itertools import compress, count

# Each rule copies the text, which is quick while that fits the processor's cache.
_PIECE = 1 << 15
_AMOUNT = r"[0-9]++(?:,[0-9]{3})*+(?:\.[0-9]++)?+"
# Each sign's unit and its hundredth.
_CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "€": ("euro", "euros", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "¥": ("yen", "yen", "sen", "sen"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
    "₽": ("ruble", "rubles", "kopek", "kopeks"),
    "₩": ("won", "won", "jeon", "jeon"),
}
_SCALES = {
    **{"k": "thousand", "m": "million", "mn": "million", "mm": "million"},
    **{"b": "billion", "bn": "billion", "t": "trillion", "tn": "trillion"},
    **{word: word for word in ("hundred", "thousand", "million", "billion", "trillion")},
}
_GAP = r"[^\S\n]"
_SCALE = rf"(?i:(?:{_GAP}|-)?(hundred|thousand|[mb]illion|trillion|[mbt]n)\b|(mm|[kmbt])\b)?"
# Each pattern opens with one fixed character, which `re` scans for quickly.
_MONEY = {
    sign: re.compile(
        rf"{re.escape(sign)}(?<![0-9].){_GAP}?({_AMOUNT}|\.[0-9]++)"
        rf"(?:[-–]{re.escape(sign)}?({_AMOUNT}))?{_SCALE}(?: {names[0]}s?\b)?"
    )
    for sign, names in _CURRENCIES.items()
}
_UNITS = {
    **{"km": "kilometer", "m": "meter", "cm": "centimeter", "mm": "millimeter", "mi": "mile"},
    **{"ft": "foot", "yd": "yard", "kg": "kilogram", "g": "gram", "mg": "milligram"},
    **{"lb": "pound", "lbs": "pound", "oz": "ounce", "ml": "milliliter", "ha": "hectare"},
    **{"km/h": "kilometer per hour", "mph": "mile per hour", "m/s": "meter per second"},
    **{"°C": "degree celsius", "°F": "degree fahrenheit", "°": "degree", "¢": "cent"},
    **{"Hz": "hertz", "kHz": "kilohertz", "MHz": "megahertz", "GHz": "gigahertz"},
    **{"kW": "kilowatt", "MW": "megawatt", "MB": "megabyte", "GB": "gigabyte", "TB": "terabyte"},
    **{sign: names[0] for sign, names in _CURRENCIES.items()},
}
_PLURALS = {"foot": "feet", "yen": "yen", "won": "won"}
_POWERS = {"²": "square ", "³": "cubic ", "": ""}
_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
# What a number's last digit is followed by: a unit, a fraction, or the half of the day.
_AFTER_NUMBER = re.compile(
    rf"""[0-9](?![0-9,.)\n])(?:
        {_GAP}?(?P<unit>{_UNIT})(?P<power>[²³]?)(?:(?<=°)|(?!\w))
        | (?:{_GAP}(?P<fraction>[1-9]/[0-9]{{1,2}})(?![0-9/]) | {_GAP}?(?P<vulgar>[¼-¾⅓-⅞]))
        | :00(?={_GAP}?(?:[aApP]\.?[mM]\b|o'clock))
    )""",
    re.VERBOSE,
)
_IS_ONE = re.compile(r"(?<![0-9.,/])1")
_ONE_PART = re.compile("^1 (?!e)")
_ROADS = {"Dr": ("doctor", "drive"), "St": ("saint", "street")}
_ROAD = {word: re.compile(rf"{word}(?<!\w..)\b\.?") for word in _ROADS}
_NAME_AFTER = re.compile(r"\s?(?!(?:He|She|It|They|We|I|You|The|A|In|NW|NE|SW|SE)\b)[A-Z]")
_NAME_BEFORE = re.compile(r"\b([0-9]++ )?(?:[A-Z]\w++ )*(?<=[\w,] )(?:[A-Z]\w++|[0-9]++[a-z]{2}) $")
_AREA_CODE = re.compile(r"\(([0-9]{3})\) ?(?=[0-9]{3}-[0-9]{4}\b)")
_NUMBERED = re.compile(r"No(?<!\wNo)\.(?= ?[0-9])")

_MONTHS = "january february march april may june july august september october november december"
_PARTS = {
    **{2: "half", 3: "third", 4: "quarter", 5: "fifth", 6: "sixth", 7: "seventh", 8: "eighth"},
    **{9: "ninth", 10: "tenth", 12: "twelfth", 16: "sixteenth", 32: "thirty second"},
    **{64: "sixty fourth", 100: "hundredth", 1000: "thousandth"},
}
_VULGAR = {
    sign: unicodedata.normalize("NFKC", sign).replace("⁄", "/") for sign in "¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
}
_SIGNS = {
    **{"+": "plus", "±": "plus or minus", "×": "times", "÷": "divided by", "=": "equals"},
    **{"°": "degrees", "§": "section", "²": "squared", "³": "cubed", "#": "number"},
    **{"-": "minus", "−": "minus", "–": "minus", ".": "point"},
}
SHORT_FORMS = {
    **{"blvd": "boulevard", "rd": "road", "mt": "mount", "prof": "professor", "jr": "junior"},
    **{"sr": "senior", "vs": "versus", "etc": "et cetera"},
}
_HAS_SYMBOL = re.compile(r"[-−–/:.#+±×÷=°§²³¼-¾⅓-⅞](?:(?<![-−–/:.#])|\.?[0-9])")
_WITHIN_WORD = re.compile(
    rf"""(?=[-0-9−–.+±×÷=°§²³\#¼-¾⅓-⅞])(?:
      (?<![\w/:.,–-])(?:
        (?P<date>[12][0-9]{{3}}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01]))
        | (?P<phone>(?:1-)?[0-9]{{3}}-[0-9]{{3}}-[0-9]{{4}}
            | [0-9]{{3}}-(?:0[0-9]{{3}}|[0-9]{{3}}[1-9]))
        | (?P<range>{_AMOUNT}%?[-–]{_AMOUNT})
        | (?P<fraction>[0-9]++/[0-9]++)(?:(?:th|rd)s?\b)?
      )(?![0-9]|[/:–-][0-9])
    | (?<![0-9:])(?P<time>(?:[01]?[0-9]|2[0-4]):[0-5][0-9])(?![0-9]|:[0-9])(?P<until>[-–](?=[0-9]))?
    | (?P<vulgar>[¼-¾⅓-⅞])
    | (?P<sign>(?<![^\s(\[=×"])[-−–](?=\.?[0-9]) | (?<![\w.)\]"'])\.(?=[0-9]) | \#(?=[0-9])
        | (?<![+=])[+=](?![+=]) | [±×÷°§] | (?<=\w)[²³]))""",
    re.VERBOSE,
)


def phrase_cues() -> list[str]:
    """`read_phrases` changes no line that lacks all of these. A 0 stands for any digit."""
    spaces = filter(str.isspace, map(chr, range(ord("\N{IDEOGRAPHIC SPACE}") + 1)))
    measures = (f"0{gap}{unit}" for gap in ("", *spaces) for unit in (*_UNITS, *_VULGAR))
    return [*_CURRENCIES, *_ROADS, "No.", "Ave.", "0-0", "0/0", ":00", *measures]


def read_phrases(text: str) -> str:
    """Write out what is read by the words around it, as "$3 million" and "Mill Dr." are."""
    pieces = []
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _PIECE) + 1 or len(text)
        pieces.append(_read_phrases(text[start:stop]))
        start = stop
    return "".join(pieces)


def _read_phrases(text: str) -> str:
    for sign, money in _MONEY.items():
        if sign in text:
            text = money.sub(_money, text)
    for road in _ROAD.values():
        text = road.sub(_title_or_road, text)
    text = _AREA_CODE.sub(r" \1-", text)
    text = _NUMBERED.sub("number ", text).replace(" Ave.", " avenue ")
    return _AFTER_NUMBER.sub(_after_number, text)


def _money(match: re.Match[str]) -> str:
    one, many, cent, cents = _CURRENCIES[match[0][0]]
    amount, upper, scale = match[1], match[2], match[3] or match[4]
    whole, _, fraction = amount.partition(".")
    # A minus sign must stay next to its digits.
    space = " " * match.string[match.start() - 1 : match.start()].isalnum()
    if upper or scale or len(fraction) not in (0, 2):
        amounts = " to ".join(map(_counted, filter(None, [amount, upper])))
        return f"{space}{amounts} {_SCALES[scale.lower()] if scale else ''} {many} "
    units, small = f"{space}{_counted(whole)} {one if whole == '1' else many} ", int(fraction or 0)
    if not small:
        return units
    change = f"{small} {cent if small == 1 else cents} "
    if not whole.strip("0"):
        return space + change
    return units + (change if small < 10 else f"{small} ")


def _counted(amount: str) -> str:
    """With a comma, so that it is not read as a year."""
    return f"{amount[0]},{amount[1:]}" if len(amount) == 4 and amount.isdecimal() else amount


def _after_number(match: re.Match[str]) -> str:
    digit = match[0][0]
    if match["unit"]:
        noun, _, rest = _UNITS[match["unit"]].partition(" ")
        if not (_IS_ONE.match(match.string, match.start()) or noun.endswith("z")):
            noun = _PLURALS.get(noun, f"{noun}s")
        return f"{digit} {_POWERS[match['power']]}{noun} {rest} "
    if words := _fraction(match["fraction"] or _VULGAR.get(match["vulgar"], "")):
        return f"{digit} and {_ONE_PART.sub('a ', words)} "
    return match[0] if match["fraction"] else digit


def _title_or_road(match: re.Match[str]) -> str:
    title, road = _ROADS[match[0][:2]]
    text, (start, end) = match.string, match.span()
    before = _NAME_BEFORE.search(text[max(start - 40, 0) : start].rpartition("\n")[2])
    named = _NAME_AFTER.match(text[end : end + 8].partition("\n")[0])
    is_road = before and (before[1] or before[0][0].isdigit() or not named)
    return f"{road if is_road else title} "


def read_symbols(text: str) -> str:
    """Write out the signs in lower-case text. No rule here looks across white space."""
    lines = text.split("\n")
    for index in compress(count(), map(_HAS_SYMBOL.search, lines)):
        lines[index] = _WITHIN_WORD.sub(lambda match: f" {_symbol(match)} ", lines[index])
    return "\n".join(lines)


def _symbol(match: re.Match[str]) -> str:
    if match["sign"]:
        return _SIGNS[match["sign"]]
    if match["date"]:
        year, month, day = map(int, match["date"].split("-"))
        return f"{_MONTHS.split()[month - 1]} {day}th {year}"
    if match["phone"]:
        return " ".join(match["phone"].replace("-", ""))
    if match["range"]:
        return re.sub("[-–](?:0(?=[1-9]$))?", " to ", match["range"])
    if match["time"]:
        return _time(*map(int, match["time"].split(":"))) + " to" * bool(match["until"])
    return _fraction(match["fraction"] or _VULGAR[match["vulgar"]]) or match[0]


def _time(hour: int, minute: int) -> str:
    if minute:
        return f"{hour} oh {minute}" if minute < 10 else f"{hour} {minute}"
    return f"{hour} o'clock" if 0 < hour <= 12 else f"{hour} hundred"


def _fraction(text: str) -> str | None:
    """None for what is more likely a date or a name, as 9/11 and 24/7 are."""
    above, _, below = text.partition("/")
    if not text or len(text) > 8 or int(below) not in _PARTS or not 0 < int(above) < int(below):
        return None
    return f"{int(above)} {_PARTS[int(below)]}{'s' * (int(above) > 1)}"
