"""Word vectors in the report: their scores, and the map."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import numpy as np
from markupsafe import Markup

from nextword.base.errors import NextwordError
from nextword.base.models import WordVectors
from nextword.data.corpus.stored import Corpus
from nextword.data.sources.files import plain_name, refuse_other_file
from nextword.metrics.similarity import Space
from nextword.metrics.word_sets import english_sets, read_word_set
from nextword.report.markup import render
from nextword.report.vectors.layout import FEWEST_WORDS, TITLE, commonest, lay_out
from nextword.store.replace import replacing_file
from nextword.store.results import Draft, Result
from nextword.uses.keyboard.gaps import WindowRanker
from nextword.verbs.load import WordModel
from nextword.verbs.vectors import evaluate_windows

_OUR_MAP = (
    rb'(?s)<!doctype html>.{,200}<link rel="icon" href="data:,">\n<title>Map of words: '
    rb"|(?:\x89PNG.{,500}Title\0|<\?xml.{,500}<title>|%%PDF.*/Title \()%b" % TITLE.encode()
)


def measure(
    model: WordVectors, corpus: Corpus, draft: Draft, sets: Sequence[Path], with_map: bool | None
) -> dict[str, float]:
    """`<set>_spearman` or `<set>_accuracy`, and `<set>_coverage`, for each set of words.

    `sets` add to the default ones, which are for English alone. A set that the vocabulary does
    not reach gives only its coverage. A window model also gives its ranking accuracies.
    With `with_map` unsaid, the page is left what it needs to draw a map itself.
    """
    space = Space(model)
    metrics: dict[str, float] = {}
    named = english_sets() if corpus.tokenizer.get("language", "en") == "en" else {}
    for path in sets:
        name = re.sub(r"\W+", "_", Path(plain_name(path)).stem.lower())
        while name in named:
            name += "_own"
        named[name] = path
    for name, path in named.items():
        scores = space.score(read_word_set(path))
        shown = (key for key in ("spearman", "accuracy", "coverage") if key in scores)
        metrics |= {f"{name}_{key}": scores[key] for key in shown}
    if isinstance(model, WindowRanker) and len(corpus.split("test")):
        metrics |= evaluate_windows(model, corpus, "test")
    words, units = commonest(space, corpus.counts)
    if with_map and len(words) >= FEWEST_WORDS:
        from nextword.report.vectors.picture import draw

        word_map = lay_out(words, units)
        draft.save_json("map", asdict(word_map))
        draw(word_map, draft.path / "map.png")
    elif with_map is None and len(words) >= FEWEST_WORDS:
        draft.save_json("map-words", words)
        draft.save_array("map-vectors", units.astype(np.float16))
    return metrics


def maps(scores: Mapping[str, Result]) -> list[Markup]:
    """Each map that was measured, by its model's name, or else a map of the best vectors."""
    drawn = {name: own.json("map") for name, own in scores.items() if "map.json" in own.files}
    able = [name for name, own in scores.items() if "map-words.json" in own.files]
    if able and not drawn:
        name = max(able, key=lambda name: quality(scores[name].details["metrics"]))
        units = scores[name].array("map-vectors").astype(np.float32)
        drawn[name] = asdict(lay_out(scores[name].json("map-words"), units))
    return [render("map.html", name=name, map=word_map) for name, word_map in drawn.items()]


def quality(metrics: Mapping[str, float]) -> tuple[float, float]:
    """The mean agreement with people's ratings. Perplexity decides where there are none."""
    rated = [value for key, value in metrics.items() if key.endswith("_spearman")]
    return fmean(rated or [-1]), -metrics.get("perplexity", math.inf)


def write_map(opened: WordModel, out: Path, words: int) -> None:
    """The name of `out` chooses between a page and a picture."""
    suffix = out.suffix.lower()
    if suffix not in (".html", ".png", ".svg", ".pdf"):
        raise NextwordError(f"'{out}' names no format: end it in .html, .png, .svg or .pdf.")
    with replacing_file(out, [opened.path]) as scratch:
        # A PDF file has its title near the end.
        refuse_other_file(out, "a map of words", _OUR_MAP, within=1 << 26)
        space = Space(opened.model)
        assert opened.result  # an ARPA file has no vectors
        word_map = lay_out(*commonest(space, opened.result.array("counts"), words))
        if suffix == ".html":
            page = render("map-page.html", name=opened.path.resolve().name, map=asdict(word_map))
            scratch.write_text(page, encoding="utf-8")
        else:
            from nextword.report.vectors.picture import draw

            draw(word_map, scratch)
