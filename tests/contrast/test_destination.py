from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dsm


def test_raw_similarities_are_the_usage_vectors_cosines(uses, core):
    encoder = dsm.CountEncoder(core)
    table = dsm.destination(uses, encoder, "beer", towards=["pint-n", "wine-n"])
    vectors = dsm.usage_vectors(uses, encoder, words="beer")
    for label, size in zip(uses.labels, vectors.frequencies, strict=True):
        expected = [vectors.similarity(f"beer:{label}", k, other=core) for k in table["towards"]]
        assert table[f"similarity_{label}"].tolist() == pytest.approx(expected, abs=1e-5)
        assert set(table[f"n_{label}"]) == {size}
    assert table["difference"].tolist() == pytest.approx(table["equal_count"] - table["equal_mass"])


def test_unequal_sizes_alone_make_no_difference(topical, encoder):
    uses, tables = dsm.find(topical, '"cup"'), []
    for seed in range(100):
        labels = np.random.default_rng(seed).permutation(len(uses)) >= 6
        placebo = replace(uses, label_codes=labels.astype(np.int32), labels=("few", "many"))
        tables.append(
            dsm.destination(placebo, encoder, "cup", towards="drink0", permutations=99, seed=seed)
        )
    table = pd.concat(tables)
    assert (table["similarity_many"] - table["similarity_few"]).mean() > 0.05
    assert abs(table["difference"].mean()) < 0.015
    assert (table["p"] < 0.05).mean() <= 0.1


def test_it_finds_where_each_usage_goes(plant, encoder):
    table = dsm.destination(plant(40, 200), encoder, "cup", k=3)
    assert table["towards"].head(3).str.match("farm|field").all()
    assert table["towards"].tail(3).str.match("drink").all()
    assert np.sign(table["difference"]).tolist() == [1, 1, 1, -1, -1, -1]
    assert (table["p"] < 0.01).all()


def test_p_allows_for_the_search(topical, encoder):
    uses, smallest = dsm.find(topical, '"cup"').sample(80), []
    for seed in range(40):
        labels = np.random.default_rng(seed).integers(2, size=len(uses))
        placebo = replace(uses, label_codes=labels, labels=("a", "b"))
        smallest.append(dsm.destination(placebo, encoder, "cup", permutations=99)["p"].min())
    assert np.mean(np.array(smallest) < 0.05) <= 0.1


def test_the_driving_contexts_are_the_planted_ones(plant, encoder):
    table = dsm.drivers(plant(100, 100), encoder, "cup", k=5)
    found = table.groupby("label")["context"].agg(set)
    assert found["cup"] == {f"drink{n}" for n in range(5)}
    assert found["field"] == {f"farm{n}" for n in range(5)}
    assert not table.loc[table["label"] == "cup", "share_field"].any()


def test_a_missing_usage_gives_nan_or_an_error(uses, core):
    encoder = dsm.CountEncoder(core)
    [row] = dsm.destination(uses, encoder, "pint", towards="beer-n").itertuples()
    assert row.note == "no mass uses" and np.isnan([row.similarity_mass, row.p]).all()
    with pytest.raises(dsm.DsmError, match="no mass uses"):
        dsm.destination(uses, encoder, "pint")
