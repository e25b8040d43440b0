"""The commands for graphs of triples."""

from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nextword.cli.options import (
    Arguments,
    Commands,
    add_command,
    add_reading,
    count,
    reading_of,
    runtime_of,
    settings_of,
    show,
)

if TYPE_CHECKING:
    from nextword.verbs.triples.load import GraphModel

TRIPLE_COLUMNS = "HEAD,RELATION,TAIL"
_SHOWN_ROWS = 10


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "graph", _graph, "read triples and split them", output="DIR", settings=True
    )
    parser.add_argument(
        "input",
        help="a table (CSV, TSV, .xlsx, Parquet), RDF (Turtle, N-Triples, N-Quads), GEDCOM, "
        "a wiki's dump, a folder or archive of splits, or family-trees",
    )
    add_reading(parser, TRIPLE_COLUMNS)

    parser = add_command(commands, "complete", _complete, "the likeliest tails or heads")
    parser.add_argument("model", type=Path)
    parser.add_argument("entity", help="the head, or with --heads the tail")
    parser.add_argument("relation")
    parser.add_argument("-k", type=count, default=10, help="how many answers (default: 10)")
    parser.add_argument("--heads", action="store_true", help="find heads for a given tail")
    parser.add_argument(
        "--new", action="store_true", help="leave out the facts of its graph, in any split"
    )
    add_other_graph(parser)

    parser = add_command(
        commands, "audit", _audit, "list facts, most suspect first", output="FILE", settings=True
    )
    _add_facts(parser, "all")
    parser.add_argument(
        "--marks", type=Path, metavar="FILE", help="a marked table, besides the output's own marks"
    )

    parser = add_command(
        commands, "suggest", _suggest, "list likely missing facts", output="FILE", settings=True
    )
    _add_facts(parser, "all with a probability of 0.05 or more")


def _add_facts(parser: ArgumentParser, default_rows: str) -> None:
    parser.add_argument("input", help="facts, in any form that `graph` reads or writes")
    parser.add_argument("-k", type=count, help=f"how many to write (default: {default_rows})")
    add_reading(parser, TRIPLE_COLUMNS)


def add_other_graph(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--graph", help="facts for `path-net` or `rules` to reason over, in place of its own"
    )


def open_triples(args: Arguments) -> "GraphModel":
    from nextword.store.results import open_result
    from nextword.verbs.triples.elsewhere import with_graph
    from nextword.verbs.triples.load import GraphModel

    opened = GraphModel.open(open_result(args.model, "model"), runtime_of(args))
    return with_graph(opened, args.graph)


def _graph(args: Arguments) -> None:
    from nextword.base.settings import parse_settings
    from nextword.data.graph.build import Settings, build_graph

    settings = parse_settings(Settings, vars(reading_of(args)) | settings_of(args))
    graph = build_graph(args.input, args.output, settings, runtime_of(args).threads)
    show(args, {"graph": str(args.output)} | graph.result.details)


def _complete(args: Arguments) -> None:
    from nextword.verbs.triples.queries import complete

    opened = open_triples(args)
    show(args, complete(opened, args.entity, args.relation, args.k, args.heads, args.new))


def _audit(args: Arguments) -> None:
    from nextword.verbs.triples.audit import audit

    settings, runtime = settings_of(args), runtime_of(args)
    rows = audit(args.input, args.output, settings, runtime, args.k, reading_of(args), args.marks)
    _show_first(args, rows)


def _suggest(args: Arguments) -> None:
    from nextword.verbs.triples.audit import suggest

    settings, runtime = settings_of(args), runtime_of(args)
    _show_first(args, suggest(args.input, args.output, settings, runtime, args.k, reading_of(args)))


def _show_first(args: Arguments, rows: list[dict[str, Any]]) -> None:
    """A reason is too long for a column, and gets a line of its own."""
    if args.json:
        show(args, rows[:_SHOWN_ROWS])
        return
    for row in rows[:_SHOWN_ROWS]:
        print("{probability:.2f}  {head}  {relation}  {tail}\n      {reason}".format_map(row))
    print(f"{len(rows):,} rows are in '{args.output}'.")
