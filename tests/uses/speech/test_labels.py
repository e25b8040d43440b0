"""Labels and frames as recognisers give them."""

import json

import numpy as np
import pytest

from nextword import NextwordError
from nextword.uses.speech.ctc.labels import read_labels
from tests.uses.speech.frames import LETTERS, said, spoken


@pytest.mark.parametrize(
    ("given", "texts", "blank"),
    [
        (["<pad>", "<s>", "</s>", "<unk>", "|", "A"], ["", "", "", "", " ", "A"], 0),
        ({"a": 1, "|": 0, "[PAD]": 3, "[UNK]": 2}, [" ", "a", "", ""], 3),
        ("-|a", ["", " ", "a"], 0),
        ([" ", "a", "-"], [" ", "a", "-", ""], 3),
        ([" ", "a", ""], [" ", "a", ""], 2),
        (["_", "a", " "], ["", "a", " "], 0),
        (["<unk>", "▁the", "s", "▁"], ["", " the", "s", " ", ""], 4),
        (["<blank>", "<space>", "a", "<sos/eos>"], ["", " ", "a", ""], 0),
        (["[PAD]", "the", "##s"], ["", " the", "s"], 0),
        (["<blk>", "th@@", "e"], ["", "th", "e "], 0),
        (["<pad>", "Ġthe", "s"], ["", " the", "s"], 0),
        (["<pad>", "|", "Ġ"], ["", " ", "Ġ"], 0),
        (["ε", "α", " "], ["ε", "α", " ", ""], 3),
    ],
)
def test_the_blank_and_the_boundary_are_found(given, texts, blank):
    labels = read_labels(given)
    assert (list(labels.texts), labels.blank) == (texts, blank)


def test_hugging_faces_files_are_read(tmp_path):
    (tmp_path / "vocab.json").write_text(json.dumps({"eng": {"|": 1, "<pad>": 0, "a": 2}}))
    (tmp_path / "added_tokens.json").write_text(json.dumps({"<s>": 3, "</s>": 4}))
    assert read_labels(tmp_path / "vocab.json").texts == ("", " ", "a", "", "")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"<pad>": 0, "|": 2}, "no gap"),
        ([1, 2], "as strings"),
        (["<pad>", "a", "b"], "parts words"),
        ({"eng": {"a": 0}, "fra": {"a": 0}}, "several languages"),
    ],
)
def test_unusable_labels_are_refused(given, message):
    with pytest.raises(NextwordError, match=message):
        read_labels(given)


def test_logits_and_probabilities_of_any_float_type_agree(model):
    import torch

    logits, decoder = spoken("the old cat saw a hen", noise=1), model.decoder(LETTERS)
    tensor = torch.tensor(logits, requires_grad=True)
    forms = [
        logits + 500,
        logits.astype(np.float16),
        np.asfortranarray(logits, ">f8"),
        tensor[None],
    ]
    forms += [tensor.log_softmax(1), tensor.softmax(1), tensor.bfloat16(), logits.tolist()]
    expected = decoder.decode(logits)
    for transcript in decoder.decode_all(forms):
        assert transcript.text == expected.text
        assert transcript.score == pytest.approx(expected.score, abs=0.1)


def test_faulty_frames_are_refused(model):
    frames, decoder = spoken("the cat"), model.decoder(LETTERS)
    spoilt = frames.copy()
    spoilt[3, 5] = np.nan
    for given, message in [
        (spoilt, "NaN in frame 3"),
        (frames - np.inf, "no finite"),
        (frames[:, :-1], "28 columns, but there are 29 labels"),
        (frames.T, "transpose"),
        (frames.argmax(1), "where floats"),
    ]:
        with pytest.raises(NextwordError, match=message):
            decoder.decode(given)


def test_an_empty_utterance_has_no_words(model):
    decoder = model.decoder(LETTERS)
    for frames in ([], np.empty((0, len(LETTERS))), said(LETTERS, "<pad>", "|", "|")):
        assert (decoder.decode(frames).text, decoder.decode(frames, 3).words) == ("", [])


def test_labels_in_another_script_are_refused(model):
    with pytest.raises(NextwordError, match="Cyrillic script, but the model is in Latin"):
        model.decoder(["<pad>", "|", *"абвгдеж"])


def test_a_model_of_two_cases_lends_them_to_labels_of_one(model_of):
    model = model_of(["We saw Bill in Paris.", "We paid the bill."] * 3, style="written")
    decoder = model.decoder(LETTERS)
    assert decoder.decode(spoken("we saw bill in paris")).text == "We saw Bill in Paris"
    assert decoder.decode(spoken("we paid the bill")).text == "We paid the bill"


def test_labels_with_case_and_punctuation_keep_them(model):
    labels = ["<blank>", "▁The", "▁old", "▁c", "▁k", "at", ",", "."]
    frames = said(labels, "▁The", "▁old", ",", {"▁k": 0.7, "▁c": 0.3}, "at", ".")
    best = model.decoder(labels).decode(frames)
    assert (best.text, best.features[1:]) == ("The old, cat.", (3, 0))


@pytest.mark.parametrize("units", ["words", "characters"])
def test_a_script_without_spaces_is_cut_into_the_models_words(model_of, units):
    text = [
        f"{who}{verb}{what}。"
        for who in ("我们", "他们")
        for verb in ("喜欢", "研究")
        for what in ("北京", "历史")
    ]
    model, labels = model_of(text, language="zh", units=units), ["<blank>", *"我们喜欢北京背"]
    best = model.decoder(labels).decode(said(labels, *"我们喜欢", {"背": 0.7, "北": 0.3}, "京"))
    assert (best.text, best.features[1:]) == ("我们喜欢北京", (3, 0))
