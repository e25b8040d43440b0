"""Run every benchmark, and write their figures into docs/benchmarks.md.

python -m benchmarks.run                   everything, which takes hours
python -m benchmarks.run gpu models.trees  some topics
python -m benchmarks.run --table           only the table, from the recorded figures
"""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support.harness import results_of

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs/benchmarks.md"
MARK = "<!-- benchmarks/run.py writes everything below this line. -->\n"
TOPICS = {
    "pipeline": "The pipeline",
    "extraction": "Wikipedia text",
    "uses.infoboxes": "Infoboxes",
    "corpus": "Corpora",
    "models.ngram": "N-grams",
    "models.spelling": "Unknown words",
    "models.neural": "Neural language models",
    "models.lstm": "LSTMs and transformers",
    "gpu": "Training speed by device",
    "models.trees": "Trees",
    "models.vectors": "Word vectors",
    "models.relations": "Triples",
    "models.paths": "Paths",
    "uses.audit": "Audits and suggestions",
    "uses.device": "One file for a device",
    "uses.decoding": "Decoding",
    "uses.speech": "Rescoring",
    "uses.keyboard": "The keyboard",
    "uses.playground": "The playground",
    "scale": "Scale",
    "interfaces": "Commands, calls and rules",
}


def table() -> Iterator[str]:
    paths = {title: results_of(HERE / topic.replace(".", "/")) for topic, title in TOPICS.items()}
    topics = {title: json.loads(path.read_text()) for title, path in paths.items() if path.exists()}
    machines = Counter(run["hardware"] for runs in topics.values() for run in runs.values())
    ((usual, _),) = machines.most_common(1)
    yield f"\nHardware, unless a row says otherwise: {usual}.\n"
    for title, runs in topics.items():
        yield f"## {title}\n\n| What | Result | Target | Method |\n|---|---|---|---|"
        for run in runs.values():
            elsewhere = "" if run["hardware"] == usual else f" (On {run['hardware']}.)"
            above = None
            for figure in run["figures"]:
                method = "As above" if figure["method"] == above else figure["method"] + elsewhere
                above = figure["method"]
                target = figure["target"] + (" (**missed**)" if figure["met"] is False else "")
                cells = figure["what"], figure["result"], target, method
                yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
        yield ""


def main() -> None:
    asked = sys.argv[1:] or TOPICS
    commands = {t: [sys.executable, "-m", f"benchmarks.{t}"] for t in asked if t != "--table"}
    failed = [topic for topic, command in commands.items() if subprocess.call(command)]
    PAGE.write_text(PAGE.read_text().partition(MARK)[0] + MARK + "\n".join(table()))
    if failed:
        sys.exit(f"These topics failed, and keep their earlier figures: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
