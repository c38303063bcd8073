import numpy as np
import pytest
from oracles import cosine
from scipy.sparse import csr_array

import dsm

KEYS = [f"w{n}-{'nv'[n % 2]}" for n in range(700)]
MATRIX = np.random.default_rng(0).normal(size=(700, 8)).astype(np.float32)
FORMULAS = {
    "3cosadd": lambda a, b, c: b - a + c,
    "3cosmul": lambda a, b, c: (b + 1) / 2 * (c + 1) / 2 / ((a + 1) / 2 + 0.001),
}


@pytest.mark.parametrize("store", [np.asarray, csr_array])
@pytest.mark.parametrize("pos", [None, "v"])
@pytest.mark.parametrize("method", FORMULAS)
def test_answers_follow_the_formula(store, pos, method):
    asked = [3, 300, 650]
    scores = {
        key: FORMULAS[method](*(cosine(vector, MATRIX[row]) for row in asked))
        for row, (key, vector) in enumerate(zip(KEYS, MATRIX, strict=True))
        if row not in asked and key.endswith(pos or "")
    }
    space = dsm.Space(KEYS, store(MATRIX))
    table = dsm.analogy(space, *(KEYS[row] for row in asked), method=method, pos=pos)
    assert table["answer"].tolist() == sorted(scores, key=scores.get, reverse=True)[:10]
    assert table["score"].tolist() == pytest.approx([scores[k] for k in table["answer"]], rel=1e-4)


def test_a_word_without_a_vector_has_no_answers_and_is_none(caplog):
    space = dsm.Space(list("abcde"), np.array([[1.0, 0], [0, 1], [1, 1], [0, 0], [2, 1]]))
    assert dsm.analogy(space, "a", "b", "c")["answer"].tolist() == ["e"]
    assert dsm.analogy(space, "a", "b", "d").empty and "'d' has no vector" in caplog.text
