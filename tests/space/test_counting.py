from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import cells, column, count_pairs

import dsm
from dsm.space.counting import count_contexts
from dsm.space.vocabulary import choose_contexts, choose_targets, word_keys

RAW = {"weight": "none", "dim": 0}
SENTENCES = st.lists(st.lists(st.integers(0, 90), min_size=1, max_size=30), max_size=12)


def count(corpus, recipe, **options):
    words = word_keys(corpus, recipe)
    targets, contexts = (
        choose_targets(corpus, recipe, words),
        choose_contexts(corpus, recipe, words),
    )
    counts = count_contexts(
        corpus, targets, contexts.codes, len(contexts.values), recipe.radius, **options
    )
    assert counts.has_canonical_format and counts.data.all()
    return targets.keys, contexts.values, counts.toarray()


@settings(max_examples=60)
@given(
    SENTENCES,
    st.sampled_from(["sentence", "window:1", "window:4"]),
    st.integers(1, 2),
    st.integers(1, 200),
    st.integers(1, 3),
)
def test_counts_equal_a_naive_loop_s(ingest_text, numbers, context, min_count, chunk, workers):
    sentences = [["w0", "w0"], *([f"w{n}" for n in sentence] for sentence in numbers)]
    corpus = ingest_text("\n".join(map(" ".join, sentences)), format="tokens")
    recipe = dsm.Recipe(key="form", context=context, min_count=min_count)
    keys, contexts, counts = count(corpus, recipe, chunk_tokens=chunk, workers=workers)

    frequency = Counter(word for sentence in sentences for word in sentence)
    expected = count_pairs([[([w], w) for w in s] for s in sentences], recipe.radius)
    assert set(keys) == set(contexts) == {w for w, n in frequency.items() if n >= min_count}
    assert counts.tolist() == [[expected.get(k, {}).get(c, 0) for c in contexts] for k in keys]


def test_the_conventions_worked_by_hand(ingest_text):
    corpus = ingest_text("A rare b a\nb\n", format="tokens")
    assert cells(dsm.build(corpus, context="sentence", min_count=2, **RAW)) == {
        "a": {"a": 2, "b": 2},
        "b": {"a": 2},
    }
    # "rare" is dropped, and still keeps the first "a" out of reach of "b".
    assert cells(dsm.build(corpus, context="window:1", min_count=2, **RAW)) == {
        "a": {"b": 1},
        "b": {"a": 1},
    }


def test_the_preset_counts_content_lemmas_for_each_number(corpus):
    def token(lemma, upos, feats):
        suffix = {"NOUN": "n", "VERB": "v", "ADJ": "j", "ADV": "r"}.get(upos)
        rows = [] if upos == "PUNCT" else [f"{lemma.lower()}-{suffix or upos.lower()}"]
        for feature, number in [("Number=Sing", "sg"), ("Number=Plur", "pl")]:
            if upos == "NOUN" and feature in feats:
                rows.append(f"{lemma.lower()}-{number}")
        return rows, suffix and rows[0]

    columns = zip(*(column(corpus, name) for name in ["lemma", "upos", "feats"]), strict=True)
    expected = count_pairs([list(map(token, *sentence)) for sentence in columns], radius=999)
    space = dsm.build(corpus, preset="coercion", min_count=1, **RAW)
    assert cells(space) == expected
    assert np.array_equal(space["beer-n"], space["beer-sg"] + space["beer-pl"])
    once = [key for key in space if not key.endswith(("-sg", "-pl"))]
    assert space.projection.context_totals.tolist() == sum(space[key] for key in once).tolist()


def test_a_count_past_what_float32_can_hold_is_exact(ingest_text, tmp_path):
    length = 6_002
    corpus = ingest_text("a " * length + "\na a a a", format="tokens")
    dsm.build(corpus, tmp_path / "s", context="sentence", **RAW)
    assert dsm.load(tmp_path / "s")["a"].tolist() == [length * (length - 1) + 12]


def test_more_words_than_a_32_bit_cell_number_can_address(ingest_text):
    corpus = ingest_text("\n".join(f"a{n} b{n}" for n in range(30_000)), format="tokens")
    space = dsm.build(corpus, min_count=1, **RAW)
    assert space.matrix.nnz == len(space) == 60_000
    assert space.columns[space["b9999"].argmax()] == "a9999"
