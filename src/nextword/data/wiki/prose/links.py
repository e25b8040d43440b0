"""Links: those that the reader sees as words, and those that place a picture or a category."""

import re
from collections.abc import Mapping

from nextword.data.wiki.marks import BREAK, SILENT

_FILE, _CATEGORY = 6, 14
# A wiki numbers the namespaces that it adds from here.
_FIRST_ADDED = 100
# A dump gives only the main name of a namespace. Pictures under other names show by their ending.
_ALIASES = """
    file image category bild imagen imagem immagine 画像 ファイル 文件 檔案 档案 图像 圖像
    изображение зображення カテゴリ 分类 分類 категория catégorie kategorie categoria categoría
"""
_PICTURE = re.compile(
    r"[^|\[\]\n]{0,250}?\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gva]|webm|mp3|wav|pdf|djvu)\s*+[|\]]",
    re.IGNORECASE,
)
_PREFIXED = re.compile(r"\[\[([^\[\]|:\n]{1,30}+):")
_LANGUAGE = re.compile("[a-z]{2,3}(?:-[a-z]+)*|simple")
_NOT_LANGUAGES = {"doi", "hdl", "rfc", "mw", "voy", "wmf", "wp", "ws"}
_UNLABELLED = re.compile(r"[^\[\]|\n]*+\]\]")


def _rest_of_link(depth: int) -> str:
    """A pattern for what follows `[[`, with links in it. It stops at a blank line at the latest."""
    inner = rf"\[\[{_rest_of_link(depth - 1)}|" if depth else ""
    return rf"(?:[^\[\]\n]++|{inner}\[[^\[\]\n]*+\]|\[|\](?!\])|\n(?!\n))*+(?:\]\])?"


_REST_OF_PICTURE = re.compile(_rest_of_link(3))
# The name of another wiki. A title has a capital, or a space after its colon.
_OTHER_WIKI = (
    r"(?i:w:c:[\w.-]++|wik(?:t|ia|ipedia|tionary|isource|iquote|ibooks)|commons|[wsq]|wp):"
    r"|[a-z][a-z-]*+:(?=[^\W\d])|(?<=:)[a-z]{2,3}:"
)
# The one group is what the reader sees: the label, or the target without the name of another wiki.
_INTERNAL = re.compile(
    rf"\[\[(?:[^\[\]|\n]*+\|(?!\]\])|:?(?:(?=[\w-]++:)(?:{_OTHER_WIKI}))*+)"
    r"([^\[\]\n]*+(?:\[[^\[\]\n]*+\][^\[\]\n]*+)?+)(?<!\|)\]\]"
)
_PIPE_TRICK = re.compile(r"\[\[(?:[\w-]*+:(?! ))*+([^\[\]|\n(]*+)(?:\([^\[\]|\n]*+)?\|\]\]")
_EXTERNAL = re.compile(
    r"\[(?:(?:https?:|ftps?:|irc:)?//|mailto:)[^\s\[\]]*+ *+"
    r"((?:[^\[\]\n]++|\[[^\[\]\n/]*+\])*+)\]",
    re.IGNORECASE,
)


def hidden_namespaces(namespaces: Mapping[str, int]) -> frozenset[str]:
    """The prefixes under which a link shows no words."""
    local = [name for name, key in namespaces.items() if key in (_FILE, _CATEGORY)]
    return frozenset([*local, *_ALIASES.split()])


def added_namespaces(namespaces: Mapping[str, int]) -> frozenset[str]:
    return frozenset(name for name, key in namespaces.items() if key >= _FIRST_ADDED)


def remove_hidden_links(text: str, hidden: frozenset[str], added: frozenset[str]) -> str:
    """Remove pictures with their captions, categories, and links to the page in other languages.

    A link into an `added` namespace, such as `Author:`, loses only that prefix.
    """
    pieces: list[str] = []
    done = position = 0
    while link := _PREFIXED.search(text, position):
        prefix, position = link[1].strip(), link.end()
        if prefix.lower().replace("_", " ") in hidden or (
            prefix.lower() != "media" and _PICTURE.match(text, position)
        ):
            rest = _REST_OF_PICTURE.match(text, position)
        elif _LANGUAGE.fullmatch(prefix) and prefix not in _NOT_LANGUAGES:
            rest = _UNLABELLED.match(text, position)
        else:
            if prefix.lower() in added:
                pieces.append(text[done : link.start() + 2])
                done = position
            continue
        if rest:
            alone = text.endswith("\n", 0, link.start()) and text.startswith("\n", rest.end())
            pieces += text[done : link.start()], BREAK if alone else SILENT
            done = position = rest.end()
    pieces.append(text[done:])
    return "".join(pieces)


def show_labels(text: str) -> str:
    """Replace each link by its words."""
    text = "".join(_INTERNAL.split(text))
    if "|]]" in text:
        text = _PIPE_TRICK.sub(lambda link: link[1].strip(), text)
    return _EXTERNAL.sub(lambda link: link[1] or SILENT, text) if "[" in text else text
