"""Every verb, as a command, as a Python call and as a rule. Training is one epoch.

Each verb is run before the next is made, so it may use what an earlier one wrote.
"""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import nextword as api
from nextword.data.corpus.stored import Corpus
from nextword.data.graph.stored import Graph

ONE_EPOCH = {"max_epochs": 1}
WORD_MODELS = {"ngram": {}} | dict.fromkeys(
    ("nplm", "lbl", "serial", "hlbl", "window", "skipgram"), ONE_EPOCH
)
BRIEF_BASES = ONE_EPOCH | {"base_epochs": 1}
TRIPLE_MODELS = {
    "rules": {},
    "complex": ONE_EPOCH,
    "family-net": ONE_EPOCH,
    "plausibility": BRIEF_BASES,
}


class Verb(NamedTuple):
    """`rule` is the folder, under `data/`, of the job that does the same."""

    name: str
    command: list[object]
    call: Callable[[], object] | None = None
    rule: str | None = None


def word_params(dump: Path, here: Path) -> dict:
    mix = {"kind": "mix", "from": ["ngram", "nplm"], "cache": True}
    return {
        "corpus": {"source": dump},
        "trees": {"huffman": {"kind": "huffman"}, "learned": {"kind": "learned", "from": "hlbl"}},
        "models": entries(WORD_MODELS) | {"mix": mix},
        "rescore": {"nbest": here / "nbest.tsv", "tune": here / "nbest.tsv", "models": ["mix"]},
    }


def triple_params(triples: Path, here: Path) -> dict:
    mix = {"kind": "mix", "from": ["complex", "rules"]}
    return {"graph": {"source": triples}, "models": entries(TRIPLE_MODELS) | {"mix": mix}}


def word_verbs(dump: Path, here: Path) -> Iterator[Verb]:
    text, corpus, tree, mix = (here / name for name in ("articles.jsonl", "corpus", "tree", "mix"))
    command = ["extract", dump, "-o", text]
    yield Verb("`extract`", command, lambda: api.extract(dump, text), "articles/part-001")
    command = ["corpus", text, "-o", corpus]
    yield Verb("`corpus`", command, lambda: api.build_corpus(text, corpus), "corpus")
    yield from training(WORD_MODELS, corpus, here)
    for kind, base in (("huffman", None), ("learned", here / "hlbl")):
        yield Verb(
            f"`tree {kind}`",
            ["tree", kind, corpus, "-o", tree, *(["--from", base] if base else [])],
            lambda kind=kind, base=base: api.build_tree(kind, corpus, tree, base=base),
            f"trees/{kind}",
        )
    members = [here / "ngram", here / "nplm"]
    yield Verb(
        "`mix --cache` of `ngram` and `nplm`",
        ["mix", *members, "--corpus", corpus, "-o", mix, "--cache"],
        lambda: api.mix(members, mix, corpus=corpus, cache=True),
        "models/mix",
    )
    yield from _using_words(here)


def _using_words(here: Path) -> Iterator[Verb]:
    corpus, lines, nbest, pairs = (here / n for n in ("corpus", "a.txt", "nbest.tsv", "pairs.tsv"))
    words = _write_inputs(Corpus.open(corpus), lines, nbest, pairs)
    prompt, gap = " ".join(words[20:24]), f"{' '.join(words[20:24])} ___ {words[25]}"
    for kind in ("ngram", "nplm", "lbl", "serial", "hlbl", "window", "mix"):
        yield method_of("evaluate", here / kind, corpus, rule=f"scores/{kind}")
    yield method_of("evaluate", here / "window", pairs, note=", on word pairs")
    for kind in ("ngram", "nplm", "hlbl"):
        yield method_of("score", here / kind, lines)
        yield method_of("predict", here / kind, prompt)
        yield method_of("generate", here / kind, prompt)
    for kind in ("ngram", "nplm", "window"):
        yield method_of("guess", here / kind, gap)
    yield method_of("similar", here / "window", words[30])
    for kind in ("ngram", "mix"):
        verb = method_of("rescore", here / kind, nbest, nbest)
        rule = "rescorings/mix" if kind == "mix" else None
        yield verb._replace(command=[*verb.command[:-1], "--tune", nbest], rule=rule)
    for kind, name in (("ngram", "out.arpa"), ("window", "out.vec")):
        verb = method_of("export", here / kind, here / name)
        yield verb._replace(command=[*verb.command[:-1], "-o", here / name])
    arpa = here / "out.arpa"
    yield Verb("`predict`, ARPA", ["predict", arpa, prompt], lambda: api.load(arpa).predict(prompt))
    yield Verb("`map`", ["map", here / "window", "-o", here / "map.html"])


