"""The dot of an ordinal, as in "im 12. Jahrhundert", which ends no sentence."""

import re

import regex

# The languages that write ordinals so.
_DOTTED = "als bar bs cs da de et eu fi fo hr hu is lb ltg lv nb nds nn no pl sh sk sl sr tr"
DOTTED = frozenset(_DOTTED.split())
# Their ordinals stand before names, as in "II. Mehmet", and few of their sentences end in a number.
_ALWAYS = ("tr", "hu")

_BEFORE_LOWER_CASE = regex.compile(r"\.(?<=[0-9]\.)(?= +\p{Ll})")
# The groups are the word before, the number and the word after.
_BEFORE_CAPITAL = regex.compile(
    r"\.(?<=(?:^|(\S{1,40}) +|[\s/–-])([0-9]{1,3}|[IVXL]{1,6})\.)(?= +(\p{Lu}\p{L}*))", regex.M
)
# German capitalises its nouns, so only the words around a number tell an ordinal.
_DETERMINER = re.compile(
    r"d(?:e[mnrst]|ie|as)|[ai]m|[ai]ns|aufs|vom|zu[mr]|beim|als|bis|und|oder|zweiten?"
    r"|(?:[dkms]?ein|ihr|unser|eu[e]?r|dies|je[dn])(?:e[mnrs]?)?|dessen|deren|.*[0-9][.,]+|.*[.!?:]",
    re.IGNORECASE,
)
_COUNTED = re.compile(
    r"Jahr(?:hundert|tausend|estag|gang)|Jh|Geburtstag|Lebensjahr|Platz|Rang|Auflage|Spieltag"
    r"|Minute|Klasse|Stock|Etage|Weltkrieg|Runde|Preis|Kapitel|.*(?:liga|[Dd]ivision|[Aa]rmee)$"
    r"|(?:Jan|Febr)uar|März|April|Mai$|Ju[nl]i$|August|(?:Septem|Okto|Novem|Dezem)ber"
)
# Words that have a capital only because they open a sentence.
_OPENER = re.compile(
    r"D(?:e[mnrs]|ie|as)|(?:Ein|Sein|Ihr|Dies|Jede|Alle|Viel|Beid)(?:e[mnrs]?)?|Er|Sie|Es|Ich|Wir"
    r"|Du|Man|Da(?:r?(?:an|auf|aufhin|aus|in|um)|bei|für|her|mals|mit|nach|nn|von|vor|zu)?|Dort"
    r"|[AI][mn]|Auf|Aus|Bei|Beim|Bis|Durch|Für|Mit|Nach|Seit|Um|Unter|Vo[mnr]|Zu[mr]?|Über|Während"
    r"|Aber|Als|Auch|Doch|Und|Wenn|Weil|Wie|Wer|Was|So|Nur|Noch|Schon|Heute|Später|Hier|Nun|Jetzt"
    r"|Zuvor|Zudem|Außerdem|Anschließend|Deshalb|Trotzdem|Insgesamt"
)
_ENDS_IN_NUMBER = re.compile(r"(?<![\w.,:])(?:[0-9]{1,3}|[IVXL]{1,6})\.\s*$")


def hide_ordinal_dots(text: str, language: str) -> str:
    """`text` with a comma in place of each such dot."""
    if language == "en":
        return text
    text = _BEFORE_LOWER_CASE.sub(",", text)
    if language not in DOTTED:
        return text
    return _BEFORE_CAPITAL.sub(lambda dot: "," if _is_ordinal(dot, language) else ".", text)


def _is_ordinal(dot: regex.Match[str], language: str) -> bool:
    before, number, after = dot.groups("")
    if _OPENER.fullmatch(after):
        return False
    return (
        language in _ALWAYS
        or not before
        or (len(after) > 1 and after.isupper())
        or (language == "de" and not number.isdecimal())
        or bool(_DETERMINER.fullmatch(before) or _COUNTED.match(after))
    )


def may_end_in_ordinal(text: str, language: str) -> bool:
    return language in DOTTED and bool(_ENDS_IN_NUMBER.search(text[-12:]))
