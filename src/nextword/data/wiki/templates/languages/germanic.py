"""German, Dutch and Swedish."""

from nextword.data.wiki.templates.calls import Conventions

# German names a language's template by its code and an S: {{enS|word}}.
_LANGUAGES = "ar cs da el en es fa fi fr grc he hi hr hu it ja ko la nl no pl pt ro ru sv tr uk"

_GERMAN = {
    "<silent>": """
        anker, fn, fnz, 0, toter link, webarchiv, sortierung:, seitentitel:, zukunft
    """,
    "<block>": """
        hauptartikel, siehe auch, belege fehlen, dieser artikel, begriffsklärungshinweis, absatz
        weiterleitungshinweis, normdaten, personendaten, navigationsleiste *, überarbeiten
    """,
    "<aside>": "ipa, ipa-text, lautschrift",
    "$1": ", ".join(f"{code}s" for code in _LANGUAGES.split())
    + ", kapitälchen, person, polytonisch, kursiv, nowiki, tooltip",
    "$2": "audio",
    "<blockquote>${übersetzung|text|1}</blockquote>": "zitat, zitat-*",
    "„${text|1}“": '"',
    "${1:number} m": "höhe",
    "${1:number} $2 || ${1:number}": "fmtnum, zahl, maß, formatzahl",
    "$1 $2/$3 || $1/$2 || 1/$1": "bruch",
    "$1 $2 || $1": "b, bibel",
    "${3:day}. ${2:month} $1": "start date, birth date",
    "${1:day}. ${2:month} $3": "julgregdatum",
    "§ $1": "§",
    "Art. $1": "art.",
}
_DUTCH = {
    "<silent>": "bron?, feit, wanneer?, wie?, dode link, referenties, appendix",
    "<block>": "zie hoofdartikel, zie ook, navigatie *, beginnetje",
    "<aside>": "uitspraak",
    "<blockquote>$1</blockquote>": "citaat",
}
_SWEDISH = {
    "<silent>": "källa behövs, kb, när, vem, förtydliga, död länk, fotnot",
    "<block>": "huvudartikel, se även, faktamall *, *fakta",
    "<aside>": "uttal, ljud",
    "<blockquote>$1</blockquote>": "citat",
}

_MONTHS = {
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "nl": "januari februari maart april mei juni juli augustus september oktober november december",
    "sv": "januari februari mars april maj juni juli augusti september oktober november december",
}

TABLES = {"de": _GERMAN, "nl": _DUTCH, "sv": _SWEDISH}
CONVENTIONS = {code: Conventions(tuple(names.split()), ",") for code, names in _MONTHS.items()}
