"""Commands for a whole project: `init`, `upgrade`, `preset`, `dashboard`, `verify` and `clean`."""

from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.cli.options import Arguments, Commands, add_command, count, show


def register(commands: Commands) -> None:
    init = add_command(commands, "init", _init, "make a project under git and DVC", runtime=False)
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument("--preset", metavar="NAME", help="start from these parameters")

    summary = "bring a project that an earlier nextword made up to date"
    add_command(commands, "upgrade", _upgrade, summary, runtime=False)

    summary = "list the presets, or make one the project's params.yaml"
    preset = add_command(commands, "preset", _preset, summary, runtime=False)
    preset.add_argument("name", nargs="?", metavar="NAME")

    summary = "compare the project's runs in MLflow"
    dashboard = add_command(commands, "dashboard", _dashboard, summary, runtime=False)
    dashboard.add_argument("--port", type=count, default=5000, help="default: 5000")

    summary = "check every byte of the results in a folder against their checksums"
    verify = add_command(commands, "verify", _verify, summary, runtime=False)
    verify.add_argument("folders", type=Path, nargs="*", metavar="DIR", help="default: this one")

    summary = "remove the results that params.yaml no longer asks for"
    clean = add_command(commands, "clean", _clean, summary, runtime=False)
    clean.add_argument("-n", "--dry-run", action="store_true", help="only list them")

    # The rules call this one. With no `help`, it is left out of the list of commands.
    step = commands.add_parser("step", description="run one step of the plan, for Snakemake")
    step.set_defaults(run=_step)
    step.add_argument("rule")
    step.add_argument("receipt", type=Path)
    for resource in ("--threads", "--mem-mb", "--gpus"):
        step.add_argument(resource, type=int, required=resource != "--gpus", default=0)


def _init(args: Arguments) -> None:
    from nextword.pipeline.project.template import init

    init(args.folder, args.preset)
    show(args, {"project": str(args.folder), "next": "run `snakemake` or `dvc repro` there"})


def _upgrade(args: Arguments) -> None:
    from nextword.pipeline.digests import Checksums
    from nextword.pipeline.layout import PARAMS
    from nextword.pipeline.plan.planner import plan_project
    from nextword.pipeline.project.upgrade import consequences, upgrade

    outcomes = upgrade()
    try:
        outcomes.update(consequences(plan_project(PARAMS.read_bytes(), Checksums(), cores=1)[1]))
    finally:  # a mistake in params.yaml must not hide where the user's files went
        show(args, [{"path": str(path), "outcome": text} for path, text in outcomes.items()])


def _preset(args: Arguments) -> None:
    from nextword.pipeline.project.template import choose_preset, presets

    if args.name is None:
        titles = {n: p.read_text("utf-8").partition("\n")[0] for n, p in presets(Path()).items()}
        show(args, [{"preset": name, "about": line.lstrip("# ")} for name, line in titles.items()])
    else:
        kept = choose_preset(args.name)
        show(args, {"preset": args.name} | ({"earlier parameters": str(kept)} if kept else {}))


def _dashboard(args: Arguments) -> None:
    from nextword.pipeline.tracking.dashboard import serve

    serve(args.port)


def _verify(args: Arguments) -> None:
    from nextword.pipeline.project.verify import verify

    rows = list(verify(args.folders))
    show(args, rows)
    if wrong := [row for row in rows if row["state"] != "ok"]:
        raise NextwordError(f"{len(wrong)} of {len(rows)} results did not pass.")


def _clean(args: Arguments) -> None:
    from nextword.pipeline.project.clean import clean

    heading = "would remove" if args.dry_run else "removed"
    show(args, [{heading: str(path)} for path in clean(args.dry_run)])


def _step(args: Arguments) -> None:
    from nextword.pipeline.run.job import run_step

    run_step(args.rule, args.receipt, args.threads, args.mem_mb, args.gpus)
