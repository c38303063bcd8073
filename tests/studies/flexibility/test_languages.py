"""Table 1: the inputs, lemma merging, and the share of lemmas that are flexible."""

import json
import lzma
from collections import Counter

import pytest
from scipy.cluster.hierarchy import DisjointSet

import dsm
from dsm.cli.app import main

FIELDS = ["nouns", "verbs", "noun_flexibility", "verb_flexibility"]
FRENCH = [
    *["voyages/voyage/NOUN avions/avion/NOUN"] * 8,
    *["Voyage/voyager/VERB avions/avoir/VERB"] * 2,
    *["a/avoir/VERB avion/avion/NOUN"] * 10,
]


def plain_row(files, merge):
    tokens = []
    for file in files:
        for line in lzma.decompress(file.read_bytes()).decode().split("\n"):
            number, form, lemma, tag, *_ = [*line.split("\t"), "", "", ""]
            if number.isdigit() and tag in ("NOUN", "VERB") and "_" not in (form, lemma):
                tokens.append((form.lower(), lemma.lower(), tag) if merge else (lemma, lemma, tag))
    sets = DisjointSet(word for token in tokens for word in token[:2])
    for form, lemma, _ in tokens:
        sets.merge(form, lemma)
    counts = Counter((sets[lemma], tag) for _, lemma, tag in tokens)
    pairs = [(counts[word, "NOUN"], counts[word, "VERB"]) for word in {word for word, _ in counts}]
    nouns = [v / (n + v) > 0.05 for n, v in pairs if n >= v and n + v >= 10]
    verbs = [n / (n + v) > 0.05 for n, v in pairs if n < v and n + v >= 10]
    return [len(nouns), len(verbs), sum(nouns) / len(nouns), sum(verbs) / len(verbs)]


def flexible(study):
    return set(study.tables["lemmas"].query("flexible")["word"])


def test_english_gives_the_paper_s_row(shared):
    [row] = dsm.flexibility_study(shared / "ud-2.5-english").results["languages"]
    # The paper counts empty nodes as words, and so has 600 verbs and 0.472.
    assert [round(row[field], 3) for field in FIELDS] == [1700, 599, 0.248, 0.471]
    assert row["language"] == "English" and row["included"]


@pytest.mark.parametrize("merge", [True, False])
def test_every_language_agrees_with_a_plain_script(shared, merge):
    rows = dsm.flexibility_study(shared / "ud-2.5-samples", merge=merge).results["languages"]
    assert len(rows) == 7
    for row in rows:
        files = shared.glob(f"ud-2.5-samples/UD_{row['language']}-*/*.conllu.xz")
        assert [row[field] for field in FIELDS] == pytest.approx(plain_row(files, merge))
        assert not row["included"] and "100,000 tokens" in row["note"]


def test_the_thresholds_are_the_authors(treebank):
    counts = {"tie": (5, 5), "rare": (5, 4), "edge": (19, 1), "over": (18, 1), "go": (0, 10)}
    tokens = [f"{w}/{w}/NOUN " * n + f"{w}/{w}/VERB " * v for w, (n, v) in counts.items()]
    study = dsm.flexibility_study(treebank(*tokens, "_/go/NOUN go/_/NOUN go/go/AUX"))
    [row] = study.results["languages"]
    assert [row[field] for field in FIELDS] == [3, 1, 2 / 3, 0]
    assert flexible(study) == {"tie", "over"} and "verb flexibility under 2.5%" in row["note"]


def test_lemmas_merge_unless_the_link_is_forbidden(treebank, caplog):
    path = treebank(*FRENCH)
    study = dsm.flexibility_study(path)
    assert flexible(study) == {"voyage", "avion"}
    assert study.tables["clusters"]["links"][0] == "avions (avion, avoir)"
    assert flexible(dsm.flexibility_study(path, forbid=["Avions", "avoins"])) == {"voyage"}
    assert "'avoins'" in caplog.text and "'avions'" not in caplog.text
    assert flexible(dsm.flexibility_study(path, merge=False)) == set()


