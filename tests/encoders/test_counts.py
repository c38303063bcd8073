from collections import Counter

import numpy as np
import pytest
from oracles import column, project

import dsm
from dsm.space.weighting import WEIGHTS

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


CONTEXTS = ["sentence", "window:2", "window:3:linear+positional:2", "directional:4:harmonic"]
CONTEXTS += ["dependency+window:2", "untyped-dependency", "document"]
RECIPES = [
    *({"context": context, "dim": dim} for context in CONTEXTS for dim in (20, 0)),
    *({"weight": weight, "dim": 0, "subsample": 1e-3} for weight in WEIGHTS),
    {"weight": "t-score", "positive": True, "scale": "log", "normalise": "l2", "dim": 20},
    {"exponent": 0.5, "add_contexts": True, "centre": True, "dim": 20},
    {"reduce": "nmf", "dim": 5},
    {"reduce": "random", "dim": 20},
]


@pytest.fixture(scope="module", params=RECIPES, ids=lambda r: " ".join(map(str, r.values())))
def space(request, corpus):
    return dsm.build(corpus, min_count=2, **request.param)


def test_all_the_uses_of_a_word_give_its_row_of_the_core(corpus, space):
    uses = dsm.find(corpus, '[lemma="wine"%c & upos="NOUN"]')
    vectors = dsm.usage_vectors(uses, dsm.CountEncoder(space))
    assert np.array_equal(vectors["wine:match"], space["wine-n"].astype(vectors.matrix.dtype))


def test_shift_and_destination_work_on_every_recipe(uses, space):
    beer, encoder = uses.only(words="beer"), dsm.CountEncoder(space)
    assert 0 < dsm.shift(beer, encoder, min_count=2, permutations=20)["shift"].item() < 2
    table = dsm.destination(beer, encoder, "beer", towards=["wine-n"], permutations=20)
    assert abs(table["difference"].item()) > 0


def test_a_trigger_is_no_context_of_any_kind(corpus):
    core = dsm.build(corpus, context="positional:1+dependency", min_count=1, weight="none", dim=0)
    uses = dsm.find(corpus, {"mass": '"much" @[upos="NOUN"]'}).named("noun")
    much = np.char.startswith(core.columns, "much-")
    for keep in (True, False):
        usage = dsm.usage_vectors(uses, dsm.CountEncoder(core, keep_triggers=keep))["noun:mass"]
        assert usage[much].any() == keep and usage[~much].any()


def test_many_groupings_at_once_equal_each_on_its_own(uses, space):
    encoded = dsm.CountEncoder(space).encode(uses)
    groups = np.random.default_rng(0).integers(-1, 3, (40, len(uses)))
    alone = np.concatenate([encoded.pool(grouping[None], 4) for grouping in groups])
    np.testing.assert_allclose(encoded.pool(groups, 4), alone, atol=1e-4)
    assert not alone[:, 3].any()


def test_a_space_of_bare_vectors_cannot_encode():
    with pytest.raises(dsm.DsmError, match="dsm build"):
        dsm.CountEncoder(dsm.Space(["a"], np.ones((1, 1))))
