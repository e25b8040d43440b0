"""N-best lists as recognisers write them."""

import json

import pandas as pd
import pytest

import nextword

ARPA = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-1.2\t<unk>\t0
-99\t<s>\t-0.3
-0.6\t</s>
-0.5\tlamp\t-2.5e-01
-0.6\tlit\t-0.2

\\2-grams:
-0.2\t<s> lamp
-3.1e-07\tlamp lit
-0.1\tlit </s>

\\end\\
"""
# utterance, rank, score, text, reference
ROWS = [
    ("u1", 1, -1.0, "lamb lit", "lamp lit"),
    ("u1", 2, -1.2, "lamp lit", "lamp lit"),
    ("u2", 1, -0.5, "lit", "lit"),
    ("u2", 2, -0.9, "lid", "lit"),
]


def table(header, row):
    rows = (row.format(n=n, u=u, k=k, s=s, t=t, r=r) for n, (u, k, s, t, r) in enumerate(ROWS))
    return "\n".join([header, *rows, ""]).lstrip()


@pytest.fixture
def rescore(tmp_path, cli):
    (tmp_path / "model.arpa").write_text(ARPA)

    def run(text, *options, fails=False, encoding="utf-8"):
        (tmp_path / "lists").write_text(text, encoding=encoding)
        command = "rescore", tmp_path / "model.arpa", tmp_path / "lists", "--weights", 1, 0, 0, 0
        output = cli(*command, *options, "--json", fails=fails)
        return output if fails else json.loads(output)

    return run


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("utt_id,hyp_id,score,text,reference", "{u},{k},{s},{t},{r}"),
        ("id,utterance,lm_score,score,hyp,ref", "{n},{u},{k},{s},{t},{r}"),
        ("id,file,rank,lm_score,am_score,text,reference", "{n},{u},{k},{k},{s},{t},{r}"),
        ("utterance\tscore\ttext\treference", "{u}-{k}\t{s}\t{t}\t{r}"),
    ],
)
def test_other_columns_do_not_mislead(rescore, header, row):
    found = rescore(table(header, row))
    assert (found["utterances"], found["unit"]) == (2, "word")
    assert (found["wer_before"], found["wer_after"]) == pytest.approx((1 / 3, 0))


def test_vosk_gives_a_confidence_and_may_hear_nothing(rescore):
    found = rescore(
        "id,confidence,text,reference\nu1,412.5,lamb lit,lamp lit\nu1,411.9,lamp lit,lamp lit\n"
        "u2,230.1,,lit\nu2,229.0,lit,lit\n",
        encoding="utf-16",
    )
    assert (found["wer_before"], found["wer_oracle"]) == pytest.approx((2 / 3, 0))


def test_kaldi_numbers_the_hypotheses_after_a_hyphen(rescore, tmp_path):
    rescore(table("", "{u}-{k}\t{s}\t{t}"), "-o", tmp_path / "chosen.txt")
    assert (tmp_path / "chosen.txt").read_text() == "u1 lamp lit\nu2 lit\n"


def test_utterances_with_numbered_names_stay_apart(rescore, tmp_path):
    found = rescore(table("", "1272-128104-000{n}\t{s}\t{t}"), "-o", tmp_path / "chosen.txt")
    assert found["utterances"] == 4


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("", "{t}\t{s}", "which rows belong together"),
        ("", "{u}\t{k}\t{t}", "ranks or costs where"),
        ("utterance,am_score,confidence,text", "{u},{s},{s},{t}", "'am_score' or 'confidence'"),
    ],
)
def test_what_is_unclear_is_refused(rescore, header, row, message):
    assert message in rescore(table(header, row), fails=True)


def test_columns_may_be_named(rescore):
    lists = table("Satz,Wahrheit,Nr,Wert", "{t},{r},{u},{s}")
    assert rescore(lists, "--columns", "Nr,Wert,Satz,Wahrheit")["wer_after"] == 0


def test_a_frame_is_read_by_its_names(rescore, tmp_path):
    frame = pd.DataFrame(ROWS, columns=["utt_id", "hyp_id", "score", "text", "reference"])
    found = nextword.load(tmp_path / "model.arpa").rescore(frame, weights=[1, 0, 0, 0])
    assert found == rescore(frame.to_csv())


def test_a_script_without_spaces_is_counted_by_character(rescore):
    found = rescore(
        "utterance\tscore\ttext\treference\n"
        "u1\t-1.0\t今天天气很号\t今天天气很好\nu1\t-1.2\t今天天汽很号\t今天天气很好\n"
        "u2\t-0.5\t我们去公圆散步\t我们去公园散步\nu2\t-0.9\t我门去公圆散步\t我们去公园散步\n"
    )
    assert (found["wer_before"], found["unit"]) == (pytest.approx(2 / 13), "character")


def test_only_earlier_choices_are_replaced(rescore, tmp_path):
    lists, out = table("", "{u}\t{s}\t{t}"), tmp_path / "chosen.txt"
    out.write_text("u1 lamb lit\nu2 lit\n")
    rescore(lists, "-o", out)
    assert out.read_text() == "u1 lamp lit\nu2 lit\n"
    out.write_text("u1 what was really said\nu2 lit\n")
    assert "name another file" in rescore(lists, "-o", out, fails=True)
    assert "plain text" in rescore(lists, "-o", tmp_path / "chosen.xlsx", fails=True)
