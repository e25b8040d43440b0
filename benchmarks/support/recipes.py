"""The verbs of three jobs, in the form of `verbs`: a keyboard, a device's model, a database."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import nextword as api
from benchmarks.support.harness import public_data
from benchmarks.support.verbs import ONE_EPOCH, Verb, entries, method_of, training, write_claims
from nextword.data.sources.archives import unpack

# The size of the default run's `lstm`.
SMALL = ONE_EPOCH | {"dim": 64, "hidden": 128, "samples": 511}
READERS = {"ngram": {}, "lstm": SMALL, "transformer": SMALL}
DISTILLED_TOKENS = 50_000
MOST_NGRAMS = 100_000
PATH_NET = {"path-net": {"max_epochs": 0.1}}


def keyboard_params(dump: Path, here: Path) -> dict:
    built = {
        "mix": {"kind": "mix", "from": ["lstm", "ngram"], "cache": True},
        "student": {"kind": "distill", "from": "lstm", "tokens": DISTILLED_TOKENS},
    }
    return {"corpus": {"source": dump, "units": "subwords"}, "models": entries(READERS) | built}


def keyboard_verbs(dump: Path, here: Path) -> Iterator[Verb]:
    corpus, lstm, mix, student = (here / name for name in ("corpus", "lstm", "mix", "student"))
    yield Verb(
        "`corpus --units subwords`, from the dump",
        ["corpus", dump, "--units", "subwords", "-o", corpus],
        lambda: api.build_corpus(dump, corpus, units="subwords"),
        "corpus",
    )
    yield from training(READERS, corpus, here)
    yield Verb(
        "`mix --cache` of `lstm` and `ngram`",
        ["mix", lstm, here / "ngram", "--corpus", corpus, "-o", mix, "--cache"],
        lambda: api.mix([lstm, here / "ngram"], mix, corpus=corpus, cache=True),
        "models/mix",
    )
    yield Verb(
        f"`distill`, `lstm`, at {DISTILLED_TOKENS:,} places",
        ["distill", lstm, corpus, "-o", student, f"--set=tokens={DISTILLED_TOKENS}"],
        lambda: api.distill(lstm, corpus, student, tokens=DISTILLED_TOKENS),
        "models/student",
    )
    prompt = " ".join(api.load(here / "ngram").generate(max_words=6)[0].split()[:5])
    for name in (*READERS, "mix"):
        yield method_of("evaluate", here / name, corpus, rule=f"scores/{name}")
        yield method_of("predict", here / name, prompt)
        yield method_of("generate", here / name, prompt)
    for name in ("ngram", "mix"):
        yield method_of("predict", here / name, prompt[:-1], flag="partial")
    yield method_of("evaluate", here / "ngram", corpus, flag="typing")


def device_params(dump: Path, here: Path) -> dict:
    domain = {"source": _calls(), "vocab": "general", "add_words": True}
    return {
        "corpora": {"general": {"source": dump, "style": "speech"}, "domain": domain},
        "graph": {"source": dump, "held_out": 0},
        "models": {
            "general": {"kind": "ngram", "corpus": "general"},
            "domain": {"kind": "ngram", "corpus": "domain"},
            "merged": {"kind": "merge", "from": ["general", "domain"], "corpus": "domain"},
            "device": {"kind": "prune", "from": "merged", "ngrams": MOST_NGRAMS},
        },
        "decode": {"emissions": here / "frames", "tune": here / "frames", "models": ["device"]},
    }


def device_verbs(dump: Path, here: Path) -> Iterator[Verb]:
    members, merged, device = [here / "general", here / "domain"], here / "merged", here / "device"
    general = api.build_corpus(dump, here / "general-text", style="speech")
    domain = api.build_corpus(_calls(), here / "domain-text", vocab=general, add_words=True)
    for corpus, member in zip((general, domain), members, strict=True):
        api.train("ngram", corpus, member)
    yield Verb(
        "`merge`",
        ["merge", *members, "--corpus", domain, "-o", merged],
        lambda: api.merge(members, merged, corpus=domain),
        "models/merged",
    )
    yield Verb(
        f"`prune`, to {MOST_NGRAMS:,} n-grams",
        ["prune", merged, "--ngrams", MOST_NGRAMS, "-o", device],
        lambda: api.prune(merged, device, ngrams=MOST_NGRAMS),
        "models/device",
    )
    frames = _frames(here)
    yield method_of("decode", device, frames)
    tuned = method_of("decode", device, frames, frames, rule="decodings/device")
    yield tuned._replace(name="`decode --tune`", command=[*tuned.command[:-1], "--tune", frames])
    table = here / "facts.tsv"
    command = ["facts", dump, "-o", table]
    yield Verb("`facts`", command, lambda: api.facts(dump, table), "facts/graph")


def database_params(triples: Path, here: Path) -> dict:
    return {"graph": {"source": triples}, "models": entries(PATH_NET)}


def database_verbs(triples: Path, here: Path) -> Iterator[Verb]:
    graph = api.build_graph(triples, here / "graph")
    model, claims = here / "path-net", here / "claims.tsv"
    yield from training(PATH_NET, graph, here)
    yield method_of("evaluate", model, graph, rule="scores/path-net")
    yield method_of("complete", model, *write_claims(graph, claims)[0][:2])
    yield method_of("score", model, claims)
    for name in ("audit", "suggest"):
        command = [name, triples, "-o", here / f"{name}.tsv"]
        yield Verb(f"`{name}`", command, partial(getattr(api, name), triples))


def _calls() -> Path:
    return public_data() / "text/earnings-calls.txt.xz"


def _frames(here: Path) -> Path:
    unpack(public_data() / "speech/wav2vec2-emissions.tar.xz", here / "emissions")
    return shutil.copytree(here / "emissions/earnings_dev", here / "frames", dirs_exist_ok=True)
