"""Each verb as a whole command and as a Python call, on inputs that its speed was not tuned to."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import nextword as api
from benchmarks.harness import (
    Figure,
    benchmark,
    main,
    medians,
    nextword,
    public_data,
    scratch,
    side_by_side,
)
from nextword.corpus.stored import Corpus
from nextword.graph.stored import Graph

# What it is called, its command line, and the same work as a call.
Verb = tuple[str, list[object], Callable[[], object]]


def word_verbs(dump: Path, here: Path) -> Iterator[Verb]:
    """Each is run before the next is made, so a verb may use what an earlier one wrote."""
    text, corpus, tree = here / "articles.jsonl", here / "corpus", here / "tree"
    yield "`extract`", ["extract", dump, "-o", text], lambda: api.extract(dump, text)
    yield "`corpus`", ["corpus", text, "-o", corpus], lambda: api.build_corpus(text, corpus)
    command = ["tree", "huffman", corpus, "-o", tree]
    yield "`tree huffman`", command, lambda: api.build_tree("huffman", corpus, tree)
    ngram, hlbl, mixed = here / "ngram", here / "hlbl", here / "mix"
    command = ["train", "ngram", corpus, "-o", ngram]
    yield "`train ngram`", command, lambda: api.train("ngram", corpus, ngram)
    command = ["train", "hlbl", corpus, "-o", hlbl, "--tree", tree, "--set", "max_epochs=1"]
    yield (
        "`train hlbl`, one epoch",
        command,
        lambda: api.train("hlbl", corpus, hlbl, tree=tree, max_epochs=1),
    )
    command = ["mix", ngram, hlbl, "--corpus", corpus, "-o", mixed, "--cache"]
    yield "`mix --cache`", command, lambda: api.mix([ngram, hlbl], mixed, corpus=corpus, cache=True)

    words, counts, net = Corpus.open(corpus).vocabulary.words, api.load(ngram), api.load(hlbl)
    prompt, gap = " ".join(words[20:24]), f"{words[20]} ___ {words[22]}"
    yield "`evaluate`, n-gram", ["evaluate", ngram, corpus], lambda: counts.evaluate(corpus)
    yield "`score` of the articles, n-gram", ["score", ngram, text], lambda: counts.score(text)
    yield "`predict`, n-gram", ["predict", ngram, prompt], lambda: counts.predict(prompt)
    yield "`predict`, `hlbl`", ["predict", hlbl, prompt], lambda: net.predict(prompt)
    yield "`generate -n 10`, `hlbl`", ["generate", hlbl, "-n", 10], lambda: net.generate("", 10)
    yield "`similar`", ["similar", hlbl, words[30]], lambda: net.similar(words[30])
    yield "`guess`, `hlbl`", ["guess", hlbl, gap], lambda: net.guess(gap)
    arpa, vectors = here / "out.arpa", here / "out.vec"
    yield "`export` to ARPA", ["export", ngram, "-o", arpa], lambda: counts.export(arpa)
    yield "`export` of vectors", ["export", hlbl, "-o", vectors], lambda: net.export(vectors)
    yield "`predict`, ARPA file", ["predict", arpa, prompt], lambda: api.load(arpa).predict(prompt)


def triple_verbs(archive: Path, here: Path) -> Iterator[Verb]:
    graph, rules = here / "graph", here / "rules"
    yield "`graph`", ["graph", archive, "-o", graph], lambda: api.build_graph(archive, graph)
    command = ["train", "rules", graph, "-o", rules]
    yield "`train rules`", command, lambda: api.train("rules", graph, rules)
    facts, model = Graph.open(graph).draws[0].facts(), api.load(rules)
    asked = facts.names.entities[0], facts.names.relations[0]
    yield "`evaluate`, `rules`", ["evaluate", rules, graph], lambda: model.evaluate(graph)
    yield "`complete`, `rules`", ["complete", rules, *asked], lambda: model.complete(*asked)


def compare(
    verbs: Callable[[Path, Path], Iterator[Verb]], inputs: list[Path], what: str
) -> Iterator[Figure]:
    results: dict[str, list[str]] = {}
    for source in inputs:
        here = scratch() / "interfaces" / source.name.partition(".")[0]
        for name, command, call in verbs(source, here):
            whole = nextword(*command).seconds
            started = time.perf_counter()
            call()
            seconds = time.perf_counter() - started
            results.setdefault(name, []).append(f"{whole:.1f} s (call {seconds:.2g} s)")
    for number, (name, times) in enumerate(results.items()):
        method = f"{what}; one run of the whole command, then of the call, its model loaded"
        yield Figure(name, ", then ".join(times), "the same" if number else method)


@benchmark
def start_up() -> Iterator[Figure]:
    (seconds,) = side_by_side(lambda: nextword("--help").seconds)
    yield Figure("`nextword --help`", f"{seconds:.2f} s", medians(), "under 0.3 s", seconds < 0.3)


@benchmark
def words() -> Iterator[Figure]:
    dumps = [
        public_data() / f"wikipedia/{name}.xml.bz2" for name in ("ltg-whole-wiki", "uk-sample")
    ]
    yield from compare(word_verbs, dumps, "The Latgalian wiki, then the Ukrainian sample")


@benchmark
def triples() -> Iterator[Figure]:
    archives = [public_data() / f"graphs/{name}.tar.gz" for name in ("umls", "WN18RR")]
    yield from compare(triple_verbs, archives, "UMLS, then WN18RR")


if __name__ == "__main__":
    main()
