"""The flags and the output that all commands share."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nextword.base.errors import NextwordError

if TYPE_CHECKING:
    from nextword.data.sources.tables.columns import Reading
    from nextword.store.runtime import Runtime
    from nextword.verbs.load import WordModel

type Arguments = argparse.Namespace
type Commands = argparse._SubParsersAction[Any]


def add_command(
    commands: Commands,
    name: str,
    run: Callable[[Arguments], None],
    summary: str,
    *,
    output: str | None = None,
    settings: bool = False,
    runtime: bool = True,
) -> argparse.ArgumentParser:
    """A command with `--json`. `output` names what a required `-o` takes, such as `DIR`."""
    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    if output:
        parser.add_argument(
            "-o", "--output", type=Path, required=True, metavar=output, help="where to write"
        )
    shared = parser.add_argument_group("shared options")
    shared.add_argument("--json", action="store_true", help="print the result as JSON")
    if settings:
        shared.add_argument(
            "--set", action="append", default=[], metavar="KEY=VALUE", help="a setting; repeatable"
        )
    if runtime:
        shared.add_argument("--threads", type=count, metavar="N", help="default: every core")
        shared.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
        shared.add_argument("--memory", metavar="SIZE", help="a budget, such as 500M")
    return parser


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", metavar="NAME", help="such as cp1251; default: UTF-8, UTF-16 or Windows-1252"
    )


def add_reading(parser: argparse.ArgumentParser, columns: str) -> None:
    """The flags of a command that reads a table. `columns` is such as `HEAD,RELATION,TAIL`."""
    parser.add_argument(
        "--columns", metavar=columns, help="of a table, by name or by number from 1"
    )
    parser.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether a table has a row that names its columns (default: if its names are usual)",
    )
    add_encoding(parser)


def reading_of(args: Arguments) -> "Reading":
    from nextword.data.sources.tables.columns import Reading

    return Reading(args.columns, args.header, args.encoding)


def count(text: str) -> int:
    """An argument that is a whole number from 1 up."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of 1 or more")
    return int(text)


def runtime_of(args: Arguments) -> "Runtime":
    from nextword.store.runtime import Runtime

    return Runtime.of(args.threads, args.device, args.memory, getattr(args, "devices", 1))


def open_words(args: Arguments) -> "WordModel":
    from nextword.verbs.load import WordModel

    return WordModel.open(args.model, runtime_of(args))


def settings_of(args: Arguments, *flags: str) -> dict[str, Any]:
    """The values of `--set`, and of those of `flags` that were used.

    `a.b=1` nests, and `[..]` or `{..}` is YAML. The rest stays text until its type is known.
    """
    values: dict[str, Any] = {}
    for assignment in args.set:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise NextwordError(f"--set takes KEY=VALUE, not '{assignment}'.")
        *outer, last = key.strip().split(".")
        level = values
        for name in outer:
            level = level.setdefault(name, {})
            if not isinstance(level, dict):
                raise NextwordError(f"--set gives '{name}' both a value and keys.")
        level[last] = _collection(text) if text.startswith(("[", "{")) else text
    return values | {flag: vars(args)[flag] for flag in flags if vars(args)[flag]}


def _collection(text: str) -> Any:
    from ruamel.yaml import YAML, YAMLError

    try:
        return YAML(typ="base").load(text)
    except YAMLError:
        raise NextwordError(f"--set cannot read '{text}': write a list as [0, 1, 2].") from None


def show(args: Arguments, result: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> None:
    """Print one record or a table: as JSON with `--json`, otherwise in columns."""
    if args.json:
        print(json.dumps(result, ensure_ascii=False))
    elif isinstance(result, Mapping):
        flat = {key: value for key, value in result.items() if not _nested(value)}
        _print_columns([key, _cell(value)] for key, value in flat.items())
    elif result:
        _print_columns([list(result[0]), *([_cell(v) for v in row.values()] for row in result)])


def _nested(value: Any) -> bool:
    rows = isinstance(value, list) and any(isinstance(item, Mapping) for item in value)
    return rows or isinstance(value, Mapping)


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    return f"{value:.6g}" if isinstance(value, float) else "-" if value is None else str(value)


def _print_columns(rows: Iterable[list[str]]) -> None:
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        sys.stdout.write("  ".join(map(str.ljust, row, widths)).rstrip() + "\n")
