from collections import Counter

import numpy as np
import pytest
from oracles import column, project

import dsm

SUFFIXES = {"NOUN": "n", "VERB": "v", "ADJ": "j", "ADV": "r"}


def contexts_by_hand(uses, label, triggers):
    corpus, counts = uses.corpus, Counter()
    lemmas, tags = column(corpus, "lemma"), column(corpus, "upos")
    for position in uses.only(labels=label).positions:
        sentence = corpus.sentence_of(position)
        for i, (lemma, tag) in enumerate(zip(lemmas[sentence], tags[sentence], strict=True)):
            if i != position - corpus.sentence_starts[sentence] and lemma.lower() not in triggers:
                counts[f"{lemma.lower()}-{SUFFIXES.get(tag)}"] += 1
    return counts


@pytest.mark.parametrize(("keep", "triggers"), [(True, []), (False, ["much", "many"])])
def test_a_usage_is_its_pooled_counts_projected_onto_the_core(corpus, core, keep, triggers):
    patterns = {"mass": '"much" @[upos="NOUN"]', "count": '"many" @[upos="NOUN"]'}
    uses = dsm.find(corpus, patterns).named("noun")
    vectors = dsm.usage_vectors(uses, dsm.CountEncoder(core, keep_triggers=keep))
    assert vectors.frequencies.tolist() == uses.counts()["count"].tolist()
    for label in patterns:
        expected = project(contexts_by_hand(uses, label, triggers), core)
        assert vectors[f"noun:{label}"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("dim", [20, 0])
@pytest.mark.parametrize("context", ["sentence", "window:2"])
def test_all_the_uses_of_a_word_give_its_row_of_the_core(corpus, dim, context):
    core = dsm.build(corpus, context=context, min_count=2, dim=dim)
    uses = dsm.find(corpus, '[lemma="wine"%c & upos="NOUN"]')
    vectors = dsm.usage_vectors(uses, dsm.CountEncoder(core))
    assert np.array_equal(vectors["wine:match"], core["wine-n"])


@pytest.mark.parametrize("dim", [20, 0])
def test_many_groupings_at_once_equal_each_on_its_own(corpus, uses, dim):
    encoded = dsm.CountEncoder(dsm.build(corpus, min_count=2, dim=dim)).encode(uses)
    groups = np.random.default_rng(0).integers(-1, 3, (70, len(uses)))
    alone = np.concatenate([encoded.pool(grouping[None], 4) for grouping in groups])
    np.testing.assert_allclose(encoded.pool(groups, 4), alone, atol=1e-4)
    assert not alone[:, 3].any()


def test_a_space_of_bare_vectors_cannot_encode():
    with pytest.raises(dsm.DsmError, match="dsm build"):
        dsm.CountEncoder(dsm.Space(["a"], np.ones((1, 1))))
