"""A loaded model of any kind stays the model that was loaded."""

import os
import shutil

import pandas as pd
import pytest

import nextword
from nextword.verbs.kinds import KINDS
from tests.graphs import towns

QUICK = {"dim": 8, "hidden": 8, "max_epochs": 1, "folds": 2, "base_epochs": 1}
MEMBERS = {"mix": ["ngram", "lbl"], "triple-mix": ["rules", "complex"]}
MEMBERS |= {"merge": ["ngram", "prune"], "prune": ["ngram"], "distill": ["ngram"]}


@pytest.fixture(scope="module")
def data(tiny_corpus, tmp_path_factory):
    graph = nextword.build_graph(towns(), tmp_path_factory.mktemp("towns") / "graph", splits=2)
    return {"corpus": tiny_corpus, "graph": graph}


def trained(kind, data, out):
    known = KINDS[kind].imported().Settings.names()
    settings = {key: value for key, value in QUICK.items() if key in known}
    bases = [
        trained(member, data, out.with_name(f"{kind}-{member}")) for member in MEMBERS.get(kind, ())
    ]
    if kind == "prune":
        return nextword.prune(*bases, out, ngrams=500, threads=1)
    return nextword.train(kind, data[KINDS[kind].data], out, base=bases, threads=1, **settings)


def answers(model, data):
    found = [model.curve, model.settings]
    if model.kind != "skipgram":
        found.append(model.evaluate(data[KINDS[model.kind].data]))
    if KINDS[model.kind].data == "graph":
        found += [model.complete("person0", "speaks"), model.score(towns()[:5])]
    else:
        found += [model.similar("cat") if model.kind == "skipgram" else model.guess("the ___ cat")]
    return [each.to_csv() if isinstance(each, pd.DataFrame) else each for each in found]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.usefixtures("trainable")
def test_it_answers_as_before_when_its_folder_holds_another(kind, data, tmp_path):
    model = trained(kind, data, tmp_path / "model")
    expected = answers(nextword.load(shutil.copytree(model, tmp_path / "copy"), threads=1), data)
    trained("ngram" if KINDS[kind].data == "graph" else "rules", data, tmp_path / "model")
    assert answers(model, data) == expected
    with pytest.raises(nextword.NextwordError, match="no longer holds the model"):
        os.fspath(model)
