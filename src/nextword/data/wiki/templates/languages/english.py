"""English: the templates whose text has English words in it."""

from nextword.data.wiki.templates.calls import Conventions

_MONTHS = "January February March April May June July August September October November December"
_DATES = ("${3:day} ${2:month} $1", "${2:month} $1", "$1")


def _dated(before: str) -> str:
    return " || ".join(before + date for date in _DATES)


def _as_of() -> str:
    """`lc` asks for lower case, `since` for another word, and `bare` for none."""
    openings = ("${bare:flag}", "${since:flag}${lc:flag}since ", "${since:flag}Since ")
    return " || ".join(["$alt", *map(_dated, [*openings, "${lc:flag}as of ", "As of "])])


_ENGLISH = {
    _as_of(): "as of, asof",
    _dated(""): """
        birth date, death date, start date, end date, birth date and age, death date and age, dts
        start date and age, birth year, death year, birth-date, death-date, film date
    """,
    "$1 $2": "oldstyledate, old style date",
    "$1": "oldstyledateny, railgauge, track gauge, 24hlm",
    "c. $1 – c. $2 || c. $1 || c.": "circa, c., ca",
    "fl. $1 || fl.": "fl, fl., floruit",
    "r. $1–$2 || r. $1": "reign, r.",
    "b. $1": "b., born in",
    "d. $1": "d., died in",
    "née $1 || née": "née, nee",
    "a.k.a. $1 || a.k.a.": "aka, a.k.a.",
    'lit. "$1" || lit.': "lit, lit., literal translation, literally",
    "&#39;$1&#39;": "gloss",
    "$1 BCE": "bce",
    "$1 CE": "ce",
    "$1 BC": "bc",
    "AD $1": "ad",
    "LORD": "lord",
    "No. $1 || No.": "numero",
    "$0 $1": "uss, hms, hmas, hmcs, hmnzs, sms, rms, ss, mv, usns, uscgc, ins",
    "$1 $2 || $2": "ship",
    "$1-class $2": "sclass, sclass-, sclass2, sclass2-",
    "$1 $2:$3 || $1 $2 || $1": "bibleverse, bibleref, bibleref2, bible verse, bible",
    "$1 et al. ($5) || $1, $2 and $3 ($4) || $1 and $2 ($3) || $1 ($2)": "harvtxt, harvp",
    "$1 U.S.C. § $2": "usc",
    "RFC $1": "ietf rfc",
    "${1:number} solar masses": "solar mass",
    "${1:number} solar luminosities": "solar luminosity",
    "${1:number} solar radii": "solar radius",
}

TABLES = {"en": _ENGLISH}
CONVENTIONS = {"en": Conventions(tuple(_MONTHS.split()), thousands_mark=",", english=True)}
