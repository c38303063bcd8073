from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracles import cosine
from scipy.stats import false_discovery_control

import dsm


def test_the_shift_is_one_minus_the_cosine_of_the_usages(uses, core):
    encoder = dsm.CountEncoder(core)
    table, vectors = dsm.shift(uses, encoder, min_count=4), dsm.usage_vectors(uses, encoder)
    counts = uses.counts("word").pivot(index="word", columns="label", values="count")
    assert set(table["word"]) == set(counts.index[counts.min(axis=1) >= 4]) > {"wine"}
    for row in table.itertuples():
        mass, count = vectors[f"{row.word}:mass"], vectors[f"{row.word}:count"]
        assert row.shift == pytest.approx(1 - cosine(mass, count), abs=1e-5)
        assert [row.n_mass, row.n_count] == counts.loc[row.word, ["mass", "count"]].tolist()
    assert table["excess"].tolist() == sorted(table["shift"] - table["expected"], reverse=True)
    assert table["q"].tolist() == pytest.approx(false_discovery_control(table["p"]))


def test_the_specific_shift_has_the_average_offset_taken_out(uses, core):
    encoder = dsm.CountEncoder(core)
    table, vectors = dsm.shift(uses, encoder, min_count=4), dsm.usage_vectors(uses, encoder)
    mass, count = (
        vectors.directions([f"{w}:{label}" for w in table["word"]]) for label in uses.labels
    )
    half = (count - mass).mean(axis=0) / 2
    expected = [1 - cosine(m + half, c - half) for m, c in zip(mass, count, strict=True)]
    assert table["specific"].tolist() == pytest.approx(expected, abs=1e-5)


def test_a_word_s_result_depends_on_the_seed_alone(uses, core):
    def wine(**options):
        table = dsm.shift(uses, dsm.CountEncoder(core), min_count=4, **options)
        return table.set_index("word").drop(columns="q").loc["wine"]

    pd.testing.assert_series_equal(wine(workers=2), wine(words="Wine", workers=1), check_exact=True)
    assert wine()["expected"] != wine(seed=1)["expected"]


def test_a_missing_usage_is_nan_with_a_reason(uses, core):
    [row] = dsm.shift(uses, dsm.CountEncoder(core), words="pint").itertuples()
    assert (row.n_mass, row.note) == (0, "no mass uses") and np.isnan([row.shift, row.p]).all()
    with pytest.raises(dsm.UnknownWordError, match="'wnie' is not a lemma"):
        dsm.shift(uses, dsm.CountEncoder(core), words="wnie")


def test_an_empty_table_names_its_threshold(uses, core, caplog):
    table = dsm.shift(uses, dsm.CountEncoder(core), min_count=500)
    assert table.empty and "p" in table and "500 uses of every label (--min-count)" in caplog.text


def test_one_label_is_no_contrast(uses, core):
    with pytest.raises(dsm.DsmError, match="two or more labels"):
        dsm.shift(uses.only(labels="mass"), dsm.CountEncoder(core))


def test_three_labels_give_the_mean_over_pairs(topical, encoder):
    uses = dsm.find(topical, '"cup"')
    uses = replace(uses, label_codes=np.arange(len(uses)) % 3, labels=("a", "b", "c"))
    [row] = dsm.shift(uses, encoder).itertuples()
    vectors = dsm.usage_vectors(uses, encoder)
    pairs = [vectors.similarity(f"cup:{x}", f"cup:{y}") for x, y in ["ab", "ac", "bc"]]
    assert row.shift == pytest.approx(1 - np.mean(pairs), abs=1e-5)
    assert row.n_c == len(uses) // 3 and row.p > 0.01
