"""`fetch`, `extract` and `facts`."""

from argparse import ArgumentParser
from pathlib import Path

from nextword.cli.options import (
    Arguments,
    Commands,
    add_command,
    count,
    runtime_of,
    settings_of,
    show,
)


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "fetch",
        _fetch,
        "download a wiki's dump, or any file with a checksum",
        output="DIR",
        settings=True,
        runtime=False,
    )
    parser.add_argument("source", metavar="WIKI|URL", help="a name such as simplewiki, or a URL")
    parser.add_argument("--date", help="such as 2026-11-01; default: the newest finished run")
    parser.add_argument("--parts", type=count, metavar="N", help="only the first N files")
    parser.add_argument("--mirror", metavar="URL", help="default: https://dumps.wikimedia.org")
    parser.add_argument("--checksum", help="of the file at a URL: MD5, SHA-1, SHA-256 or SHA-512")

    parser = add_command(
        commands,
        "extract",
        _extract,
        "turn MediaWiki dumps into plain articles, one line of JSON each",
        output="FILE.jsonl",
        settings=True,
    )
    _add_dumps(parser)

    parser = add_command(
        commands,
        "facts",
        _facts,
        "turn the infoboxes of MediaWiki dumps into triples",
        output="FACTS.tsv",
        settings=True,
    )
    _add_dumps(parser)


def _add_dumps(parser: ArgumentParser) -> None:
    parser.add_argument("dumps", nargs="+", type=Path, metavar="DUMP", help="a file or a folder")
    parser.add_argument("--language", metavar="CODE", help="default: the dump's own")
    parser.add_argument("--max-articles", type=count, metavar="N", help="only the first N")
    parser.add_argument(
        "--namespaces",
        action="extend",
        type=lambda names: names.split(","),
        metavar="N,NAME",
        help="whose pages are articles, by number or name; default: 0",
    )


def _fetch(args: Arguments) -> None:
    from nextword.base.settings import parse_settings
    from nextword.data.sources.folder import fetch_source
    from nextword.data.sources.resolve import Source

    values = settings_of(args, "date", "parts", "mirror", "checksum")
    values["url" if "://" in args.source else "wiki"] = args.source
    show(args, fetch_source(parse_settings(Source, values), args.output))


def _extract(args: Arguments) -> None:
    from nextword.base.settings import parse_settings
    from nextword.data.wiki.extract import Settings, extract

    settings = parse_settings(Settings, settings_of(args, "language", "max_articles", "namespaces"))
    summary = extract(args.dumps, args.output, settings, runtime_of(args))
    if not args.json:
        summary |= {f"skipped_{reason}": n for reason, n in summary["skipped"].items()}
        summary["templates_to_blame"] = list(summary["templates_to_blame"])[:5]
    if args.output.is_file():  # a pipe may be standard output, which then holds articles alone
        show(args, summary)


def _facts(args: Arguments) -> None:
    from nextword.base.settings import parse_settings
    from nextword.data.wiki.settings import Settings
    from nextword.verbs.triples.facts import write_facts

    settings = parse_settings(Settings, settings_of(args, "language", "max_articles", "namespaces"))
    summary = write_facts(args.dumps, args.output, settings, runtime_of(args))
    if not args.json:
        summary["infoboxes"] = list(summary["infoboxes"])[:5]
    if args.output.is_file():
        show(args, summary)
