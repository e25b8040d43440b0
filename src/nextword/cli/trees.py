"""The command that builds a vocabulary tree."""

from pathlib import Path

from nextword.cli.options import Arguments, Commands, add_command, runtime_of, settings_of, show


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "tree", _tree, "build a vocabulary tree for hlbl", output="DIR", settings=True
    )
    parser.add_argument("kind", help="random, huffman or learned")
    parser.add_argument("corpus", type=Path, help="a folder made by `corpus`")
    parser.add_argument(
        "--from", dest="base", type=Path, metavar="MODEL", help="the model to learn a tree from"
    )


def _tree(args: Arguments) -> None:
    from nextword.verbs.trees import build_tree

    settings, runtime = settings_of(args), runtime_of(args)
    tree = build_tree(args.kind, args.corpus, args.output, settings, runtime, args.base)
    details = {key: value for key, value in tree.details.items() if key != "vocabulary"}
    show(args, {"tree": str(tree.path), "kind": tree.kind} | details)
