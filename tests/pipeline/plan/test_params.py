import codecs
from pathlib import Path

import pytest

from nextword.base.errors import NextwordError
from nextword.pipeline.plan import params as parameters
from nextword.pipeline.plan.memo import Memo

ROOT = Path(__file__).parents[3]
CLEAN = """\
corpus:
  source: my text.txt
  language: no
graph:
  source: family-trees
trees:
  first: {kind: random}
models:
  kn:
    kind: ngram
    order: 3
  net: {kind: hlbl, tree: first, learning_rate: 1e-2}
  both: {kind: mix, from: [kn, net]}
  5: {kind: rules}
"""


def parse_params(content):
    return parameters.parse_params(content, Memo())


@pytest.mark.parametrize(
    "path", [ROOT / "params.yaml", *sorted(ROOT.glob("workflow/presets/*"))], ids=lambda p: p.stem
)
def test_the_shipped_files_are_valid(path):
    assert parse_params(path.read_bytes()).models


def test_values_are_read_as_yaml_1_2():
    params = parse_params(CLEAN.encode())
    assert params.corpora["corpus"].settings.language == "no"
    assert params.models["net"].settings["learning_rate"] == 0.01
    assert list(params.models) == ["kn", "net", "both", "5"]


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "  \n\n").rstrip().encode(),
        f"# My run\n---\n{CLEAN}extract:\n".encode(),
        CLEAN.replace("order: 3", 'order: "3"').encode(),
    ],
)
def test_a_file_as_editors_save_it_is_the_same_file(saved):
    assert parse_params(saved) == parse_params(CLEAN.encode())


@pytest.mark.parametrize("date", ["2026-11-01", "20261101", "'2026-11-01'"])
def test_a_date_in_any_spelling(date):
    content = CLEAN.replace("my text.txt", f"{{wiki: nowiki, date: {date}}}")
    assert (
        parse_params(content.encode()).corpora["corpus"].sources["source"][0].date == "2026-11-01"
    )


def test_only_a_merge_is_spared_its_corpus_by_a_setting_named_weights():
    extra = "  lbl: {kind: lbl, weights: full}\n"
    extra += "  two: {kind: merge, from: [kn, kn], weights: [0.5, 0.5]}"
    models = parse_params((CLEAN + extra).encode()).models
    assert models["lbl"].learns and not models["two"].learns


def test_a_mix_of_triple_models_is_known_by_its_members():
    content = CLEAN + "  all: {kind: mix, from: [5]}\n"
    assert parse_params(content.encode()).models["all"].kind == "triple-mix"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("models:", "modles:", "'modles': did you mean 'models'"),
        ("order: 3", "ordr: 3", "'models.kn.ordr': did you mean 'order'"),
        ("order: 3", "order: 0", "'models.kn.order' cannot be 0"),
        ("order: 3", "order: 3\n    order: 4", 'Line 12 .* duplicate key "order"'),
        ("    order: 3", "\torder: 3", "Line 11 .* not tabs"),
        ("corpus:", "My run\ncorpus:", "Line 2 is not valid YAML"),
        ("kind: ngram", "knid: ngram", "no `kind`.* 'knid' misspelt"),
        ("kind: ngram", "kind: n-gram", "did you mean 'ngram'"),
        ("source: my", "sorce: my", "'corpus.sorce': did you mean 'source'"),
        ("  source: my text.txt\n", "", "'corpus.source' is missing"),
        ("my text.txt", "https://example.org/a.txt", "a url needs a checksum"),
        ("tree: first", "tree: frist", "'models.net.tree' cannot be 'frist': did you mean 'first'"),
        ("[kn, net]", "[kn, nte]", "did you mean 'net'"),
        ("[kn, net]", "[kn, 5]", "cannot use '5', a model of a graph"),
        (", from: [kn, net]", "", "needs its members"),
        ("{kind: random}", "{kind: learned, from: net}", "in a circle"),
        ("{kind: random}", "{kind: learned}", "takes `from: MODEL`"),
        ("graph:\n  source: family-trees\n", "", "'models.5' needs a `graph:` section"),
        ("  both:", "  ../both:", "cannot name a folder"),
        ("{kind: rules}", "rules", "'models.5' must hold `key: value` lines"),
        ("models:", "corpora: {corpus: {source: a}}\nmodels:", "are one corpus"),
        ("models:", "corpora: {b: {sorce: a}}\nmodels:", "'corpora.b.sorce': did you mean"),
        ("kind: ngram", "kind: ngram\n    corpus: corps", "did you mean 'corpus'"),
        ("kind: ngram", "kind: ngram\n    source: a.txt", "both `source` and `kind`"),
        ("{kind: rules}", "{source: a.arpa, order: 3}", "Unknown setting 'models.5.order'"),
        ("{kind: rules}", "{kind: prune, from: [kn, both], size: 1M}", "the one model to prune"),
        ("{kind: rules}", "{kind: merge}", "needs its members"),
        ("  language: no", "  vocab: kn", "in a circle"),
        ("models:", "exports: {a.arpa: both}\nmodels:", "kind: distill, from: both"),
        ("models:", "exports: {a.vec: kn}\nmodels:", "no word vectors"),
        ("models:", "exports: {a.pdf: kn}\nmodels:", "names no format"),
        ("models:", "exports: {../a.arpa: kn}\nmodels:", "cannot name a file"),
        ("models:", "decode: {models: kn}\nmodels:", "'decode.emissions' is missing"),
        ("models:", "decode: {emissions: a, models: 5}\nmodels:", "a model of a graph"),
        ("models:", "run: {memory: lots}\nmodels:", "not an amount of memory"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    assert old in CLEAN
    with pytest.raises(NextwordError, match=f"^params.yaml: .*{message}") as caught:
        parse_params(CLEAN.replace(old, new, 1).encode())
    assert "\n" not in str(caught.value)


def test_a_model_has_the_corpus_of_those_it_is_built_on_and_names_one_if_they_differ():
    content = """
corpora: {a: {source: a.txt}, b: {source: b.txt}}
models:
  first: {kind: ngram, corpus: a}
  vendor: {source: vendor.arpa}
  both: {kind: merge, from: [first, vendor], corpus: b}
  small: {kind: prune, from: both, size: 1M}
"""
    homes = {name: entry.home for name, entry in parse_params(content.encode()).models.items()}
    assert homes == {"first": "a", "vendor": "b", "both": "b", "small": "b"}
    for entry in ("{kind: ngram}", "{kind: mix, from: [first, small]}"):
        with pytest.raises(NextwordError, match="must name its `corpus`: a or b"):
            parse_params(f"{content}  other: {entry}".encode())
    with pytest.raises(NextwordError, match=r"give 'corpora\.b' the key `vocab: a`"):
        parse_params(f"{content}  other: {{kind: mix, from: first, corpus: b}}".encode())


def test_another_encoding_is_named():
    with pytest.raises(NextwordError, match="UTF-8"):
        parse_params(CLEAN.replace("my text", "café").encode("cp1252"))


def test_a_learned_tree_goes_with_its_models():
    content = CLEAN.replace("trees:\n", "trees:\n  orphan: {kind: learned, from: gone}\n")
    assert parse_params(content.encode()) == parse_params(CLEAN.encode())
