import numpy as np
import pytest

import dsm


class Coordinates:
    """In the sentence "w a 3 4", the word w has the label a and the vector (3, 4)."""

    def embed(self, sentences, targets):
        return [[float(x) for x in sentence[2:] or "00"] for sentence in sentences]


@pytest.fixture
def measure(ingest_text):
    def measure(a, b, max_uses=None, **options):
        lines = [f"w {label} {x} {y}" for label, uses in [("a", a), ("b", b)] for x, y in uses]
        corpus = ingest_text("\n".join(lines), format="tokens")
        uses = dsm.find(corpus, {"a": '@"w" "a"', "b": '@"w" "b"'})
        encoder = dsm.ContextualEncoder(Coordinates(), max_uses=max_uses)
        return dsm.variation(uses, encoder, words="w", **options).iloc[0]

    return measure


def test_variation_is_the_mean_distance_from_the_prototype(measure):
    row = measure([(1, 0), (1, 0), (7, 0)], [(3, 1), (3, 4), (3, 7)])
    assert (row["variation_a"], row["variation_b"]) == pytest.approx((8 / 3, 2))
    assert row["shift"] == pytest.approx(1 - 3 / 5)


def test_the_larger_label_is_cut_for_variation_but_not_for_its_prototype(measure):
    a, b = [(1, 1), (1, -1), (5, 1), (5, -1)], [(0, 1), (0, 3)]
    rows = [measure(a, b, seed=seed) for seed in range(12)]
    # Half the distance between two of the four corners.
    assert {round(row["variation_a"] ** 2) for row in rows} == {1, 4, 5}
    assert all(row["shift"] == pytest.approx(1) and row["compared"] == 2 for row in rows)
    assert measure(a, b, seed=3).equals(rows[3])


def test_a_sample_gives_the_numbers_found_and_used(measure):
    row = measure([(n, 1) for n in range(9)], [(1, n) for n in range(3)], max_uses=5)
    assert row[["n_a", "n_b", "used_a", "used_b", "compared"]].tolist() == [9, 3, 5, 3, 3]


def test_a_use_without_a_vector_is_not_taken_for_the_origin(measure):
    row = measure([(4, 0), (6, 0), (0, 0)], [(0, 1), (0, 1), (0, 1)])
    assert (row["variation_a"], row["compared"]) == (1, 2)


@pytest.mark.parametrize(("b", "reason"), [([], "no b uses"), ([(1, 1)], "two uses")])
def test_too_few_uses_give_nan_and_a_reason(measure, b, reason):
    row = measure([(1, 0), (2, 0)], b)
    assert np.isnan(row["variation_a"]) and reason in row["note"]


def test_counts_vary_as_their_token_vectors_do(uses, core):
    encoder = dsm.CountEncoder(core)
    table = dsm.variation(uses, encoder, min_count=3).set_index("word")
    shifts = dsm.shift(uses, encoder, min_count=3, controls=False).set_index("word")["shift"]
    assert len(table) and table["shift"].tolist() == pytest.approx(shifts[table.index].tolist())
    for word, row in table.iterrows():
        vectors = {x: encoder.token_vectors(uses.only(word, x)) for x in uses.labels}
        vectors = {label: rows[rows.any(axis=1)] for label, rows in vectors.items()}
        rarer = min(vectors, key=lambda label: len(vectors[label]))
        distances = [np.linalg.norm(x - vectors[rarer].mean(axis=0)) for x in vectors[rarer]]
        assert row[f"variation_{rarer}"] == pytest.approx(np.mean(distances), rel=1e-4)
