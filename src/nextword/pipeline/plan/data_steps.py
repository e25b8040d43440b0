"""The steps that build a corpus or a graph."""

from pathlib import Path
from typing import Any

from nextword.data.corpus.settings import Settings as CorpusSettings
from nextword.data.graph import family
from nextword.data.wiki.settings import Settings as ExtractSettings
from nextword.pipeline.plan.params import Section
from nextword.pipeline.plan.planned import Planned, size_of
from nextword.pipeline.plan.values import EXCERPT
from nextword.pipeline.run.actions import ARTICLES, FACTS
from nextword.pipeline.steps import Input, Inputs

_RULE_OF = {"corpora": "corpus", "models": "train"}


def plan_corpus(plan: Planned, name: str, corpus: Section, extract: ExtractSettings) -> None:
    """Each part of a dump is fetched, extracted and tokenized by jobs of its own."""
    settings, found = corpus.settings.as_dict(), plan.files(corpus.sources["source"])
    plan.sizes["corpus", name] = size_of(found)
    others = plan.inputs({k: v for k, v in corpus.sources.items() if k != "source"})
    lenders = [plan.steps[_RULE_OF[section], own].as_input() for section, own in corpus.names]
    others["vocab"] = lenders + others.get("vocab", [])
    dumps = [plan.input(*pair) for pair in found if pair[1].dump]
    language = {"language": extract.language or settings["language"]}
    articles = _extract(plan, name, dumps, extract.as_dict() | language)
    texts = [plan.input(*pair) for pair in found if not pair[1].dump]
    inputs = {"source": articles + texts} | others
    if len(articles) > 1:
        groups = [[part] for part in articles] + [texts] * bool(texts)
        inputs = {"shards": _tokenize(plan, name, groups, settings, others)}
        inputs["vocab"] = others["vocab"]
    resources = plan.machine.for_data(size_of(found))
    plan.add("corpus", name, settings, inputs, resources, dataset=_title(corpus))


def _extract(plan: Planned, name: str, dumps: list[Input], settings: dict[str, Any]) -> list[Input]:
    # The first N articles of a dump cannot be found part by part.
    together = dumps and settings["max_articles"] is not None
    groups = [dumps] if together else [[dump] for dump in dumps]
    resources = plan.machine.for_data(plan.sizes["corpus", name], max(len(groups), 1))
    steps = (
        plan.add("extract", _numbered(name, i), settings, {"source": group}, resources)
        for i, group in enumerate(groups)
    )
    return [step.as_input(ARTICLES) for step in steps]


def _tokenize(
    plan: Planned, name: str, groups: list[list[Input]], settings: dict[str, Any], others: Inputs
) -> list[Input]:
    own = {key: settings[key] for key in CorpusSettings.TEXT_FIELDS}
    resources = plan.machine.for_data(plan.sizes["corpus", name], len(groups))
    shards = []
    for i, group in enumerate(groups):
        # Given splits go with the first part.
        inputs = {"source": group} | (others if i == 0 else {"vocab": others["vocab"]})
        shards.append(plan.add("tokenize", _numbered(name, i), own, inputs, resources).as_input())
    return shards


def plan_graph(plan: Planned, name: str, graph: Section, extract: ExtractSettings) -> None:
    """One job reads all the parts of a dump, since a link may follow a redirect in any of them."""
    found, title = plan.files(graph.sources.get("source", [])), _title(graph)
    inputs, size = {"source": [plan.input(*pair) for pair in found]}, size_of(found)
    if any(file.dump for _, file in found):
        step = plan.add("facts", name, extract.as_dict(), inputs, plan.machine.for_data(size))
        inputs, size, title = {"source": [step.as_input(FACTS)]}, size / 10, f"{title} facts"
    plan.sizes["graph", name] = size
    settings, resources = graph.settings.as_dict(), plan.machine.for_data()
    plan.add("graph", name, settings, inputs, resources, dataset=title)


def _numbered(corpus: str, index: int) -> str:
    return f"{'' if corpus == 'corpus' else f'{corpus}-'}part-{index + 1:03}"


def _title(data: Section) -> str:
    """What people call the corpus or graph."""
    if not data.sources:
        return family.NAME
    first, *rest = data.sources["source"]
    place = Path(first.path or first.url or first.wiki or EXCERPT)
    return (place.parent.name if rest else "") or place.name
