"""`nextword extract` beside wikiextractor: speed, and the holes that each leaves."""

import bz2
import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import mwparserfromhell
from mwparserfromhell import nodes

from benchmarks.support.harness import (
    Figure,
    Timing,
    benchmark,
    main,
    medians,
    nextword,
    program,
    public_data,
    run,
    scratch,
    side_by_side,
)
from nextword.data.sources.files import open_bytes

SAMPLES = {
    "English": "en-sample.xml.bz2",
    "Ukrainian": "uk-sample.xml.bz2",
    "Japanese": "ja-sample.xml.bz2",
    "Chinese": "zh-sample.xml.gz",
    "Latgalian": "ltg-whole-wiki.xml.bz2",
}
GAP = "\ue000"
# Footnotes, tags and spaces, which add no words. The product's own table is not consulted.
NOTE = re.compile(
    r"sfn.*|efn.*|refn.*|rp?|ref[+-].*|#tag:ref.*|notetag|cn|fact|.* needed|.* inline|clarify|when"
    r"|who|which|by whom|dubious|anchor|webarchive|harv|shy|nbsp?|spaces"
    r"|要出典|いつ|誰2?|джерело|коли\??"
)
# Twelve characters that end no sentence, a gap, and what follows it.
MID_SENTENCE = re.compile(
    rf"(?=([^{GAP}\n]{{11}}[^{GAP}\n.!?。\"]){GAP}+([^{GAP}\n]{{3,12}}|[.。](?:\n|$)))"
)
MARKUP = re.compile(
    r"\{\{|\}\}|\[\[|\]\]|\{\||\|\}|\|\||'''|__[A-Z]+__|&[a-z]+;|-\{|\b(?:formula|codice)_\d+"
    r"|</?(?:ref|br|div|span|small|templatestyles|t[dr])\b|[(（]\s*[,;，；、]|[(（]\s*[)）]|thumb\|"
)
WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W\u3040-\u30ff\u4e00-\u9fff]+")


def read(path: Path) -> bytes:
    with open_bytes(path) as file:
        return file.read()


def large_dump() -> Path:
    """The English sample six times over. bzip2 streams can be joined, as multistream dumps are."""
    path = scratch() / "english-six-times.xml.bz2"
    if not path.exists():
        xml = read(public_data() / "wikipedia" / SAMPLES["English"])
        start, end = xml.index(b"  <page>"), xml.rindex(b"</mediawiki>")
        head, pages, tail = map(bz2.compress, (xml[:start], xml[start:end], xml[end:]))
        path.write_bytes(head + pages * 6 + tail)
    return path


def ours(*dumps: Path) -> Timing:
    return nextword("extract", *dumps, "-o", scratch() / "nextword.jsonl", "--threads", 2)


def theirs(dump: Path, *flags: str) -> Timing:
    """By default it reads the dump twice, and expands the templates whose pages it finds there."""
    command = [program("wikiextractor"), *flags, "--json", "-q", "--processes", 2]
    return run([*command, "-o", "-", dump], stdout=scratch() / "wikiextractor.jsonl")


@benchmark
def speed() -> Iterator[Figure]:
    dump = large_dump()
    megabytes = len(read(dump)) / 1e6
    mine, *peers = side_by_side(
        lambda: ours(dump).seconds,
        lambda: theirs(dump).seconds,
        lambda: theirs(dump, "--no-templates").seconds,
    )
    for mode, peer in zip(("with templates", "with --no-templates"), peers, strict=True):
        yield Figure(
            f"Dump to text, against wikiextractor {mode}",
            f"{peer / mine:.1f} times as fast ({mine:.1f} s against {peer:.1f} s)",
            f"{megabytes:.0f} MB of English XML from .bz2, with almost no template pages; "
            f"whole commands, two workers each; {medians()}",
            "3 times",
            peer / mine >= 3,
        )


