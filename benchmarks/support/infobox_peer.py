"""The script that people write for infoboxes: `python infobox_peer.py DUMP.bz2` prints their links.

Each line is a page, a field, a link's target, and whether that link is all that the field holds.
"""

import bz2
import re
import sys
from xml.etree import ElementTree

import mwparserfromhell

NAMED_SO = re.compile("(?i)infobox|картка|基礎情報")


def is_infobox(template: mwparserfromhell.nodes.Template, opening: str) -> bool:
    """By its name, or by opening the page with a field a line."""
    if NAMED_SO.search(str(template.name)):
        return True
    named = sum(field.showkey for field in template.params)
    return named > 3 and "\n" in template.name and f"{{{{{template.name}|" in opening


def main(dump: bz2.BZ2File) -> None:
    for _, page in ElementTree.iterparse(dump):
        if not page.tag.endswith("}page"):
            continue
        if page.findtext("{*}ns", "0") == "0":
            title, text = page.findtext("{*}title"), page.findtext("{*}revision/{*}text", "")
            for template in mwparserfromhell.parse(text).filter_templates(recursive=False):
                for field in template.params if is_infobox(template, text[:600]) else ():
                    for link in field.value.filter_wikilinks():
                        alone = field.value.strip() == str(link)
                        cells = title, field.name, link.title, alone
                        print(*(" ".join(str(cell).split()) for cell in cells), sep="\t")
        page.clear()


if __name__ == "__main__":
    with bz2.open(sys.argv[1]) as file:
        main(file)
