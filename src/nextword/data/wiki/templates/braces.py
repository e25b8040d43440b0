"""The syntax of templates: where they start and end, and how their arguments are cut."""

import re

_OPENING_RUN = re.compile(r"\{++")
_CLOSING_RUN = re.compile(r"\}++")
# A pipe inside a link, or inside the braces of a script converter, parts nothing.
_LINK = r"\[\[(?:[^\[\]]++|\[\[[^\[\]]*+\]\])*+\]\]"
_ARGUMENT = re.compile(rf"\|((?:[^|\[-]++|{_LINK}|-\{{[^{{}}]*+\}}-|[\[-])*+)")
_KEY = re.compile(r"([^=\[<]*+)=")


def outermost(text: str) -> list[tuple[int, int]]:
    """The spans of the templates that no other holds. Braces that find no partner are left out.

    Runs of braces pair up as in MediaWiki's preprocessor: three at a time, or else two.
    """
    spans: list[tuple[int, int]] = []
    waiting: list[tuple[int, int]] = []  # the start of each open run, and its braces left
    find = text.find
    opening, closing = find("{{"), find("}}")
    while closing >= 0 and (opening >= 0 or waiting):
        if 0 <= opening < closing:
            end = opening + 2
            if text[end] == "{" and (run := _OPENING_RUN.match(text, end)):
                end = run.end()
            waiting.append((opening, end - opening))
            opening = find("{{", end)
            continue
        end = closing + 2
        if run := _CLOSING_RUN.match(text, end):
            end = run.end()
        while waiting and end - closing >= 2:
            start, braces = waiting.pop()
            paired = 3 if braces > 2 and end - closing > 2 else 2
            braces -= paired
            closing += paired
            if braces >= 2:
                waiting.append((start, braces))
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start + braces, closing))
        closing = find("}}", end)
    return spans


def split_arguments(text: str) -> dict[str, str]:
    """The arguments in `|a|key=b|c`. Unnamed ones are numbered from 1, and keep their spaces."""
    arguments = {}
    position = 0
    for argument in _ARGUMENT.findall(text):
        if "=" in argument and (key := _KEY.match(argument)):
            arguments[key[1].strip().lower()] = argument[key.end() :].strip()
        else:
            position += 1
            arguments[str(position)] = argument
    return arguments