def triple_verbs(triples: Path, here: Path) -> Iterator[Verb]:
    graph, mix, claims = here / "graph", here / "mix", here / "claims.tsv"
    command = ["graph", triples, "-o", graph]
    yield Verb("`graph`", command, lambda: api.build_graph(triples, graph), "graph")
    yield from training(TRIPLE_MODELS, graph, here)
    members = [here / "complex", here / "rules"]
    yield Verb(
        "`mix` of `complex` and `rules`",
        ["mix", *members, "--graph", graph, "-o", mix],
        lambda: api.mix(members, mix, graph=graph),
        "models/mix",
    )
    test = write_claims(graph, claims)
    for kind in TRIPLE_MODELS:
        yield method_of("evaluate", here / kind, graph, rule=f"scores/{kind}")
    for kind in ("rules", "complex", "plausibility"):
        yield method_of("complete", here / kind, *test[0][:2])
        yield method_of("score", here / kind, claims)


def write_claims(graph: Path, claims: Path) -> list[tuple[str, str, str]]:
    """The test split, as a table of names."""
    opened = Graph.open(graph)
    test = [opened.names.spell(triple) for triple in opened.split("test")]
    claims.write_text("".join("\t".join(triple) + "\n" for triple in test))
    return test


def training(models: dict[str, dict], data: Path, here: Path) -> Iterator[Verb]:
    for kind, settings in models.items():
        yield Verb(
            f"`train {kind}`",
            ["train", kind, data, "-o", here / kind, *_flags(settings)],
            lambda kind=kind, settings=settings: api.train(kind, data, here / kind, **settings),
            f"models/{kind}",
        )


def method_of(
    name: str, model: Path, *given: object, rule: str | None = None, note: str = "", flag: str = ""
) -> Verb:
    """A command that is also a method of the loaded model."""
    flags, keywords = ([f"--{flag}"], {flag: True}) if flag else ([], {})
    call = partial(getattr(api.load(model), name), *given, **keywords)
    title = f"`{' '.join([name, *flags])}`, `{model.name}`{note}"
    return Verb(title, [name, model, *given, *flags], call, rule)


def _write_inputs(corpus: Corpus, lines: Path, nbest: Path, pairs: Path) -> list[str]:
    """The test split's sentences, ten garbled versions of some of them, and pairs of words."""
    words, random = corpus.vocabulary.words, np.random.default_rng(0)
    text = " ".join(words[i] for i in corpus.split("test").ids if i)
    sentences = [sentence.split() for sentence in text.split("</s>") if sentence.strip()]
    lines.write_text("".join(" ".join(sentence) + "\n" for sentence in sentences))
    with nbest.open("w") as file:
        file.write("utterance\tscore\ttext\treference\n")
        for number, sentence in enumerate(sentences[::10]):
            for _ in range(10):
                heard = list(sentence)
                heard[random.integers(len(heard))] = words[random.integers(2, 1000)]
                row = number, -random.random(), " ".join(heard), " ".join(sentence)
                file.write("\t".join(map(str, row)) + "\n")
    common = [word for word in words[:1200] if word.isalpha()]
    rated = zip(common, common[1:], random.random(1000), strict=False)
    pairs.write_text("".join("\t".join(map(str, pair)) + "\n" for pair in rated))
    return words


def entries(models: dict[str, dict]) -> dict[str, dict]:
    return {kind: {"kind": kind} | settings for kind, settings in models.items()}


def _flags(settings: dict) -> list[str]:
    return [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]
