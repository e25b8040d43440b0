"""The `nextword` program: a mistake is a line or two on standard error, never a traceback."""

import argparse
import gc
import logging
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from nextword.base.errors import NextwordError, explain
from nextword.cli import (
    corpus,
    language,
    models,
    ngrams,
    playground,
    project,
    speech,
    trees,
    triples,
    vectors,
    wiki,
)
from nextword.store.cores import sharing_cores


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\nSee `{self.prog} --help`.\n")


class _CommandParser(_Parser):
    """Takes flags between positional arguments, as in `score MODEL --json FILE`."""

    _intermixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        if self._intermixing or "--" in args:
            return super().parse_known_args(args, namespace)
        self._intermixing = True  # before Python 3.13, the next call comes back here
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._intermixing = False


class _FirstTime(logging.Filter):
    """A warning that each fold would repeat is shown once."""

    def __init__(self) -> None:
        self.seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        new = record.getMessage() not in self.seen
        self.seen.add(record.getMessage())
        return new


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="nextword", description="Predict the next word, and the missing member of a triple."
    )
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", required=True, parser_class=_CommandParser
    )
    building = project, wiki, corpus, trees, models, ngrams
    for group in (*building, language, speech, vectors, triples, playground):
        group.register(commands)
    return parser


def program() -> NoReturn:
    """`main`, in a process of its own."""
    # Importing Numba or PyTorch makes a million lasting objects. Searching them for cycles,
    # then and again at exit, would take a third of a short command.
    gc.set_threshold(200_000)
    handler = logging.StreamHandler()
    handler.addFilter(_FirstTime())
    logging.basicConfig(format="%(message)s", handlers=[handler])
    status = main()
    if "triton" not in sys.modules:  # which reports as a leak whatever is not collected
        gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    if getattr(args, "threads", None) and "numpy" not in sys.modules:
        # Read by BLAS and OpenMP when they are first imported.
        os.environ["OMP_NUM_THREADS"] = str(args.threads)
    try:
        with sharing_cores():
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (NextwordError, OSError, MemoryError) as error:
        print(f"nextword: {explain(error)}", file=sys.stderr)
        return 1
    return 0
