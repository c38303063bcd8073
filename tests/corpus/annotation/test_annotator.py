import lzma
import unicodedata
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from dsm.catalogue import fetch
from dsm.corpus.annotation import annotator as annotator_module
from dsm.corpus.annotation import fast, tokeniser
from dsm.corpus.annotation.annotator import Annotator
from dsm.corpus.annotation.general import shard_from_docs
from dsm.corpus.annotation.pipeline import load_pipeline
from dsm.errors import DsmError

RAW = Path(__file__).parents[3].parent / "shared" / "data" / "raw"
GERMAN = [
    "Wir haben gestern zwei Biere getrunken. Im Keller steht z.B. noch viel Wein, der sauer ist.",
    "Prost!",
]


@pytest.fixture(scope="module")
def small():
    return Annotator(str(fetch("en_core_web_sm")))


@pytest.fixture(scope="module")
def german():
    return Annotator(str(fetch("de_core_news_sm")))


@pytest.fixture(params=["small", "german"])
def either(request):
    return request.getfixturevalue(request.param)


def assert_same(result, expected):
    np.testing.assert_equal(vars(result[0]), vars(expected[0]))
    np.testing.assert_equal(result[1], expected[1])


def test_the_small_english_model_is_fast_and_gives_spacys_answers(
    small, english, paragraphs, disagreements
):
    assert small.fast
    assert disagreements(small.annotate(paragraphs), english.pipe(paragraphs)) == []


def test_a_model_with_static_vectors_is_fast_and_gives_spacys_answers(paragraphs, disagreements):
    path = fetch("en_core_web_md")
    medium, nlp = Annotator(str(path)), spacy.load(path, exclude=["ner"])
    assert medium.fast
    assert disagreements(medium.annotate(paragraphs), nlp.pipe(paragraphs)) == []


def test_another_language_gives_spacys_answers(german, disagreements):
    nlp = spacy.load(fetch("de_core_news_sm"))
    assert not german.fast
    assert disagreements(german.annotate(GERMAN), nlp.pipe(GERMAN)) == []


@pytest.mark.skipif(not RAW.is_dir(), reason="needs the shared texts")
@pytest.mark.parametrize("name", ["beer", "enwiki-1", "novels", "simplewiki-1"])
def test_real_text_gets_spacys_answers(small, english, disagreements, name):
    with lzma.open(RAW / f"{name}.txt.xz", "rt", encoding="utf-8") as lines:
        texts = [" ".join(unicodedata.normalize("NFC", x).split()) for x in islice(lines, 120)]
    texts = [text for text in texts if text]
    result = small.annotate(texts)
    assert len(disagreements(result, english.pipe(texts))) <= len(result[0].types) / 1000


@pytest.mark.parametrize("count", [0, 1, 12])
def test_shards_are_well_formed(either, paragraphs, count):
    shard, first_sentences = either.annotate(paragraphs[:count])
    columns = (shard.types, shard.deprel, shard.head, shard.space, shard.sentence_starts)
    assert [column.dtype for column in columns] == ["int32", "uint16", "int16", "bool", "int64"]
    assert len(first_sentences) == count
    assert shard.sentence_starts[[0, -1]].tolist() == [0, len(shard.types)]
    assert list(dict.fromkeys(shard.types.tolist())) == list(range(len(set(shard.lexicon))))
    sentence = np.repeat(shard.sentence_starts[:-1], np.diff(shard.sentence_starts))
    assert np.array_equal(sentence[np.arange(len(sentence)) + shard.head], sentence)
    forms = [shard.lexicon[i].split("\t")[0] for i in shard.types]
    text = "".join(form + " " * int(space) for form, space in zip(forms, shard.space, strict=True))
    assert text == "".join(paragraph + " " for paragraph in paragraphs[:count])


def test_the_longest_paragraph_fits(small):
    shard, _ = small.annotate(["!" * 9000])
    assert len(shard.types) == 9000


def test_earlier_calls_have_no_effect(small, paragraphs, monkeypatch):
    small.annotate(paragraphs[::-1])
    remembering = small.annotate(paragraphs)
    monkeypatch.setattr(tokeniser, "MAX_CHUNKS", 0)
    assert_same(small.annotate(paragraphs), remembering)


def test_batches_have_no_effect(small, paragraphs, monkeypatch):
    together = small.annotate(paragraphs)
    monkeypatch.setattr(fast, "BATCH_TOKENS", 1)
    assert_same(small.annotate(paragraphs), together)


def test_the_fast_engine_leaves_spacys_vocabulary_alone(small):
    small.annotate(["Unheard-of zymurgists quaffed."])
    assert "zymurgists" not in small._nlp.vocab.strings


def test_a_pipeline_is_reloaded_when_its_vocabulary_has_grown(monkeypatch):
    monkeypatch.setattr(annotator_module, "MAX_LEXEMES", 2)
    annotator = Annotator("blank:en")
    annotator.annotate(["Zymurgists quaffed kvass."])
    annotator.annotate(["Beer."])
    assert "kvass" not in annotator._nlp.vocab.strings


def test_a_model_with_no_parser_splits_sentences_at_punctuation():
    annotator = Annotator("blank:en")
    shard, first_sentences = annotator.annotate(["Beer. More beer.", "Wine"])
    assert shard.lexicon[0] == "Beer\t_\t_\t_\t_"
    assert (shard.relations, shard.head.any()) == (["_"], False)
    assert shard.sentence_starts.tolist() == [0, 2, 5, 6]
    assert first_sentences.tolist() == [0, 2]


def test_a_dormant_sentence_splitter_is_woken_and_entities_are_never_sought(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("senter")
    nlp.add_pipe("ner", name="names").add_label("BEER")
    nlp.initialize()
    nlp.disable_pipe("senter")
    nlp.to_disk(tmp_path)
    assert load_pipeline(str(tmp_path)).pipe_names == ["senter"]


def test_no_sentence_starts_under_an_arc():
    doc = Doc(spacy.blank("en").vocab, words=list("abcde"), heads=[2, 1, 2, 3, 3], deps=["x"] * 5)
    assert doc[1].is_sent_start
    assert shard_from_docs([doc])[0].sentence_starts.tolist() == [0, 3, 5]


def test_an_unknown_model_is_explained():
    with pytest.raises(DsmError, match="name of an installed model"):
        Annotator("no_such_model")
