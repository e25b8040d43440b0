import re
from pathlib import Path

import pandas as pd
import pytest

import nextword


def test_the_examples_in_the_docs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/api.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(examples) == 3
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples), {})


@pytest.fixture(scope="module")
def model(tiny_corpus, tmp_path_factory):
    return nextword.train("ngram", tiny_corpus, tmp_path_factory.mktemp("api") / "model", threads=1)


def test_text_scores_the_same_in_every_form(model, tmp_path):
    lines = ["the old cat", "", "a zebra"]
    (tmp_path / "text").write_text("\n".join(lines))
    expected = model.score(lines)
    assert expected.tokens.tolist() == [4, 1, 3]
    for form in ("\n".join(lines), tmp_path / "text", pd.Series(lines), (f"{x}\n" for x in lines)):
        pd.testing.assert_frame_equal(model.score(form), expected)
    assert model.score([]).columns.equals(expected.columns)


def test_mistakes_raise_our_error(model, tiny_corpus, tmp_path):
    with pytest.raises(nextword.NextwordError, match="Item 1 is None"):
        model.score(["cat", None])
    with pytest.raises(nextword.NextwordError, match="model of words"):
        model.complete("cat", "saw")
    with pytest.raises(nextword.NextwordError, match="did you mean 'order'"):
        nextword.train("ngram", tiny_corpus, tmp_path / "out", oder=2)
