"""Everything that the report says of one model, measured once and stored as a result."""

from collections.abc import Sequence
from pathlib import Path

from nextword.report.settings import Settings
from nextword.store.results import building, describe, open_result
from nextword.store.runtime import Runtime


def measure(
    model: Path,
    data: Path | None,
    out: Path,
    settings: Settings,
    runtime: Runtime,
    guest: bool = False,
    seen: Sequence[Path] = (),
) -> dict[str, float]:
    """Write the scores of `model` to `out`, and return the timings, which stay out of it.

    A `guest` is scored on a corpus that is not its own, and only as a language model. No text is
    scored that the corpora and models of `seen` were trained on.
    """
    result, read = open_result(model, "model"), [model, *([data] if data else [])]
    metrics: dict[str, float] = {}
    timings: dict[str, float] = {}
    with building(out, "scores", result.kind, settings.as_dict(), read) as draft:
        if data and describe(data, "corpus", "graph").type == "graph":
            from nextword.data.graph.stored import Graph
            from nextword.report.triples import section as relations

            metrics = relations.measure(result, Graph.open(data), draft, runtime)
        elif data:
            from nextword.report.words import measure_words

            metrics, timings = measure_words(model, data, draft, runtime, settings, guest, seen)
        draft.details["metrics"] = metrics | {"size_bytes": result.size}
    return timings
