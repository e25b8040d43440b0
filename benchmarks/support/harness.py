"""What the benchmarks share: timing whole commands, and recording each figure with its method.

A topic is a module of functions marked `@benchmark`, which ends in `main()`:

    python -m benchmarks.models.ngram            every benchmark of the topic
    python -m benchmarks.models.ngram scoring    one of them

`NEXTWORD_DATA` names the public data, and `NEXTWORD_SCRATCH` a folder for what is built from it.
Peers' programs are found on the PATH. `NEXTWORD_REPEATS` replaces the three runs of each timing.
"""

import json
import os
import platform
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from nextword.store.runtime import available_threads

REPEATS = int(os.environ.get("NEXTWORD_REPEATS", "3"))
NEXTWORD = [sys.executable, "-m", "nextword"]


@dataclass(frozen=True)
class Figure:
    """A row of docs/benchmarks.md. `met` is None where there is no target."""

    what: str
    result: str
    method: str
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Timing:
    """`private_mb` is the peak of anonymous memory, over the command and its children."""

    seconds: float
    cpu_seconds: float
    private_mb: float
    output: str

    def json(self) -> Any:
        return json.loads(self.output)


Benchmark = Callable[[], Iterable[Figure]]
_benchmarks: dict[str, Benchmark] = {}


def benchmark(function: Benchmark) -> Benchmark:
    _benchmarks[function.__name__] = function
    return function


def public_data() -> Path:
    if "NEXTWORD_DATA" not in os.environ:
        sys.exit("Set NEXTWORD_DATA to the folder of public data: see docs/benchmarks.md.")
    return Path(os.environ["NEXTWORD_DATA"])


def scratch() -> Path:
    """A folder that lasts between runs, so that corpora are built once."""
    folder = Path(os.environ.get("NEXTWORD_SCRATCH", Path(__file__).parents[2] / "build/scratch"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"Put {name} on the PATH: see docs/benchmarks.md.")


def run(command: Sequence[object], stdin: Path | None = None, stdout: Path | None = None) -> Timing:
    """Time one whole command. Its output is returned, unless it goes to the file `stdout`."""
    words = [str(word) for word in command]
    with (
        (stdin or Path(os.devnull)).open("rb") as source,
        stdout.open("wb") if stdout else tempfile.TemporaryFile() as sink,
        tempfile.TemporaryFile() as errors,
    ):
        before, started, ended = os.times(), time.perf_counter(), threading.Event()
        process = subprocess.Popen(words, stdin=source, stdout=sink, stderr=errors)
        with ThreadPoolExecutor(1) as pool:
            peak = pool.submit(_peak_private_bytes, process.pid, ended)
            try:
                process.wait()
                seconds, after = time.perf_counter() - started, os.times()
            finally:
                ended.set()
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{shlex.join(words)} failed:\n{errors.read().decode()[-3000:]}")
        sink.seek(0)
        output = "" if stdout else sink.read().decode()
    return Timing(seconds, sum(after[2:4]) - sum(before[2:4]), peak.result() / 2**20, output)


def nextword(*arguments: object) -> Timing:
    return run([*NEXTWORD, *arguments])


def side_by_side(*contenders: Callable[[], float]) -> list[float]:
    """The median of what each contender returns, such as its seconds. They take turns."""
    rounds = [[contender() for contender in contenders] for _ in range(REPEATS)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def medians() -> str:
    """How `side_by_side` sampled, for a figure's method."""
    return "one run each" if REPEATS == 1 else f"median of {REPEATS}"


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    described = info.read_text() if info.exists() else ""
    model = re.search(r"model name\s*: (.*)", described)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    name = model[1] if model else platform.processor()
    if "avx2" in described and "avx512f" not in described:  # networks then train much more slowly
        name += " without AVX-512"
    return f"{name}, {available_threads()} cores, {memory:.0f} GiB"


def results_of(topic: Path) -> Path:
    """Where the figures of the module at `topic` are recorded."""
    return topic.parent / "results" / f"{topic.stem}.json"


def main() -> None:
    """Run the benchmarks named on the command line, or all, and record their figures."""
    topic = Path(sys.argv[0]).stem
    for name in sys.argv[1:] or _benchmarks:
        if name not in _benchmarks:
            sys.exit(f"{topic} has no benchmark '{name}'. It has: {', '.join(_benchmarks)}.")
        figures = []
        for figure in _benchmarks[name]():
            print(f"{figure.what}: {figure.result}  [{figure.target or 'no target'}]", flush=True)
            met = None if figure.met is None else bool(figure.met)  # NumPy's is not JSON
            figures.append(asdict(figure) | {"met": met})
        path = results_of(Path(sys.argv[0]))
        recorded = json.loads(path.read_text()) if path.exists() else {}
        recorded[name] = {"hardware": hardware(), "figures": figures}
        ordered = {key: recorded[key] for key in _benchmarks if key in recorded}
        path.write_text(json.dumps(ordered, indent=1, ensure_ascii=False) + "\n")


def _peak_private_bytes(pid: int, ended: threading.Event) -> int:
    """Looks less often as a command goes on, so as not to slow it."""
    peak, pause = 0, 0.05
    while not ended.wait(pause):
        peak, pause = max(peak, private_bytes(pid)), min(pause * 1.02, 1)
    return peak


def private_bytes(pid: int) -> int:
    import psutil

    try:
        root = psutil.Process(pid)
        usages = [process.memory_info() for process in (root, *root.children(recursive=True))]
    except psutil.Error:
        return 0
    return sum(usage.rss - getattr(usage, "shared", 0) for usage in usages)
