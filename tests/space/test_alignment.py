from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

import dsm
from dsm.space.rows import dense

KEYS = [f"w{n}" for n in range(50)]
MATRIX = np.random.default_rng(0).normal(size=(50, 5))
FIRST = dsm.Space(KEYS, MATRIX, np.arange(150, 100, -1))


@pytest.fixture
def second():
    """The first space rotated and reordered, with one word turned round."""
    matrix = MATRIX @ ortho_group.rvs(5, random_state=0)
    matrix[30] *= -1
    return dsm.Space(["new", *KEYS[::-1]], np.vstack([np.ones(5), matrix[::-1]]))


def test_the_rotation_is_scipys(second):
    rotation = orthogonal_procrustes(second.directions(KEYS), FIRST.directions(KEYS))[0]
    assert dsm.align(second, FIRST).matrix == pytest.approx(second.matrix @ rotation, abs=1e-5)


def test_new_rows_follow_their_space_and_anchors_limit_the_fit(second):
    rows = replace(second, keys=["copy"], matrix=second["w30"][None])
    moved = dsm.align(second, FIRST, anchors=15, rows=rows)
    assert moved["copy"] == pytest.approx(-FIRST["w30"], abs=1e-5)


def test_the_word_that_changed_comes_first(second):
    with pytest.raises(dsm.DsmError, match="different bases"):
        dsm.changes(FIRST, second)
    aligned = dsm.align(second, FIRST, anchors=15)
    table = dsm.changes(FIRST, aligned, top=2, k=1)
    assert table["change"].tolist() == pytest.approx([2, 0], abs=1e-5)
    nearest = FIRST.neighbours("w30", k=1)["neighbour"][0]
    assert table.loc[0, ["word", "n_first", "near_first"]].tolist() == ["w30", 120, nearest]
    assert "w30" not in dsm.changes(FIRST, aligned, min_count=121)["word"].tolist()
    with pytest.raises(dsm.DsmError, match="--min-count 999"):
        dsm.changes(FIRST, aligned, min_count=999)


def test_contexts_are_aligned_by_name():
    first = dsm.from_pandas(pd.DataFrame({"x": [1, 0], "y": [2, 3]}, ["a", "b"]))
    second = dsm.from_pandas(pd.DataFrame({"z": [9, 9], "y": [4, 0], "x": [2, 5]}, ["a", "b"]))
    aligned = dsm.align(second, first)
    assert aligned.matrix.toarray().tolist() == [[2, 4], [5, 0]]
    assert dsm.changes(first, aligned)["change"].tolist() == pytest.approx([1, 0])


@pytest.mark.parametrize("dim", [0, 3])
def test_a_second_corpus_is_weighted_by_the_core(ingest_text, dim):
    text = "cats chase mice\ndogs chase cats\nmice eat corn\ndogs eat meat\n"
    options = {"context": "window:1", "min_count": 1, "dim": dim}
    core = dsm.build(ingest_text(text, format="tokens"), **options)
    other = ingest_text("owls chase\nowls eat\nowls eat\nowls hoot\n", "b.txt", format="tokens")
    projected = dsm.project_corpus(other, core, min_count=3)
    expected = core.project({"owls": {"chase": 1, "eat": 2}})
    assert projected.keys == ["owls"] and projected.basis_id == core.basis_id
    assert dense(projected.matrix) == pytest.approx(dense(expected.matrix))
