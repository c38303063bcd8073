import numpy as np
import pytest

import dsm


def test_a_form_is_looked_up_as_written_and_then_in_lower_case(marked):
    space = dsm.Space(["Bill", "bill", "work"], np.array([[1.0], [2.0], [6.0]]))
    encoder, uses = dsm.StaticEncoder(space), marked("*Bill *bill *Work *works")
    assert encoder.token_vectors(uses).tolist() == [[1], [2], [6], [0]]
    assert encoder.encode(uses).pool(np.zeros((1, 4), dtype=int), 1).item() == pytest.approx(3)


@pytest.mark.parametrize("dim", [10, 0])
def test_a_built_space_is_looked_up_by_its_own_keys(corpus, dim):
    space = dsm.build(corpus, key="lemma-pos-number", min_count=2, dim=dim)
    for query, key in [('"wines"', "wine-pl"), ('"drinks" & upos="VERB"', "drink-v")]:
        uses = dsm.find(corpus, f"[form={query}]")
        np.testing.assert_allclose(dsm.StaticEncoder(space).token_vectors(uses)[0], space[key])


def test_the_words_of_a_contextual_encoder_serve_as_static_vectors(own_model, corpus, tmp_path):
    words = dsm.ContextualEncoder(own_model).core_for(corpus, ["wine"])
    words.save(tmp_path / "words")
    vectors = dsm.StaticEncoder(tmp_path / "words").token_vectors(dsm.find(corpus, '"wines"'))
    assert np.array_equal(vectors[0], words["wine-n"])
