"""Comments and tags: those that hide their content from the parser, and plain HTML."""

import re

from nextword.data.wiki.marks import BREAK, BROKEN, FORMULA, SEAM, SILENT, Kind, hole

# What takes the place of each element, content and all. `nowiki` keeps its content.
_EXTENSIONS = {
    "nowiki": SEAM,
    **dict.fromkeys(["ref", "includeonly", "indicator", "templatestyles", "rt", "rp"], SILENT),
    **dict.fromkeys(["math", "chem", "ce"], FORMULA),
    **dict.fromkeys(["syntaxhighlight", "source", "pre"], hole(Kind.TEXT, "(code)")),
    **dict.fromkeys(["score", "hiero", "maplink", "phonos"], hole(Kind.UNKNOWN, "(picture)")),
    **dict.fromkeys(["references", "gallery", "imagemap", "timeline", "graph", "mapframe"], BREAK),
    **dict.fromkeys(["inputbox", "categorytree", "templatedata", "dynamicpagelist"], BREAK),
    **dict.fromkeys(["charinsert", "quiz", "style", "script"], BREAK),
    **dict.fromkeys(["infobox", "poll", "dpl", "choose", "tabview", "tabbertransclude"], BREAK),
    **dict.fromkeys(["createbox", "rss", "seo", "metadesc", "verbatim", "bloglist"], BREAK),
    **dict.fromkeys(["youtube", "vimeo", "dailymotion", "nicovideo", "embedvideo"], SILENT),
    **dict.fromkeys(["soundcloud", "spotify", "twitch", "twitter", "discord", "mp3"], SILENT),
}
_OPENING = re.compile(
    rf"<(?:!--|({'|'.join(_EXTENSIONS)})(?:[\s/][^<>]*+)?>)", re.IGNORECASE | re.ASCII
)
_CLOSING = {name: re.compile(rf"</{name}\s*+>", re.IGNORECASE) for name in _EXTENSIONS}
_CLOSING["!--"] = re.compile("-->")
_MAY_HOLD_ITSELF = ("!--", "nowiki")
_AS_ENTITIES = {ord(c): f"&#{ord(c)};" for c in "{}[]<>|'=_*!:"}
_REST_OF_LINE = re.compile(r"[ \t]*+\n")

_INLINE_TAGS = """
    a abbr b bdi bdo big cite code data del dfn em font i img ins kbd link mark meta noinclude nobr
    onlyinclude rb rtc ruby s samp section small span strike strong sub time translate tt tvar u
    var wbr
"""
_BLOCK_TAGS = "blockquote center div hr p poem tabber"
# Each tag's opening and closing, as marks or as the wikitext that means the same.
_HTML = {
    **dict.fromkeys([*_INLINE_TAGS.split(), *_EXTENSIONS], (SEAM, SEAM)),
    **dict.fromkeys(_BLOCK_TAGS.split(), (BREAK, BREAK)),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6"], ("\n==", "==\n")),
    **dict.fromkeys(["ul", "ol", "dl"], ("\n{|", "\n|}\n")),
    **dict.fromkeys(["li", "dt", "dd"], ("\n*", "")),
    **dict.fromkeys(["tr", "td", "th", "caption", "tbody", "thead", "tfoot"], ("\n| ", "")),
    "table": ("\n{|", "\n|}\n"),
    "br": (" ", " "),
    "q": ('"', '"'),
    "sup": (FORMULA, ""),
}
_TAG = re.compile(r"<(/?)([A-Za-z][A-Za-z0-9-]*+)(?:[\s/][^<>]*+)?>")
_OPEN_LINE = re.compile(r"<(?:br|BR)\s*+/?>[ \t]*+\n")
_POEM_OR_TABS = re.compile(
    r"<(poem|tabber)(?:\s[^<>]*+)?>((?:[^<]++|<(?!/?\1\b))*+)", re.IGNORECASE
)
_VERSE_BREAK = re.compile(r"\n[ \t:]*+")
_TAB_LABEL = re.compile(r"(?:^\s*+(?:\|-\|)?|\|-\|)\s*+[^=\n]{0,200}+=[ \t]*+")
# An element that has its lines to itself, and no tag or blank line within.
_SET_OFF = re.compile(
    r"<(?<![^\n]<)([A-Za-z][\w-]*+)(?:\s[^<>]*+)?>((?:[^<\n]++|\n(?!\n))*+)</\1\s*+>(?![^\n])"
)
_HAS_SENTENCE = re.compile(r"[.!?][\"'”»)]*+(?:\s|$)|[。！？]")
_CLOSING_TAG = re.compile(r"</([A-Za-z][A-Za-z0-9-]*+)\s*+>")
_SUPERSCRIPT = re.compile(r"<sup(?:\s[^<>]*+)?>([^<]*+)</sup>", re.IGNORECASE)
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_NUMBER = re.compile("[0-9+−–-]+")
# The endings of ordinals and abbreviations: 19th, 1er, XIXe, 2a, Mme.
_ENDING = re.compile(r"[^\W\d_]{2,4}|[eoasrtйяе®™]")


