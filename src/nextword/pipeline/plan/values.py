"""The values of `params.yaml`, each checked for its shape. A message says `where` one stands."""

import difflib
import re
from collections.abc import Collection, Mapping
from typing import Any

from ruamel.yaml import YAML, YAMLError

from nextword.base.errors import NextwordError, nearest
from nextword.base.settings import BaseSettings, parse_settings
from nextword.pipeline.plan.inputs import SourceEntry

EXCERPT = "wikipedia-excerpt"
# A name becomes a folder's.
_NAME = re.compile(r"\w[\w.+-]{0,63}")


def read_yaml(content: bytes) -> Any:
    # YAML 1.2, as DVC reads it: `no` is Norwegian and `1e-3` is a number.
    try:
        return YAML(typ="safe", pure=True).load(content)
    except (YAMLError, ValueError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        if mark is None:
            cause = str(error).partition("\n")[0]
            raise NextwordError(f"It is not YAML in UTF-8: {cause}.") from None
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(problem) else ""
        hint += " The file holds a no-break space." if "\xa0".encode() in content else ""
        problem = str(problem).partition(" with value")[0]
        raise NextwordError(f"Line {mark.line + 1} is not valid YAML: {problem}.{hint}") from None


def as_mapping(value: Any, what: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise NextwordError(f"{what} must hold `key: value` lines, not {value!r:.60}.")
    return {str(key): item for key, item in (value or {}).items()}


def named_entries(entries: dict[str, Any], section: str) -> dict[str, dict[str, Any]]:
    for name in entries:
        check_name(name, f"{section}.{name}", "folder")
    return {name: as_mapping(entry, f"'{section}.{name}'") for name, entry in entries.items()}


def check_name(name: str, where: str, what: str) -> None:
    if not _NAME.fullmatch(name):
        raise NextwordError(
            f"'{where}' cannot name a {what}: use up to 64 letters, digits, - and _."
        )


def check_keys(values: Mapping[str, Any], known: Collection[str], prefix: str) -> None:
    for key in values:
        if key not in known:
            hint = nearest(key, known)
            raise NextwordError(f"Unknown setting '{prefix}{key}': did you mean '{hint}'?")


def settings_beside(
    cls: type[BaseSettings], values: Mapping[str, Any], own: Collection[str], where: str
) -> BaseSettings:
    """`cls` from the keys that are not the pipeline's `own`."""
    check_keys(values, [*own, *cls.names()], f"{where}.")
    return parse_settings(cls, {k: v for k, v in values.items() if k not in own}, where)


def kind_of(values: Mapping[str, Any], kinds: Collection[str], where: str) -> str:
    if values.get("kind") is None:
        alike = difflib.get_close_matches("kind", values.keys() - {"kind"}, n=1)
        hint = f" Is '{alike[0]}' misspelt?" if alike else ""
        raise NextwordError(f"'{where}' has no `kind`: one of {', '.join(kinds)}.{hint}")
    return references(str(values["kind"]), kinds, f"{where}.kind")[0]


def references(value: Any, names: Collection[str], where: str) -> tuple[str, ...]:
    """One name or a list of them, each among `names`."""
    wanted = tuple(map(str, as_list(value)))
    for name in wanted:
        if name not in names:
            hint = (
                f"did you mean '{nearest(name.lower(), names)}'?" if names else "none is defined."
            )
            raise NextwordError(f"'{where}' cannot be '{name}': {hint}")
    return wanted


def sources_by_role(
    values: Mapping[str, Any], roles: Collection[str], required: Collection[str], where: str
) -> dict[str, list[SourceEntry]]:
    sources = {}
    for role in roles:
        listed = [_source(value, f"{where}.{role}") for value in as_list(values.get(role))]
        if not listed and role in required:
            raise NextwordError(f"'{where}.{role}' is missing: give a path, or a url and checksum.")
        if listed:
            sources[role] = listed
    return sources


def _source(value: Any, where: str) -> SourceEntry:
    if value == EXCERPT:
        return SourceEntry()
    if not isinstance(value, dict):
        value = {"url" if re.match(r"\w+://", str(value)) else "path": str(value)}
    source = parse_settings(SourceEntry, value, where)
    if not (source.path or source.url or source.wiki):
        raise NextwordError(f"'{where}' needs a path, a url or a wiki.")
    return source


def as_list(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]
