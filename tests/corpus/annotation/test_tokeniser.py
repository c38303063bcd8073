import random
import re

import pytest
import spacy
from spacy.util import compile_suffix_regex

from dsm.corpus.annotation.tokeniser import Tokeniser


def jumble(nlp, count):
    """Special cases and affixes run together, with a space now and then."""
    generator = random.Random(0)
    cases = sorted(text for text in nlp.tokenizer.rules if not text.isspace())
    marks = [*"():;.,'’\"-—/_=8*<3$ ", " ", " ", "...", "." * 12, "km/h", "beer", "s", "a.org/b"]
    for _ in range(count):
        parts = [generator.choice(generator.choice([cases, marks, marks])) for _ in range(12)]
        yield " ".join("".join(parts).split())


def assert_tokenised_like_spacy(nlp, paragraphs):
    tokens = Tokeniser(nlp)(paragraphs)
    words = [tokens.words[i] for i in tokens.ids]
    ours = [
        (text, norm or nlp.vocab[text].norm_, space)
        for (text, norm), space in zip(words, tokens.space.tolist(), strict=True)
    ]
    for i, paragraph in enumerate(paragraphs):
        expected = [(t.text, t.norm_, bool(t.whitespace_)) for t in nlp.tokenizer(paragraph)]
        assert ours[tokens.starts[i] : tokens.starts[i + 1]] == expected


def test_jumbled_special_cases_are_tokenised_like_spacy(english):
    assert_tokenised_like_spacy(english, list(jumble(english, 3000)))


def test_a_phrase_across_a_space_blocks_one_inside_a_chunk(english):
    assert_tokenised_like_spacy(english, ["beer:)", "beer:) )", "( (:beer", "and/e.g. this"])


@pytest.mark.parametrize("language", ["en", "de"])
def test_changed_patterns_are_obeyed(language):
    nlp = spacy.blank(language)
    nlp.tokenizer.suffix_search = compile_suffix_regex([*nlp.Defaults.suffixes, "ish"]).search
    nlp.tokenizer.token_match = re.compile(r"\(\w+\)$").match
    assert_tokenised_like_spacy(nlp, ["A beerish (brew), (of sorts)", *jumble(nlp, 300)])