def hide_extensions(text: str) -> str:
    """Replace comments, references, formulas and the like, whose content is not wikitext."""
    pieces = []
    done = 0
    # The next closing tag of each name is kept, so that many openings cost one search.
    closings: dict[str, re.Match[str] | None] = {}
    while opening := _OPENING.search(text, done):
        start, inside = opening.span()
        pieces.append(text[done:start])
        name = (opening[1] or "!--").lower()
        if opening[0].rstrip("> ").endswith("/"):
            pieces.append(_EXTENSIONS[name])
            done = inside
            continue
        closing = closings.get(name, opening)
        if closing and closing.start() < inside:
            closing = closings[name] = _CLOSING[name].search(text, inside)
        if not closing or _closes_another(name, text, inside, closing.start()):
            done = _paragraph_end(text, inside)
            pieces.append(BROKEN)
            continue
        done = closing.end()
        if name == "nowiki":
            pieces.append(SEAM + text[inside : closing.start()].translate(_AS_ENTITIES) + SEAM)
        elif name != "!--":
            pieces.append(_EXTENSIONS[name])
        elif text[start - 1] == "\n" and (rest := _REST_OF_LINE.match(text, done)):
            done = rest.end()  # a comment on a line of its own does not end the paragraph
    pieces.append(text[done:])
    return "".join(pieces)


def _paragraph_end(text: str, start: int) -> int:
    end = text.find("\n\n", start)
    return end if end >= 0 else len(text)


def _closes_another(name: str, text: str, inside: int, closing: int) -> bool:
    """Whether a closing tag belongs to an element that opens in a later paragraph."""
    gap = text.find("\n\n", inside, closing)
    return gap >= 0 and name not in _MAY_HOLD_ITSELF and text.find(f"<{name}", gap, closing) >= 0


def replace_html(text: str) -> str:
    """Replace tags. One that is unknown here is an extension's, if the page closes it.

    As on the wiki, anything else between `<` and `>` is text.
    """
    if "<" not in text:
        return text
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}

    def replace(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if name in _HTML:
            return _HTML[name][bool(tag[1])]
        return SEAM if name in closed else SILENT if tag[0].endswith("/>") else tag[0]

    if not closed <= _HTML.keys():
        text = _SET_OFF.sub(_replace_set_off, text)
    if "poem" in closed or "tabber" in closed:
        text = _POEM_OR_TABS.sub(_part_lines, text)
    text = _OPEN_LINE.sub(f"{BREAK}\n", text)
    return _TAG.sub(replace, _SUPERSCRIPT.sub(_replace_superscript, text))


def _replace_set_off(element: re.Match[str]) -> str:
    """An unknown extension's content is its settings, unless it reads as a sentence."""
    return element[0] if element[1].lower() in _HTML or _HAS_SENTENCE.search(element[2]) else BREAK


def _part_lines(element: re.Match[str]) -> str:
    """Each line of verse is a paragraph. So is each tab's text, without the tab's label."""
    if element[1].lower() == "poem":
        return BREAK + _VERSE_BREAK.sub(BREAK, element[2])
    return BREAK + _TAB_LABEL.sub("\n\n", element[2])


def _replace_superscript(element: re.Match[str]) -> str:
    content = element[1].replace("&minus;", "−").strip(f" {SEAM}{SILENT}")
    if _NUMBER.fullmatch(content):
        return content.translate(_RAISED)
    if _ENDING.fullmatch(content):
        return content
    is_note = not content or (content.startswith(("[", "&#91;")) and content.endswith(("]", ";")))
    return SILENT if is_note else FORMULA
