"""Selecting from, counting and relabelling occurrences."""

import numpy as np
import pytest

from dsm.errors import DsmError
from dsm.query.find import find


@pytest.fixture(scope="module")
def uses(pub):
    queries = {"noun": 'before:[]? @[upos="NOUN"]', "subject": '[deprel="nsubj"]', "no": '"I" "I"'}
    return find(pub, queries)


def rows(uses):
    labels = [uses.labels[code] for code in uses.label_codes]
    return list(zip(uses.positions.tolist(), labels, strict=True))


def test_repr_gives_the_counts(uses):
    assert repr(uses) == "<Occurrences in test.corpus: 4 noun, 4 subject, 0 no>"


def test_take_keeps_corpus_order_and_captures(uses):
    taken = uses.take([2, 1, 1])
    assert rows(taken) == [(3, "noun"), (6, "noun")]
    assert taken.captures["before"].tolist() == [2, 5]
    assert rows(uses.take(uses.positions == 0)) == [(0, "subject")]
    assert len(uses.take([])) == 0


def test_only_takes_words_in_any_case_and_labels_in_the_order_given(uses):
    beer = uses.only(words="BEER", labels=["subject", "noun"])
    assert beer.labels == ("subject", "noun")
    assert rows(beer) == [(3, "noun"), (6, "subject"), (6, "noun")]
    assert beer.captures["before"].tolist() == [2, -1, 5]
    with pytest.raises(DsmError, match=r"no label 'verb'\. Choose from noun, subject, no"):
        uses.only(labels=["verb"])


def test_a_sample_is_seeded_and_drawn_for_each_label(uses):
    assert uses.sample(3).counts()["count"].tolist() == [3, 3, 0]
    assert rows(uses.sample(2, seed=1)) == rows(uses.sample(2, seed=1))
    assert {row for seed in range(20) for row in rows(uses.sample(1, seed=seed))} == set(rows(uses))
    assert rows(uses.sample(99)) == rows(uses)


def test_counts_by_word_list_every_label(uses):
    assert uses.only(labels=["noun", "subject"]).counts("word").to_numpy().tolist() == [
        ["wine", "noun", 2],
        ["wine", "subject", 2],
        ["beer", "noun", 2],
        ["beer", "subject", 1],
        ["i", "noun", 0],
        ["i", "subject", 1],
    ]


def test_no_occurrences_still_give_tables(uses):
    nothing = uses.only(words=["absent"])
    assert nothing.counts()["count"].tolist() == [0, 0, 0]
    assert list(nothing.counts("word").columns) == ["word", "label", "count"]
    assert len(nothing.sample(5)) == len(nothing.by_metadata("genre").sample(5)) == 0


def test_by_metadata_labels_each_target_once(uses):
    by_document = uses.by_metadata("id")
    assert by_document.labels == ("cellar", "pub")
    assert rows(by_document) == [(0, "pub"), (3, "pub"), (6, "pub"), (9, "cellar"), (12, "cellar")]
    assert np.array_equal(by_document.triggers, uses.triggers)
    assert rows(uses.by_metadata("genre", ["guide"])) == [(9, "guide")]
    with pytest.raises(DsmError, match="no genre 'poem'"):
        uses.by_metadata("genre", ["poem"])
