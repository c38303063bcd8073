import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import DisjointSet

from dsm.corpus.merging import count_links, largest_clusters, merge_lemmas, merged_words

words = st.sampled_from("abcdefghijkl")


def links(*rows):
    return pd.DataFrame(rows, columns=["form", "lemma", "count"])


def conllu(*tokens):
    return "".join(f"1\t{form}\t{lemma}\tNOUN\t_\t_\t_\t_\t_\t_\n\n" for form, lemma in tokens)


@given(st.dictionaries(st.tuples(words, words), st.integers(1, 5), min_size=1), st.sets(words))
def test_clusters_are_those_of_union_find(counts, forbid):
    sets = DisjointSet(word for pair in counts for word in pair)
    for form, lemma in counts:
        if form not in forbid:
            sets.merge(form, lemma)

    def rank(word):
        return -sum(n for (_, lemma), n in counts.items() if lemma == word), word

    merges = merge_lemmas(links(*[(*pair, n) for pair, n in counts.items()]), forbid)
    assert merges["cluster"].tolist() == [min(sets.subset(lemma), key=rank) for _, lemma in counts]


def test_links_are_counted_in_lower_case_among_the_tokens_given(ingest_text):
    corpus = ingest_text(conllu(("Leben", "Leben"), ("leben", "leben"), ("lebt", "leben")))
    assert count_links(corpus, np.array([0, 1])).to_numpy().tolist() == [["leben", "leben", 2]]


def test_a_cluster_lists_the_forms_that_link_it():
    merges = merge_lemmas(
        links(
            ("voyage", "voyager", 1),
            ("voyagé", "voyager", 1),
            ("voyages", "voyage", 5),
            ("chant", "chant", 20),
        )
    )
    assert largest_clusters(merges).to_numpy().tolist() == [
        ["voyage", 2, 7, "voyage voyager", "voyage (voyage, voyager)"]
    ]


def test_another_corpus_goes_by_lemma_then_by_form(ingest_text):
    learned = links(
        ("avions", "avion", 5),
        ("avions", "avoir", 2),
        ("voyage", "voyage", 3),
        ("voyage", "voyager", 1),
        ("voyagé", "voyager", 1),
    )
    expected = {
        ("voyagerai", "voyager"): "voyage",
        ("Voyagé", "_"): "voyage",
        ("voyagé", "mistaken"): "voyage",
        ("avions", "avoir"): "avoir",
        ("avions", "_"): "avion",
        ("Chants", "Chant"): "chant",
    }
    corpus = ingest_text(conllu(*expected))
    found = merged_words(corpus, merge_lemmas(learned, forbid=["avions"]))
    assert found[corpus.types] == list(expected.values())
