"""Every shipped set, on sentences parsed by spaCy and on UD trees.

A sentence shows the labels that it should get, and no others: "I like wine:mass."
"""

import re
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from dsm.corpus.ingest import ingest
from dsm.query.find import find
from dsm.query.pattern_set import shipped_sets

PARSED = {
    "mass-count": """
        I like wine:mass.
        She drank a cold beer:count.
        We drink cold beer:mass in the garden.
        There was too much noise:mass.
        Three wines:count grow in this region.
        He broke a wine glass:count.
        The table is made of wood:mass.
        They sell cotton:mass and wool:mass.
        She bought a bottle:count of wine:mass.
        Water:mass boils quickly.
        Every child:count needs love:mass.
        She ordered one beer:count.
        He likes the wine and my beer.
        They came by car.
        I like this kind of dog.
        The meeting took place there.
        Of course she went from door to door.
        For example, he left.
        The cattle saw three people:count.
        There is apple:mass in the salad.
        He was elected president.
        They met singer Josephine Baker.
    """,
    "mass-count-2014": """
        They drank too much wine:mass.
        We need less noise:mass.
        I like wine.
        She drank a cold beer.
        He broke a wine:count glass.
        Three wines:count grow in every region:count.
        We need more chairs:count and more time.
        They had many dogs:count and fewer cats:count.
    """,
    "singular-plural": "The dogs:plural chased a cat:singular through London.",
    "adjective-noun": "She caught a cold:noun on a cold:adjective day:noun.",
    "noun-verb": "They fish:verb every day:noun, and the fish:noun are small.",
    "modified-unmodified": """
        She drank cold beer:modified from a glass:unmodified.
        He broke a large wine glass.
        The beer:unmodified is cold.
    """,
    "mass-count-de": """
        Er trinkt kaltes Bier:mass mit dem alten Freund.
        Sie trinkt ein kaltes Bier:count im Garten.
        Wir haben viel Wein:mass für drei Gäste:count.
        Sie kauft ein bisschen Milch:mass.
        Der Tisch ist aus Holz:mass.
        Mein Bruder ist Lehrer.
    """,
}

ENGLISH_TREES = """
I/I/PRON/2/nsubj like/like/VERB/0/root cold/cold/ADJ/4/amod beer/beer/NOUN/2/obj/Number=Sing
a/a/DET/3/det wine/wine/NOUN/3/compound/Number=Sing glass/glass/NOUN/0/root/Number=Sing
two/two/NUM/2/nummod cups/cup/NOUN/0/root/Number=Plur of/of/ADP/4/case \
tea/tea/NOUN/2/nmod/Number=Sing
this/this/DET/2/det kind/kind/NOUN/0/root/Number=Sing of/of/ADP/4/case \
dog/dog/NOUN/2/nmod/Number=Sing
go/go/VERB/0/root by/by/ADP/3/case car/car/NOUN/1/obl/Number=Sing
much/much/ADJ/2/amod noise/noise/NOUN/0/root/Number=Sing
"""
GERMAN_TREES = """
trink/trinken/VERB/0/root kaltes/kalt/ADJ/3/amod Bier/Bier/NOUN/1/obj/Number=Sing
trink/trinken/VERB/0/root ein/ein/DET/3/det Glas/Glas/NOUN/1/obj/Number=Sing
trink/trinken/VERB/0/root keinen/kein/PRON/3/nmod Saft/Saft/NOUN/1/obj/Number=Sing
viel/viel/PRON/2/det Wein/Wein/NOUN/0/root/Number=Sing
Weine/Wein/NOUN/0/root/Number=Plur aus/aus/ADP/3/case Obst/Obst/NOUN/1/nmod/Number=Sing
"""
IN_TREES = {
    "mass-count": "beer:mass glass:count cups:count tea:mass noise:mass",
    "mass-count-2014": "wine:count cups:count noise:mass",
    "singular-plural": "beer:singular wine:singular glass:singular cups:plural tea:singular "
    "kind:singular dog:singular car:singular noise:singular",
    "adjective-noun": "cold:adjective beer:noun wine:noun glass:noun cups:noun tea:noun kind:noun "
    "dog:noun car:noun much:adjective noise:noun",
    "noun-verb": "like:verb beer:noun wine:noun glass:noun cups:noun tea:noun kind:noun dog:noun "
    "go:verb car:noun noise:noun",
    "modified-unmodified": "beer:modified glass:unmodified cups:unmodified tea:unmodified "
    "kind:unmodified dog:unmodified car:unmodified",
    "mass-count-de": "Bier:mass Glas:count Wein:mass Weine:count Obst:mass",
}