def with_gaps(code: mwparserfromhell.wikicode.Wikicode) -> str:
    """The text of a page as mwparserfromhell sees it, with GAP for each template or formula."""
    pieces = []
    for node in code.nodes:
        if isinstance(node, nodes.Template):
            pieces.append("" if NOTE.fullmatch(str(node.name).strip().lower()) else GAP)
        elif isinstance(node, nodes.Tag):
            name = str(node.tag).lower()
            hidden = name in ("ref", "table", "gallery") or node.contents is None
            pieces.append(GAP if name == "math" else "" if hidden else with_gaps(node.contents))
        elif isinstance(node, nodes.Wikilink):
            pieces.append(with_gaps(node.text or node.title))
        else:
            pieces.append(mwparserfromhell.parse(node).strip_code(collapse=False))
    return "".join(pieces)


def squeezed(text: str) -> str:
    return re.sub(r"[^\S\n]+", "", text)


def joined_words(dump: Path) -> dict[str, list[str]]:
    """For each title, what would be seen if a template in mid-sentence were left out."""
    path = scratch() / f"{dump.name}.gaps.json"
    if not path.exists():
        found = {}
        for page in ElementTree.fromstring(read(dump)).iterfind("{*}page"):
            if page.findtext("{*}ns") == "0":
                text = with_gaps(mwparserfromhell.parse(page.findtext("{*}revision/{*}text")))
                pairs = MID_SENTENCE.findall(squeezed(text))
                found[page.findtext("{*}title")] = [before + after for before, after in pairs]
        path.write_text(json.dumps(found))
    return json.loads(path.read_text())


def articles(name: str) -> dict[str, str]:
    rows = map(json.loads, (scratch() / f"{name}.jsonl").read_bytes().splitlines())
    # wikiextractor escapes its text for HTML.
    clean = html.unescape if name == "wikiextractor" else str
    return {html.unescape(row["title"]): clean(row["text"]) for row in rows}


def faults(texts: dict[str, str], gaps: dict[str, list[str]]) -> list[str]:
    found = []
    for title, text in texts.items():
        plain = squeezed(text)
        found += [words for words in gaps.get(title, []) if words in plain] + MARKUP.findall(text)
    return found


def share_of_words(mine: dict[str, str], peer: dict[str, str]) -> float:
    """Of the words in the peer's paragraphs, the share that the same article of ours has."""
    kept = total = 0
    for title, text in peer.items():
        lines = (words for line in text.split("\n") if len(words := WORD.findall(line)) >= 10)
        wanted = Counter(word for words in lines for word in words)
        kept += (wanted & Counter(WORD.findall(mine.get(title, "")))).total()
        total += wanted.total()
    return kept / total


@benchmark
def holes() -> Iterator[Figure]:
    for language, name in SAMPLES.items():
        dump = public_data() / "wikipedia" / name
        ours(dump)
        mine, gaps = articles("nextword"), joined_words(dump)
        theirs(dump, "--no-templates")
        without = len(faults(articles("wikiextractor"), gaps))
        theirs(dump)
        peer = articles("wikiextractor")
        few, many = len(faults(mine, gaps)), len(faults(peer, gaps))
        share = share_of_words(mine, peer)
        factor = 10 if language == "English" else 5
        yield Figure(
            f"Holes and leftover markup, {language} "
            f"(template pages in the dump: {read(dump).count(b'<ns>10</ns>')})",
            f"{few:,} against wikiextractor's {many:,} with templates ({without:,} without), "
            f"keeping {share:.1%} of its words",
            "a hole is the text before and after a mid-sentence template, as mwparserfromhell "
            "finds it, joined in the output; words are those of its lines of ten words or more. "
            "wikiextractor can expand only templates whose pages are in the dump, so only the "
            "whole Latgalian wiki is like for like",
            f"1/{factor} as many, and 90% of its words",
            few * factor <= many and share >= 0.9,
        )


if __name__ == "__main__":
    main()
