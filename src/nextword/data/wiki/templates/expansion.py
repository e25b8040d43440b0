"""Replacing each template by its text, by nothing, or by a hole."""

import re
from collections.abc import Mapping
from fnmatch import translate
from functools import lru_cache

from nextword.data.wiki.marks import ASIDE, BROKEN, SEAM, Kind, hole
from nextword.data.wiki.templates.braces import outermost, split_arguments
from nextword.data.wiki.templates.calls import Call
from nextword.data.wiki.templates.foreign import foreign_name
from nextword.data.wiki.templates.languages import conventions_of, default_table, normal_name
from nextword.data.wiki.templates.rules import Rule, compile_rule

# Rendered templates within one another. Others may nest to any depth, for they are not entered.
MAX_NESTING = 20
# A rule that repeats an argument could otherwise double the text at every level.
_MAX_GROWTH = 2000

# A name, then what follows it. A parser function, such as `formatnum:`, has a colon for a pipe.
_NAME = re.compile(
    r"\s*+(?:(?:safe)?subst:|template:)?(?:(#\w++|\w++(?=:)):|[^|{}]{0,255}+)", re.IGNORECASE
)
_UNNAMED_ARGUMENT = re.compile(r"\|[^=|]*+(?:\||$)")


class Templates:
    """The table of one language, with a user's `extra` rules over it."""

    def __init__(self, language: str, extra: Mapping[str, str]) -> None:
        added = {normal_name(name): rule for name, rule in extra.items()}
        # Later entries win: the language's over the common ones, and the user's over both.
        self._table = {k: v for k, v in default_table(language).items() if k not in added} | added
        self._patterns = [name for name in reversed(self._table) if re.search(r"[*\[]", name)]
        self._any_pattern = re.compile("|".join(f"({translate(name)})" for name in self._patterns))
        self._conventions = conventions_of(language)
        self.rule_of = lru_cache(maxsize=20_000)(self._rule_of)
        self._look_up = lru_cache(maxsize=20_000)(self._find_rule)

    def _rule_of(self, written: str) -> str | None:
        """A template's rule, as the table has it."""
        name = normal_name(written)
        rule = self._table.get(name)
        if rule is None and (match := self._any_pattern.match(name)) and match.lastindex:
            rule = self._table[self._patterns[match.lastindex - 1]]
        return rule

    def _find_rule(self, written: str) -> tuple[Rule | None, str, str]:
        """A template's rule, and its hole without and with unnamed arguments."""
        name = normal_name(written)
        if (rule := self._rule_of(name)) is None:
            return None, hole(Kind.TAG, name), hole(Kind.UNKNOWN, name)
        return compile_rule(rule), hole(Kind.TEXT, name), hole(Kind.TEXT, name)

    def expand(self, text: str, title: str, depth: int = 0) -> str:
        pieces: list[str] = []
        done = 0
        for start, end in outermost(text):
            before = text[max(start - 8, 0) : start]
            rendered = self._render(text[start + 2 : end - 2], before, title, depth)
            # An equals sign that a template wrote does not name an argument of the one around it.
            pieces += text[done:start], rendered.replace("=", "&#61;") if depth else rendered
            done = end
        pieces.append(text[done:])
        return "".join(pieces)

    def _render(self, body: str, before: str, title: str, depth: int) -> str:
        name = _NAME.match(body)
        assert name, "the pattern matches the empty string"
        written = f"{name[1]}:" if name[1] else name[0]
        rule, bare_hole, full_hole = self._look_up(written)
        if isinstance(rule, str):
            return rule
        if rule is None:
            if name[1] or not _UNNAMED_ARGUMENT.search(body):
                return full_hole if name[1] else bare_hole
            foreign = foreign_name(written, body[name.end() :], before)
            return f"{SEAM}{foreign}{SEAM}" if foreign else full_hole
        rest = "|" * bool(name[1]) + body[name.end() :]
        if rest[:1] not in ("", "|") or depth == MAX_NESTING:
            return BROKEN
        if "{{" in rest:
            rest = self.expand(rest, title, depth + 1)
        text = rule(Call(written.strip(), split_arguments(rest), title, self._conventions))
        if text is None or len(text) > len(rest) + _MAX_GROWTH:
            return full_hole
        return text if text.startswith(ASIDE) else f"{SEAM}{text}{SEAM}"
