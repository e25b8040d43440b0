"""From wikitext to plain paragraphs: the passes, in order. Each takes time linear in the text."""

import re
from collections.abc import Mapping

from nextword.data.wiki.marks import ASIDE, BROKEN, END_ASIDE, HOLE, SEAM, SILENT
from nextword.data.wiki.prose import blocks, glosses, inline, links, tags, tidy
from nextword.data.wiki.prose.holes import whole_sentences
from nextword.data.wiki.tally import Tally
from nextword.data.wiki.templates.expansion import Templates

_UNSPACED = {"zh", "ja", "yue", "wuu", "gan", "lzh"}
_MARKS = f" {SEAM}{SILENT}"
# A paragraph that is all bold, or all links, and ends no sentence is a heading or a signpost.
_LABEL = re.compile(
    rf"'''(?:[^'.!?。]++|'(?!''))*+'''[ :：{_MARKS}]*+"
    rf"|(?:(?:\[\[[^\[\]]*+\]\]|\[(?:https?:)?//[^\[\]]*+\])[ ,|·•–'{_MARKS}-]*+)++"
)
_LEFTOVER = re.compile(r"(?:\{[{|]|[}|]\}|\[\[|\]\]|\[https?://)++")
_WORD = re.compile(r"\w")
_SPACES = re.compile("  +")


class Renderer:
    """Renders the pages of one wiki. `templates` are a user's rules."""

    def __init__(
        self, language: str, namespaces: Mapping[str, int], templates: Mapping[str, str]
    ) -> None:
        self._language = language
        self._templates = Templates(language, templates)
        self._hidden = links.hidden_namespaces(namespaces)
        self._added = links.added_namespaces(namespaces)
        self._converts = inline.has_converter(language)
        self._space = "" if language.partition("-")[0] in _UNSPACED else " "

    def prose(self, wikitext: str, title: str, tally: Tally) -> str:
        """A page's text, a paragraph a line. Sentences that are dropped are counted in `tally`."""
        text = tags.hide_extensions(wikitext)
        text = self._templates.expand(text, title)
        if self._converts:
            text = inline.choose_variants(text)
        text = links.remove_hidden_links(text, self._hidden, self._added)
        text = tags.replace_html(inline.remove_switches(text))
        text = blocks.paragraphs(text, self._space)

        lines = [line for raw in text.split("\n") if (line := raw.strip(f" \t{SEAM}"))]
        lines = [glosses.silence_unknown(line) for line in lines if not _is_label(line)]
        lines = list(map(inline.remove_quotes, lines))
        text = links.show_labels("\n".join(lines)).replace("&nbsp;", " ").replace("\xa0", " ")

        lines = [line for raw in text.split("\n") if (line := _tidied(raw))]
        text = "\n".join(whole_sentences(lines, self._language, tally))
        text = _SPACES.sub(" ", inline.decode_entities(text))
        return "\n".join(line.strip() for line in text.split("\n") if _WORD.search(line))


def _is_label(paragraph: str) -> bool:
    return paragraph[0] != HOLE and bool(_LABEL.fullmatch(paragraph.lstrip(_MARKS)))


def _tidied(paragraph: str) -> str:
    if "[" in paragraph or "]" in paragraph or "{" in paragraph or "}" in paragraph:
        paragraph = _LEFTOVER.sub(BROKEN, paragraph)
    if ASIDE in paragraph or END_ASIDE in paragraph:
        paragraph = tidy.settle_asides(paragraph)
    paragraph = paragraph.replace(SEAM, "")
    return (tidy.mend(paragraph) if SILENT in paragraph else paragraph).strip(" ")
