"""The `serve` command."""

import json
import sys
import webbrowser
from dataclasses import replace
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.cli.options import Arguments, Commands, add_command, runtime_of


def register(commands: Commands) -> None:
    serve = add_command(commands, "serve", _serve, "try models on a page in the browser")
    serve.add_argument(
        "models", type=Path, nargs="*", metavar="MODEL", help="default: all of this project's"
    )
    serve.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes a free one")
    serve.add_argument("--open", action="store_true", help="open the page in your browser")


def _serve(args: Arguments) -> None:
    from nextword.report.playground.server import serve

    def ready(address: str) -> None:
        said = f"The playground is at {address} (Ctrl-C stops it)."
        print(json.dumps({"address": address}) if args.json else said)
        sys.stdout.flush()
        if args.open:
            webbrowser.open(address)

    # The models answer side by side, so each takes one thread unless told otherwise.
    runtime = replace(runtime_of(args), threads=args.threads or 1)
    serve(args.models or _project_models(), args.port, runtime, ready)


def _project_models() -> list[Path]:
    from nextword.pipeline.layout import PARAMS, folder_of
    from nextword.pipeline.plan.values import as_mapping, read_yaml

    if not PARAMS.is_file():
        raise NextwordError(f"There is no {PARAMS} here: go to a project, or name some models.")
    listed = as_mapping(read_yaml(PARAMS.read_bytes()), str(PARAMS)).get("models")
    folders = [folder_of("train", str(name)) for name in as_mapping(listed, "'models'")]
    if not (trained := [folder for folder in folders if folder.is_dir()]):
        raise NextwordError("This project has no trained model yet: run `snakemake` first.")
    return trained
