"""Everything that the report says of one model, measured once and stored as a result."""

import time
from pathlib import Path

from nextword.base.settings import BaseSettings
from nextword.store.results import building, open_result
from nextword.store.runtime import Runtime


class Settings(BaseSettings):
    # Files of rated word pairs or analogies, beside the English sets that gensim ships.
    word_sets: tuple[str, ...] = ()
    # Texts after which the report shows each model's predictions. With none, some test text.
    prompts: tuple[str, ...] = ()
    # Whether to draw a map of the words. With none, only for `window` models.
    map: bool | None = None


def measure(
    model: Path, data: Path, out: Path, settings: Settings, runtime: Runtime
) -> dict[str, float]:
    """Write the scores of `model` to `out`, and return the timings, which stay out of it."""
    result, started = open_result(model, "model"), time.perf_counter()
    timings: dict[str, float] = {}
    with building(out, "scores", result.kind, settings.as_dict(), [model, data]) as draft:
        if open_result(data, "corpus", "graph").type == "graph":
            from nextword.data.graph.stored import Graph
            from nextword.report.triples import section as relations

            metrics = relations.measure(result, Graph.open(data), draft, runtime)
        else:
            from nextword.report.words import measure_words

            sets = [Path(name) for name in settings.word_sets]
            with_map = result.kind == "window" if settings.map is None else settings.map
            metrics, timings = measure_words(
                model, data, draft, runtime, settings.prompts, sets, with_map
            )
        draft.details["metrics"] = metrics
    return timings | {"measure_seconds": time.perf_counter() - started}
