"""The demo's text is running prose, whichever way NLTK stores each corpus."""

import pytest

from dsm.corpus.nltk_texts import write_demo_texts


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    paths = write_demo_texts(tmp_path_factory.mktemp("demo") / "texts")
    return {path.stem: path.read_text("utf-8") for path in paths}


def test_there_are_millions_of_words_in_many_documents(texts):
    assert sum(text.count(" ") + text.count("\n") for text in texts.values()) > 6_000_000
    for text in texts.values():
        assert text.count("\n\n") > 50
        assert "\n\n\n" not in text
        assert "\ufffd" not in text
    assert texts["brown"].count("\n\n") + 1 == 500


@pytest.mark.parametrize(
    ("corpus", "passage"),
    [
        ("brown", 'produced "no evidence" that any irregularities took place.\n'),
        ("europarl_raw", "\nPlease rise, then, for this minute's silence.\n"),
        ("gutenberg", "with a comfortable home and happy disposition"),
        ("gutenberg", "Between them it was more the intimacy of sisters."),
        ("movie_reviews", 'the book (or "graphic novel," if you will) is'),
        ("reuters", "one million shares, to Sedio N.V. of Lugano, Switzerland for 50,000 dollars."),
        ("webtext", "\nThin and completely uninspiring.\n"),
    ],
)
def test_tags_wraps_and_tokenisation_are_undone(texts, corpus, passage):
    assert texts[corpus].count(passage)


def test_headlines_and_verse_are_left_out(texts):
    assert not texts["reuters"].count("BAHIA COCOA REVIEW")
    assert not texts["gutenberg"].count("1:1 In the beginning")