def test_saved_merges_serve_a_corpus_without_lemmas(treebank, tmp_path):
    treebank(*FRENCH, name="ud/UD_French-A/a.conllu")
    treebank("voyages/a/NOUN =a/a/NOUN null/null/VERB", name="ud/UD_Old_French-A/a.conllu")
    dsm.save_study(dsm.flexibility_study(tmp_path / "ud", forbid="avions"), tmp_path / "out")
    text = treebank("voyages/_/NOUN voyage/_/VERB avion/_/NOUN a/_/VERB " * 10)
    merges = tmp_path / "out" / "merges.csv"
    french = dsm.ingest(text, tmp_path / "french.corpus")
    assert flexible(dsm.flexibility_study(french, merge=merges)) == {"voyage"}
    with pytest.raises(dsm.DsmError, match="for French, Old French, and not for 'treebank'"):
        dsm.flexibility_study(text, merge=merges)


def test_inputs_are_grouped_by_language(treebank, corpus, tmp_path):
    for name in ["UD_Dutch-A/a", "UD_Dutch-B/b", "fr_gsd-ud-dev", "fr_pud-ud-test", "mine"]:
        treebank("a/a/NOUN", name=f"in/{name}.conllu")
    table = dsm.flexibility_study([tmp_path / "in", corpus.path]).tables["table1"]
    tokens = dict(zip(table["language"], table["tokens"], strict=True))
    assert tokens == {"sample": len(corpus), "Dutch": 2, "fr": 2, "treebank": 1}


def test_a_source_is_part_of_a_corpus(treebank, tmp_path):
    files = [treebank("a/a/NOUN " * 10, name="news.conllu"), treebank("a/a/VERB " * 11)]
    corpus = dsm.ingest(files, tmp_path / "both")
    [row] = dsm.flexibility_study(corpus, source="new*").results["languages"]
    assert (row["tokens"], row["nouns"], row["verbs"]) == (10, 1, 0)


def test_any_two_classes_can_be_compared(treebank):
    path = treebank("red/red/ADJ " * 9 + "reds/red/NOUN red/red/VERB " + "big/big/ADJ " * 10)
    [row] = dsm.flexibility_study(path, classes=["adj", "NOUN"]).results["languages"]
    assert (row["adjs"], row["nouns"], row["adj_flexibility"]) == (2, 0, 0.5)


def test_a_language_with_nothing_to_count_is_null_with_a_reason(treebank, tmp_path):
    with pytest.raises(SystemExit, match="0"):
        main(["study", "flexibility", str(treebank("_/_/NOUN")), "-o", str(tmp_path / "out")])
    [row] = json.loads((tmp_path / "out" / "results.json").read_bytes())["languages"]
    assert row["noun_flexibility"] is None and "--min-count" in row["note"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": ["NOUN", "noun"]}, "two different"),
        ({"classes": ["NOUN", "NN"]}, "one of ADJ"),
        ({"merge": False, "forbid": "avions"}, "--forbid"),
        ({"plot": "work"}, "--encoder"),
        ({"encoders": "core.space"}, "load_encoder"),
        ({"min_uses": 1}, "min-uses must be 2"),
        ({"source": "wiki*"}, "such as talk.conllu"),
    ],
)
def test_impossible_requests_are_refused(treebank, options, message):
    with pytest.raises(dsm.DsmError, match=message):
        dsm.flexibility_study(treebank(*FRENCH), **options)


def test_inputs_need_word_classes_and_names_of_their_own(ingest_text, corpus):
    with pytest.raises(dsm.DsmError, match="dsm ingest"):
        dsm.flexibility_study(dsm.fetch("sample"))
    with pytest.raises(dsm.DsmError, match="part-of-speech"):
        dsm.flexibility_study(ingest_text("a b", format="tokens"))
    with pytest.raises(dsm.DsmError, match="both be listed"):
        dsm.flexibility_study([corpus, corpus.path])
