"""Concordance lines, and the review of a saved sample."""

import pandas as pd
import pytest
from scipy.stats import binomtest

from dsm.errors import DsmError
from dsm.query.concordance import concordance
from dsm.query.find import find
from dsm.query.review import precision, save_sample, without_wrong

QUERIES = {"noun": 'adjective:[upos="ADJ"]? @[upos="NOUN"]', "subject": '[deprel="nsubj"]'}


@pytest.fixture(scope="module")
def uses(pub):
    return find(pub, QUERIES)


@pytest.fixture
def sample(uses, tmp_path):
    save_sample(uses, tmp_path / "sample.csv")
    return tmp_path / "sample.csv"


def edit(path, change):
    """Rewrite a sample as a spreadsheet might: in another order, with semicolons and a BOM."""
    lines = change(pd.read_csv(path, dtype=str, keep_default_na=False))
    lines[::-1].to_csv(path, sep=";", index=False, encoding="utf-8-sig")


def test_lines_stop_at_the_width_and_at_the_sentence(uses):
    assert concordance(uses.only(labels="noun"), width=2).to_numpy().tolist() == [
        ["noun", "beer", "like cold", "beer", "", 0, 0, 3, "adjective=cold"],
        ["noun", "beer", "A cold", "Beer", "helps", 0, 1, 6, "adjective=cold"],
        ["noun", "wine", "Two", "wines", "cost much", 1, 2, 9, ""],
        ["noun", "wine", "", "Wine", "ages", 1, 3, 12, ""],
    ]


def test_an_empty_concordance_has_its_columns(uses):
    assert list(concordance(uses.take([]))) == list(concordance(uses, width=0))


def test_marks_give_precision_and_leave_lines_out(uses, sample):
    marks = ["", "x", "a name", "no", "", "0", "TRUE", ""]
    edit(sample, lambda lines: lines.assign(wrong=marks, target="2-Jan"))

    table = precision(sample).set_index("label")
    assert table.loc["noun", ["lines", "wrong", "precision"]].tolist() == [4, 3, 0.25]
    assert table.loc["subject", ["lines", "wrong", "precision"]].tolist() == [4, 0, 1]
    interval = binomtest(1, 4).proportion_ci(method="wilson")
    assert table.loc["noun", ["low", "high"]].tolist() == pytest.approx(list(interval))

    kept = without_wrong(uses, sample)
    assert kept.only(labels="noun").positions.tolist() == [9]
    assert len(kept.only(labels="subject")) == 4


def test_a_repeated_line_counts_once(sample):
    edit(sample, lambda lines: pd.concat([lines, lines[:1].assign(wrong="x")]))
    assert precision(sample)[["lines", "wrong"]].sum().tolist() == [8, 1]


def test_marks_that_have_no_effect_are_warned_of(uses, sample, caplog):
    precision(sample)
    assert "No line" in caplog.text
    edit(sample, lambda lines: lines.assign(wrong="x"))
    assert len(without_wrong(uses.only(labels="noun"), sample)) == 0
    assert "4 of the lines marked" in caplog.text


@pytest.mark.parametrize("text", ["short", "a text that is as long as the first one , or longer ."])
def test_a_sample_of_another_corpus_is_refused(corpus_of, sample, text):
    with pytest.raises(DsmError, match="line 2: this is not a line of"):
        without_wrong(find(corpus_of(text, "tokens"), "[]"), sample)


def test_a_sample_needs_its_column_of_marks(sample):
    edit(sample, lambda lines: lines.drop(columns="wrong"))
    with pytest.raises(DsmError, match="no column 'wrong'"):
        precision(sample)


def test_marks_are_not_overwritten_by_accident(uses, sample):
    with pytest.raises(DsmError, match="--force"):
        save_sample(uses, sample)
    save_sample(uses.take([0]), sample, force=True)
    assert precision(sample)["lines"].tolist() == [1]
