"""Numbers as people write them: in groups, with a word for their size, a unit or a currency."""

import re
from decimal import Decimal

from nextword.data.values.form import UNIT
from nextword.data.values.locales import decimal_mark

_POWERS = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "mio": 6, "mrd": 9}
_POWERS |= {"тис": 3, "тыс": 3, "млн": 6, "млрд": 9, "трлн": 12}
_MYRIADS = {"兆": 12, "億": 8, "亿": 8, "万": 4, "萬": 4, "": 0}
_CURRENCIES = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP"}
_UNITS = {"км": "km", "м": "m", "см": "cm", "мм": "mm", "кг": "kg", "га": "ha", "хв": "min"}
_UNITS |= {"minutes": "min", "mins": "min", "分": "min", "metres": "m", "meters": "m", "feet": "ft"}
_UNITS |= {"км2": "km2", "м2": "m2", "sqmi": "mi2", "sqft": "ft2"}
# These leave a mere count, or a rank.
_UNITS |= dict.fromkeys(("years", "人", "осіб", "st", "nd", "rd", "th", "-й", "位"), "")

_AMOUNT = re.compile(
    rf"(US\$|[$€£])? ?([-−+]?)([0-9][0-9 .,'’]*?)(?: ({'|'.join(_POWERS)})\.?)?"
    rf"(?: ?({'|'.join(_UNITS)})|(?: |(?=[%°]|k?m|cm|kg))({UNIT}))?"
)
_GROUPED = re.compile(r"0|[1-9][0-9]*|[1-9][0-9]{0,2}([ .,'’])[0-9]{3}(?:\1[0-9]{3})*")
_SCIENTIFIC = re.compile(r"-?[0-9]\.[0-9]+[eE][-+]?[0-9]{1,2}|-?[0-9][eE][-+][0-9]{1,2}")
_MYRIAD = re.compile(f"([0-9]{{1,4}})([{''.join(_MYRIADS)}]?)")
_IN_MYRIADS = re.compile(f"(?:[0-9]{{1,4}}[{''.join(_MYRIADS)}])++[0-9]{{0,4}}+(?![.,])")


def number_text(text: str, language: str) -> str | None:
    """The one form of `text`, if it is a number. The language settles what 1,500 means."""
    if match := _IN_MYRIADS.match(text):
        total = sum(int(n) * 10 ** _MYRIADS[size] for n, size in _MYRIAD.findall(match[0]))
        text = f"{total}{text[match.end() :]}"
    if not (match := _AMOUNT.fullmatch(text)):
        return f"{Decimal(text).normalize():f}" if _SCIENTIFIC.fullmatch(text) else None
    currency, sign, digits, power, word, unit = match.groups("")
    for mark in decimal_mark(language), ".", ",":
        whole, _, fraction = digits.partition(mark)
        if _GROUPED.fullmatch(whole) and (fraction.isdecimal() or whole == digits):
            whole = "-" * (sign in ("-", "−")) + re.sub(r"\D", "", whole)
            number = f"{Decimal(f'{whole}.{fraction}0e{_POWERS.get(power, 0)}'):f}"
            number = number.rstrip("0").rstrip(".") if "." in number else number
            return f"{number} {unit or _UNITS.get(word) or _CURRENCIES.get(currency, '')}".rstrip()
    return None
