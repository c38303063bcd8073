"""WordNet facts agree with NLTK, and concreteness norms are read whole and checked."""

import random
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from dsm.catalogue import fetch
from dsm.errors import DsmError
from dsm.studies.lexicon import read_concreteness, wordnet_facts

ROOT = Path(__file__).parents[2]
NORMS = ROOT.parent / "shared/data/gold/concreteness/Concreteness_ratings_Brysbaert_et_al_BRM"


def rows(facts):
    return list(facts.fillna({"class": "-"}).itertuples(index=False, name=None))


def class_under(tops):
    if "physical_entity.n.01" in tops:
        return "physical"
    return "abstract" if "abstraction.n.06" in tops else "-"


def test_facts_of_familiar_nouns():
    expected = [
        ("beer", 1, "physical"),  # though a substance is also a "part", which is abstract
        ("honesty", 2, "-"),  # also a plant
        ("sadness", 3, "abstract"),
        ("glasses", 1, "physical"),  # not the senses of "glass"
        ("Danube", 1, "physical"),  # an instance, not a kind, of river
        ("ice cream", 1, "physical"),
        ("entity", 1, "-"),
        ("beers", 0, "-"),
    ]
    assert rows(wordnet_facts(word for word, _, _ in expected)) == expected


def test_facts_agree_with_nltk_reading_the_same_files(monkeypatch):
    import nltk
    from nltk.corpus import wordnet

    monkeypatch.setattr(nltk.data, "path", [str(fetch("wordnet").parents[1])])
    nouns = random.Random(0).sample(sorted(wordnet.all_lemma_names("n")), 1000)
    expected = []
    for noun in nouns:
        synsets = {lemma.synset() for lemma in wordnet.lemmas(noun, "n")}
        tops = [{path[1].name() for path in synset.hypernym_paths()} for synset in synsets]
        classes = {class_under(top) for top in tops}
        expected.append((noun, len(synsets), classes.pop() if len(classes) == 1 else "-"))
    assert rows(wordnet_facts(nouns)) == expected


def test_each_shift_class_has_a_usage_and_real_nouns_as_destinations():
    classes = tomllib.loads((ROOT / "patterns/destinations/coercion.toml").read_text("utf-8"))
    usages = {name: shift["usage"] for name, shift in classes.items()}
    assert usages == {"container": "count", "kind": "count", "food": "mass", "grinder": "mass"}
    nouns = [noun for shift in classes.values() for noun in shift["destinations"]]
    assert wordnet_facts(nouns)["synsets"].all()


def test_concreteness_is_indexed_by_the_word_in_lower_case(tmp_path):
    (tmp_path / "norms.txt").write_text("Word;Conc.M\nnull;1,5\nTRUE;1\nBeer;5\nbeer;5\n")
    assert read_concreteness(tmp_path / "norms.txt").to_dict() == {
        "null": 1.5,
        "true": 1,
        "beer": 5,
    }


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("ale,4\nbeer,488\n", "line 3: 'beer' is rated 488"),
        ("ale,0.9\n", "line 2: 'ale' is rated 0.9"),
        ("ale,4\nAle,3\n", "line 3: 'ale' has a different rating"),
        ("", "no ratings"),
    ],
)
def test_impossible_ratings_are_refused(tmp_path, lines, message):
    (tmp_path / "norms.csv").write_text("word,concreteness\n" + lines)
    with pytest.raises(DsmError, match=message):
        read_concreteness(tmp_path / "norms.csv")


@pytest.mark.skipif(not NORMS.parent.exists(), reason="needs the published norms")
def test_the_published_text_and_workbook_agree():
    text, workbook = (read_concreteness(NORMS.with_suffix(end)) for end in (".txt", ".xlsx"))
    assert len(text) == 39_954
    assert {"null", "true", "false"} <= set(text.index)
    pd.testing.assert_series_equal(text, workbook)
