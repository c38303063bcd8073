import random

import numpy as np
import pytest
import spacy
from threadpoolctl import threadpool_limits

from dsm.catalogue import fetch

PARAGRAPHS = [
    "We drank two beers at the inn. There was too much beer in the cellar, and it had gone sour.",
    "Yes",
    "A letter arrived on Monday that nobody had expected. What did you want to talk about?",
    "Which barrel do you think he tried to open? A man came in who smelled of hops.",
    "I ain't gonna pay $4.50 for 330ml, y'all! Let's go; you gotta see 'em brew.",
    "“Don’t,” said Mrs. O’Neill—she’d heard it before—“we can’t, and we won’t…”",
    "See https://example.org/ale?x=1 or write to ann@example.org (e.g., before 5p.m.) :-)",
    "The café in Kraków sells piwo (пиво, 啤酒) 🍺 at 4°C. Its U.S.-style ales are well-known.",
    "There",
    "is a tap _ null nan # X ROOT",
    "The geese were bigger than the mice, but the children's wolves ran fastest",
    ".",
]


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def english():
    """spaCy's small English model as its users load it. Tests must not change it."""
    return spacy.load(fetch("en_core_web_sm"), exclude=["ner"])


@pytest.fixture(scope="session")
def paragraphs():
    """Awkward prose, then its words shuffled, which drives the parser into its repairs."""
    words, generator = " ".join(PARAGRAPHS).split(), random.Random(0)
    lengths = [*range(1, 60), 1200]
    return PARAGRAPHS + [" ".join(generator.choices(words, k=length)) for length in lengths]


@pytest.fixture(scope="session")
def disagreements():
    """Compares what `annotate` returned with spaCy's docs, and lists the tokens that differ."""

    def compare(result, docs):
        shard, first_sentences = result
        opens_sentence = np.isin(np.arange(len(shard.types)), shard.sentence_starts)
        opens_paragraph = np.isin(
            np.arange(len(shard.types)), shard.sentence_starts[first_sentences]
        )
        ours = zip(
            (shard.lexicon[i].split("\t") for i in shard.types),
            (shard.relations[i] for i in shard.deprel),
            shard.head.tolist(),
            shard.space.tolist(),
            opens_sentence.tolist(),
            opens_paragraph.tolist(),
            strict=True,
        )
        theirs = (
            (
                [value or "_" for value in (t.text, t.lemma_, t.pos_, t.tag_, str(t.morph))],
                t.dep_ or "_",
                t.head.i - t.i,
                bool(t.whitespace_) or t.i == len(doc) - 1,
                bool(t.is_sent_start),
                t.i == 0,
            )
            for doc in docs
            for t in doc
        )
        return [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]

    return compare