def labelled(uses):
    forms = uses.corpus.lexicon("form")[uses.corpus.types[uses.positions]]
    return [
        f"{form}:{uses.labels[code]}" for form, code in zip(forms, uses.label_codes, strict=True)
    ]


def test_every_set_is_tested():
    assert sorted(PARSED) == sorted(IN_TREES) == shipped_sets()


@pytest.mark.parametrize("name", PARSED)
def test_on_sentences_parsed_by_spacy(name, corpus_of):
    parser = "de_core_news_sm" if name.endswith("-de") else "en_core_web_sm"
    text = "\n".join(line.strip() for line in re.sub(r":\w+", "", PARSED[name]).splitlines())
    corpus = corpus_of(text, "text", parser=parser, wrapped=False)
    assert labelled(find(corpus, name)) == re.findall(r"\w+:\w+", PARSED[name])


@pytest.mark.parametrize("name", IN_TREES)
def test_on_ud_trees(name, corpus_of):
    corpus = corpus_of(GERMAN_TREES if name.endswith("-de") else ENGLISH_TREES)
    assert labelled(find(corpus, name)) == IN_TREES[name].split()


@pytest.mark.parametrize("name", ["mass-count", "mass-count-2014", "singular-plural"])
def test_triggers_are_the_words_that_mark_a_label(name, corpus_of):
    corpus = corpus_of(ENGLISH_TREES)
    triggers = set(corpus.lexicon("form")[np.flatnonzero(find(corpus, name).triggers)])
    assert {"a", "two", "much"} <= triggers
    assert not {"cold", "like", "glass"} & triggers


@pytest.mark.parametrize(
    ("name", "treebank", "mass", "count"),
    [
        ("mass-count", "ud-2.5-english/UD_English-EWT", "information", "question"),
        ("mass-count-de", "ud-2.5-samples/UD_German-GSD", "geld", "jahr"),
    ],
)
def test_a_treebank_has_its_typical_mass_and_count_nouns(
    shared, tmp_path, name, treebank, mass, count
):
    uses = find(ingest(sorted((shared / treebank).glob("*.xz")), tmp_path / "ud.corpus"), name)
    counts = uses.counts("word").set_index(["word", "label"])["count"]
    assert counts[mass, "mass"] > 10 * counts[mass, "count"]
    assert counts[count, "count"] > 10 * counts[count, "mass"]
    assert len(np.unique(uses.positions)) == len(uses)


def test_the_example_in_the_docs_runs(pub, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "patterns.md").read_text(encoding="utf-8")
    (tmp_path / "drinks.toml").write_text(re.search(r"```toml(.*?)```", page, re.DOTALL)[1])
    assert find(pub, tmp_path / "drinks.toml").labels == ("drunk", "made")


def test_a_copy_of_the_default_set_draws_no_warning_about_relations(corpus, tmp_path, caplog):
    (tmp_path / "mine.toml").write_bytes((files("dsm_patterns") / "mass-count.toml").read_bytes())
    assert len(find(corpus, tmp_path / "mine.toml")) == len(find(corpus, "mass-count"))
    assert "deprel" not in caplog.text
