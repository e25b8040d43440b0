"""The words around links: whether they list things, name one, or only talk about them."""

import re

# What stands for a link.
TOKEN = "[\U00100000-\U0010ffff]"
_TOKEN = re.compile(TOKEN)
_AND = r"and|or|&|\+|und|oder|et|ou|y|e|o|en|och|og|i|oraz|un|ve|и|или|і|й|та|або"
_COMMA = re.compile(
    r"\s*+(?:[;；、，•·|]|,(?![0-9])(?! (?:Inc|Ltd|LLC|Jr|Sr|Co|D\.C)\b)| / )\s*+"
    rf"(?:(?:{_AND}) )?"
    rf"|(?<={TOKEN})\s*+(?:[/・]|(?:{_AND}) )\s*+| (?:{_AND}) (?={TOKEN})"
)
_LAST = re.compile(rf" (?:{_AND}) (?![a-z])")
_ADJECTIVE = re.compile("(?:An?|The) [a-z-]+")
_LABEL = re.compile(r"[^:：\U00100000-\U0010ffff]{1,30}(?:: |：)")
_WORD = re.compile(r"[^\W\d_]+")
_ARTICLES = {"the", "a", "an", "in", "at", "possibly", "probably", "presumably", "м", "с", "смт"}
# A link after one of these is not the answer.
_DENIALS = {"after", "before", "not", "no", "near", "see", "unlike", "between", "див", "см"}
_QUOTES = "\"“”„«»「」『』'‘’ .,:;–—"
_QUOTE = re.compile('["“”«»「」『』]')
_ABBREVIATED = re.compile(r"\b(?:[A-Z]|Inc|Ltd|Jr|Sr|Co)\.$")

_PLACEHOLDER = re.compile(
    r"(?i)(?:unknown|unnamed|none|n/?a|tb[ad]|various|see (?:below|above|list)|unbekannt|inconnue?"
    r"|desconocid[oa]|невідом\w+|немає|неизвестн\w+|див|yes|no|true|false|так|ні|да|нет)\b.*"
    r"|不明|なし|無し?|不詳|.*を?参照|他|ほか|など|\W*"
)
_SETTING = re.compile(
    r"(?i).*\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gva]|webm|mp[34]|map|wav|pdf)|[0-9x ]+(?:px|em)"
    r"|#[0-9a-f]{3,8}|(?-i:[a-z-]+):\S.*|\S+=.*"
)
_MOST_WORDS, _MOST_LETTERS, _MOST_UNSPACED = 8, 80, 30


def split_list(line: str) -> list[str]:
    """The items of a line. A sentence is one, whatever commas it has."""
    if len(line) == 1:
        return [line]
    if (label := _LABEL.match(line)) and _TOKEN.match(line, label.end()):
        line = line[label.end() :]
    if line.lower().startswith("between "):
        return [line]
    pieces = [piece for piece in _COMMA.split(line) if piece]
    if not pieces or _TOKEN.search(line):
        return pieces
    last = _LAST.split(pieces[-1])
    # "Barnes and Noble" is one name.
    if len(pieces) > 1 or all(" " in name and name.istitle() for name in last):
        pieces[-1:] = last
    is_list = all(
        piece.count(" ") < 2 or (piece.count(" ") < 6 and is_name(piece)) for piece in pieces
    )
    return pieces if is_list and not _ADJECTIVE.fullmatch(pieces[0]) else [line]


def named_links(piece: str) -> list[str]:
    """The links that an item names: in "King [[Thrór]]", but not in "a cousin of [[Thrór]]"."""
    tokens = _TOKEN.findall(piece)
    if not tokens or len(piece) == 1:
        return tokens
    before, *after = (_WORD.findall(text) for text in _TOKEN.split(piece))
    if len(before) > 2 or not all(map(_is_title, before)):
        return []
    if not any(after[:-1]):
        return tokens if len(after[-1]) <= 2 and len("".join(after[-1])) < 16 else []
    return tokens[:1] if len(after[0]) <= 2 else []


def _is_title(word: str) -> bool:
    lower = word.lower()
    is_uncased = lower == word.upper()
    return lower in _ARTICLES or (
        lower not in _DENIALS and (word[0].isupper() or (is_uncased and len(word) < 6))
    )


def short_text(text: str) -> str:
    """`text`, if it could be a name: no sentence, picture, size, or way of saying "unknown"."""
    inner = text.rstrip(_QUOTES).lstrip(_QUOTES.replace(".", ""))
    if not _QUOTE.search(inner):
        text = inner + "." * bool(_ABBREVIATED.search(text))
    longest = _MOST_LETTERS if " " in text else _MOST_UNSPACED
    if len(text) > longest or text.count(" ") >= _MOST_WORDS:
        return ""
    return "" if _PLACEHOLDER.fullmatch(text) or _SETTING.fullmatch(text) else text


def is_name(text: str) -> bool:
    """Whether text could be the title of a page that nobody linked, as "Two wives" could not."""
    first, last = text[:1], text.rpartition(" ")[2][:1]
    return not (first.isdecimal() or first.islower() or last.islower())
