import logging

import numpy as np
import pytest
from oracles import cosine

import dsm


@pytest.fixture(scope="module", params=[30, 0], ids=["dense", "sparse"])
def space(request, corpus):
    return dsm.build(corpus, min_count=2, dim=request.param)


@pytest.mark.parametrize("many", [1, 40])
def test_neighbours_are_the_highest_cosines(space, many):
    words = space.keys[20 : 20 + many]
    table = space.neighbours(words, k=4)
    assert table["word"].tolist() == [word for word in words for _ in range(4)]
    vectors = {key: space[key] for key in space}
    for word, found in table.groupby("word"):
        cosines = {key: cosine(vectors[word], vectors[key]) for key in space if key != word}
        best = sorted(cosines.values(), reverse=True)[:4]
        assert found["similarity"].tolist() == pytest.approx(best, abs=1e-5)
        assert [cosines[key] for key in found["neighbour"]] == pytest.approx(best, abs=1e-5)


def test_neighbours_within_a_part_of_speech(space):
    everything = space.neighbours("beer-n", k=len(space))["neighbour"]
    verbs = space.neighbours("beer-n", k=3, pos="v")["neighbour"]
    assert verbs.tolist() == everything[everything.str.endswith("-v")].head(3).tolist()


def test_a_saved_space_is_mapped_back_whole(space, tmp_path):
    space.save(tmp_path / "s")
    loaded = dsm.load(tmp_path / "s")
    assert loaded.info() == space.info() and loaded.keys == space.keys
    assert loaded.neighbours(space.keys[:30]).equals(space.neighbours(space.keys[:30]))
    row = {"new": {"wine-n": 2, "the-det": 1}}
    assert np.array_equal(loaded.project(row)["new"], space.project(row)["new"])
    stored = loaded.matrix if isinstance(loaded.matrix, np.ndarray) else loaded.matrix.data
    assert not stored.flags.writeable


def test_an_unknown_word_is_an_error_that_names_the_likely_one(core):
    with pytest.raises(KeyError, match="part of speech: did you mean 'pint-n'"):
        core["pint"]
    with pytest.raises(dsm.UnknownWordError, match="beer-n"):
        core.similarity("beeer-n", "wine-n")


def test_a_bare_word_resolves_to_its_most_frequent_reading(core, caplog):
    with caplog.at_level(logging.INFO):
        assert core.resolve("Beer") == "beer-n"
    assert "Taking 'Beer' as 'beer-n'" in caplog.text


def test_vectors_from_different_bases_are_not_compared(core, space):
    with pytest.raises(dsm.DsmError, match="different bases"):
        core.similarity("beer-n", "beer-n", other=space)
    with pytest.raises(dsm.DsmError, match="different bases"):
        core.neighbours("beer-n", other=space)


def test_keys_must_fit_the_matrix():
    with pytest.raises(dsm.DsmError, match="'a' has two rows"):
        dsm.Space(["a", "a"], np.eye(2))
    with pytest.raises(dsm.DsmError, match="do not fit"):
        dsm.Space(["a"], np.eye(2))
