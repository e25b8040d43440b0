"""What the report says of one triple model: its scores, and what its kind has to show."""

import base64
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nextword.data.graph import family
from nextword.data.graph.names import NO_TRIPLES
from nextword.data.graph.stored import Graph
from nextword.metrics import verdicts
from nextword.report.markup import render
from nextword.store.results import Draft, Result
from nextword.store.runtime import Runtime
from nextword.triples.rules.model import Rules
from nextword.verbs.triples.evaluate import Trial, evaluate_graph, trials
from nextword.verbs.triples.queries import complete

_SAMPLES = 6
_RULES = 12


def measure(result: Result, graph: Graph, draft: Draft, runtime: Runtime) -> dict[str, float]:
    """The model's figures on the test split. Pictures and tables are saved in `draft`."""
    if not graph.result.details["test"]:
        return {}
    scores = evaluate_graph(result, graph, "test", runtime)
    shown: dict[str, Any] = {"by_relation": scores.pop("by_relation")}
    first = next(trials(result, graph, runtime))
    if isinstance(model := first.opened.model, Rules):
        shown["rules"] = model.strongest(first.opened.names)[:_RULES]
        shown["answers"] = _sample_answers(first)
    if result.kind == "path-net":
        shown["answers"] = _sample_answers(first)
    if result.kind == "path-net" and graph.result.kind == family.NAME:
        from nextword.report.triples.transfer import italian_answers

        shown["italian"] = answers = italian_answers(result, runtime)
        scores["italian_hits_at_1"] = np.mean([row["right"] for row in answers])
    if first.opened.calibrated:
        scores |= _calibration(result, graph, draft, runtime)
    if result.kind == "family-net" and graph.result.kind == family.NAME:
        from nextword.report.triples.family import measure_family

        figures, shown["encoding"] = measure_family(result, graph, draft, runtime)
        scores |= figures
    draft.save_json("shown", shown)
    return {key: float(value) for key, value in scores.items()}


def section(name: str, scores: Result) -> str:
    """An HTML fragment that needs no other file."""
    if "shown.json" not in scores.files:
        return ""
    pictures = {
        Path(file).stem: base64.b64encode(scores.read(file)).decode()
        for file in scores.files
        if file.endswith(".png")
    }
    values = {"name": name, "pictures": pictures, "metrics": scores.details["metrics"]}
    return render("triple-model.html", **values, **scores.json("shown"))


def _sample_answers(trial: Trial) -> list[dict[str, Any]]:
    """The model's first new answer to some test questions, and whether it is true."""
    test, rows = trial.split("test"), []
    # The test triples are the answers that are hoped for.
    opened = replace(trial.opened, held_out=NO_TRIPLES)
    for triple in np.random.default_rng(0).permutation(test[trial.familiar(test)])[:_SAMPLES]:
        head, relation, _ = trial.names.spell(triple)
        for row in complete(opened, head, relation, k=1, new=True):
            triple[2] = trial.names.entity_ids[row["tail"]]
            rows.append(row | {"right": bool(trial.known.holds(triple[None])[0])})
    return rows


def _calibration(result: Result, graph: Graph, draft: Draft, runtime: Runtime) -> dict[str, float]:
    """A graph with no false triples is given some, by swapping the tails of its test triples."""
    from nextword.report.triples.pictures import draw_reliability

    given, judged = graph.result.details["test_negatives"], []
    for trial in trials(result, graph, runtime):
        true = trial.split("test")
        judged.append(
            trial.judge(true, trial.split("test_negatives") if given else trial.swaps(true))
        )
    said, right = (np.concatenate(column) for column in zip(*judged, strict=True))
    draw_reliability(*verdicts.reliability(said, right), draft.path / "calibration.png")
    return {} if given else {"accuracy_on_swaps": verdicts.agreement(said > 0.5, right)["accuracy"]}
