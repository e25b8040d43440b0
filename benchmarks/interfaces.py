"""Each verb through each interface, on a small and a large input that it was not tuned to."""

import json
import shutil
import socket
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import urlopen

from benchmarks.support import recipes, verbs
from benchmarks.support.datasets import generated_triples
from benchmarks.support.harness import (
    NEXTWORD,
    Figure,
    benchmark,
    main,
    medians,
    nextword,
    public_data,
    scratch,
    side_by_side,
)
from benchmarks.support.projects import in_project, new_project
from nextword.data.sources.files import open_bytes
from nextword.data.sources.source_file import file_checksum

# For each verb and interface, its seconds on each input.
Times = dict[str, dict[str, list[float]]]


def timed(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def read(path: Path) -> None:
    with open_bytes(path) as file:
        file.read()


def place(source: Path, listed: Callable) -> Path:
    return scratch() / "interfaces" / listed.__name__ / source.name.partition(".")[0]


def compare(listed: Callable, params: Callable, inputs: list[Path], what: str) -> Iterator[Figure]:
    times: Times = defaultdict(lambda: defaultdict(list))
    for source in inputs:
        here, rules = place(source, listed), {"The report": "report"}
        here.mkdir(parents=True, exist_ok=True)
        times["Only reading the input"]["call"].append(timed(partial(read, source)))
        for verb in listed(source, here):
            times[verb.name]["command"].append(nextword(*verb.command).seconds)
            if verb.call:
                times[verb.name]["call"].append(timed(verb.call))
            if verb.rule:
                rules[verb.name] = verb.rule
        threads = {"run": {"threads": 2, "tracking": False}}
        new_project(here / "project", params(source, here) | threads)
        in_project(here / "project", "snakemake")
        for name, rule in rules.items():
            timing = json.loads((here / f"project/data/timings/{rule}.json").read_text())
            times[name]["rule"].append(timing["figures"]["seconds"])
    yield from figures(
        times,
        f"{what}. Training is one epoch; two threads, one run each. A call has its imports made "
        "and its model loaded. The rule beside `evaluate` measures all that the report shows.",
    )


def figures(times: Times, method: str) -> Iterator[Figure]:
    for name, doors in times.items():
        shown = (f"{door} {' / '.join(map(brief, each))} s" for door, each in doors.items())
        yield Figure(name, "; ".join(shown), method)


def brief(seconds: float) -> str:
    return f"{seconds:.0f}" if seconds >= 10 else f"{seconds:.2g}"


def dumps() -> list[Path]:
    return [public_data() / f"wikipedia/{name}.xml.bz2" for name in ("ltg-whole-wiki", "uk-sample")]


@benchmark
def start_up() -> Iterator[Figure]:
    (seconds,) = side_by_side(lambda: nextword("--help").seconds)
    yield Figure("`nextword --help`", f"{seconds:.2f} s", medians(), "under 0.3 s", seconds < 0.3)


@benchmark
def words() -> Iterator[Figure]:
    what = "The Latgalian wiki / the Ukrainian sample, of 0.5M tokens"
    return compare(verbs.word_verbs, verbs.word_params, dumps(), what)


@benchmark
def keyboard() -> Iterator[Figure]:
    what = "The same two wikis, in subwords. The networks have `dim` 64 and `hidden` 128"
    return compare(recipes.keyboard_verbs, recipes.keyboard_params, dumps(), what)


@benchmark
def device() -> Iterator[Figure]:
    names = "en-no-siteinfo", "en-sample"
    inputs = [public_data() / f"wikipedia/{name}.xml.bz2" for name in names]
    what = "English dumps of 0.2 / 5 MB, each with the earnings calls and 100 of their utterances"
    return compare(recipes.device_verbs, recipes.device_params, inputs, what)


def graphs() -> list[Path]:
    inputs = [scratch() / f"generated-{size}.tsv" for size in (5000, 60_000)]
    for path, size in zip(inputs, (5000, 60_000), strict=True):
        generated_triples(path, size, size // 10)
    return inputs


@benchmark
def triples() -> Iterator[Figure]:
    what = "Generated graphs of 5,000 / 60,000 triples, ten for each entity"
    return compare(verbs.triple_verbs, verbs.triple_params, graphs(), what)


@benchmark
def database() -> Iterator[Figure]:
    what = "The same two graphs, on which `path-net` trains for only a tenth of an epoch"
    return compare(recipes.database_verbs, recipes.database_params, graphs(), what)


@benchmark
def projects() -> Iterator[Figure]:
    """Needs the projects that `words` leaves."""
    times: Times = defaultdict(lambda: defaultdict(list))
    for dump in dumps():
        here = place(dump, verbs.word_verbs)
        project = here / "project"
        seconds = {"`fetch`, from this machine": fetching(dump, here / "fetched")}
        seconds["`init`"] = new_project(here / "new", {}).seconds
        for command in ("preset", "verify", "clean"):
            seconds[f"`{command}`"] = in_project(project, "nextword", command).seconds
        seconds["`snakemake` with nothing to do"] = in_project(project, "snakemake").seconds
        in_project(project, "dvc", "repro")
        seconds["`dvc repro` with nothing to do"] = in_project(project, "dvc", "repro").seconds
        seconds["`dashboard`, until it answers"] = serving(project)
        for name, value in seconds.items():
            times[name]["command"].append(value)
    yield from figures(times, "The projects of the two wikis, with eight models; one run each.")


def fetching(dump: Path, out: Path) -> float:
    shutil.rmtree(out, ignore_errors=True)
    handler = partial(SimpleHTTPRequestHandler, directory=dump.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{dump.name}"
        seconds = nextword("fetch", url, "--checksum", file_checksum(dump), "-o", out).seconds
        server.shutdown()
    return seconds


def serving(project: Path) -> float:
    """It first logs every model, since the project was run without tracking."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    started = time.perf_counter()
    command = [*NEXTWORD, "dashboard", f"--port={port}"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.DEVNULL) as server:
        while server.poll() is None:
            with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                server.terminate()
                return time.perf_counter() - started
            time.sleep(0.1)
    raise SystemExit("The dashboard ended before it answered.")


if __name__ == "__main__":
    main()
