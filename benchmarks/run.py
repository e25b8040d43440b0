"""Run every benchmark, and write their figures into docs/benchmarks.md.

python -m benchmarks.run                   everything, which takes hours
python -m benchmarks.run gpu models.trees  some topics
python -m benchmarks.run --table           only the table, from the recorded figures
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.support.harness import results_of

type Runs = dict[str, dict[str, Any]]

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs/benchmarks.md"
TIMINGS = HERE / "results/interfaces.md"
MARK = "<!-- benchmarks/run.py writes what lies between these two marks. -->\n"
# In the order of the page: first what a user would choose a tool by.
TOPICS = {
    "uses.decoding": "Decoding",
    "uses.device": "One file for a device",
    "uses.keyboard": "The keyboard",
    "uses.audit": "Audits and suggestions",
    "uses.infoboxes": "Infoboxes",
    "models.lstm": "LSTMs and transformers",
    "models.paths": "Paths",
    "models.ngram": "N-grams",
    "extraction": "Wikipedia text",
    "uses.speech": "Rescoring",
    "corpus": "Corpora",
    "models.spelling": "Unknown words",
    "models.neural": "Neural language models",
    "models.trees": "Trees",
    "models.vectors": "Word vectors",
    "models.relations": "Triples",
    "gpu": "Training speed by device",
    "pipeline": "The pipeline",
    "uses.playground": "The playground",
    "scale": "Scale",
    "interfaces": "Commands, calls and rules",
}


def recorded() -> dict[str, Runs]:
    paths = {topic: results_of(HERE / topic.replace(".", "/")) for topic in TOPICS}
    return {topic: json.loads(path.read_text()) for topic, path in paths.items() if path.exists()}


def table(runs: Runs, usual: str) -> str:
    lines = ["| What | Result | Target | Method |", "|---|---|---|---|"]
    for run in runs.values():
        elsewhere = "" if run["hardware"] == usual else f" (On {run['hardware']}.)"
        above = None
        for figure in run["figures"]:
            method = "As above" if figure["method"] == above else figure["method"] + elsewhere
            above = figure["method"]
            target = figure["target"] + (" (**missed**)" if figure["met"] is False else "")
            cells = figure["what"], figure["result"], target, method
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


def write_pages() -> None:
    topics = recorded()
    machines = Counter(run["hardware"] for runs in topics.values() for run in runs.values())
    ((usual, _),) = machines.most_common(1)
    hardware = f"Hardware, unless a row says otherwise: {usual}.\n"
    sections = {
        topic: f"## {TOPICS[topic]}\n\n{table(runs, usual)}" for topic, runs in topics.items()
    }
    TIMINGS.write_text(f"# Raw timings\n\n{hardware}\n{sections.pop('interfaces')}")
    before, _, after = PAGE.read_text().split(MARK)
    PAGE.write_text(MARK.join([before, "\n".join(["", hardware, *sections.values(), ""]), after]))


def main() -> None:
    asked = sys.argv[1:] or TOPICS
    commands = {t: [sys.executable, "-m", f"benchmarks.{t}"] for t in asked if t != "--table"}
    failed = [topic for topic, command in commands.items() if subprocess.call(command)]
    write_pages()
    if failed:
        sys.exit(f"These topics failed, and keep their earlier figures: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
