"""The controls, judged on labels whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dsm
from dsm.contrast.units import Shuffler, choose_units, thin


def placebo(corpus, design, share, seed):
    uses, random = dsm.find(corpus, '"n[0-9]+"'), np.random.default_rng(seed)
    document = corpus.document_of(corpus.sentence_of(uses.positions))
    if design == "document":
        labels = (random.random(document.max() + 1) < share)[document]
    else:
        labels = (
            random.random(len(uses)) < random.beta(share, 1 - share, document.max() + 1)[document]
        )
    return replace(uses, label_codes=labels.astype(np.int32), labels=("a", "b"))


@pytest.mark.parametrize("design", ["document", "sentence"])
@pytest.mark.parametrize("share", [1 / 2, 1 / 21])
def test_random_labels_are_rarely_significant(topical, encoder, design, share):
    runs = (placebo(topical, design, share, seed) for seed in range(4))
    table = pd.concat(dsm.shift(uses, encoder, min_count=3, permutations=199) for uses in runs)
    assert table["p"].count() > 300
    assert (table["p"] < 0.05).sum() / table["p"].count() <= 0.07
    assert table["shift"].mean() > 0.15 and abs(table["excess"].mean()) < 0.02
    intervals = table.dropna(subset="low")
    assert ((intervals["low"] <= 0) & (intervals["high"] >= 0)).mean() >= 0.92


def test_a_planted_shift_is_found_and_its_interval_covers_the_mean(plant, encoder):
    table = pd.concat(dsm.shift(plant(30, 30, seed), encoder) for seed in range(60))
    assert (table["p"] < 0.05).mean() >= 0.9
    assert table["p"].min() == 1 / 1000
    truth = table["excess"].mean()
    assert ((table["low"] <= truth) & (truth <= table["high"])).mean() >= 0.9
    assert (table["low"] > 0).mean() > 0.5


def test_shuffles_keep_the_sizes_and_move_labels_only_where_that_is_fair():
    units = np.array([0, 0, 0, 1, 2, 3, 3, 3, 3, 4, 4, 4, 4])
    labels = np.array([0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 1, 1, 1])
    drawn = Shuffler.of(labels, units).draw(500, np.random.default_rng(0))
    assert {"".join(map(str, row)) for row in drawn} == {
        mixed + single + long
        for mixed in ["001", "010", "100"]
        for single in ["01", "10"]
        for long in ["00001111", "11110000"]
    }


def test_the_test_takes_one_use_of_a_label_from_a_unit():
    random = np.random.default_rng(0)
    units, labels = np.sort(random.integers(50, size=400)), random.integers(2, size=400)
    kept = thin(labels, units, 1000, random)
    assert sorted(zip(units[kept], labels[kept], strict=True)) == sorted(
        set(zip(units, labels, strict=True))
    )
    assert 5 <= np.bincount(labels[thin(labels, units, 5, random)]).min() <= 10


def test_a_few_long_documents_are_cut_into_blocks(topical, ingest_text):
    assert (choose_units(topical).name, len(choose_units(topical))) == ("document", 500)
    text = "a b\n" * 12 + "\n" + "c\n" * 3
    units = choose_units(ingest_text(text, format="tokens", documents="blank-line"))
    assert (units.name, units.starts.tolist()) == ("block:5", [0, 10, 20, 24])
