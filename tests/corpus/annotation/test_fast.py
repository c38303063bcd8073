import numpy as np
import pytest

from dsm.catalogue import fetch
from dsm.corpus.annotation.architecture import UnsupportedPipelineError
from dsm.corpus.annotation.convolution import Encoder
from dsm.corpus.annotation.embedding import Embedding
from dsm.corpus.annotation.fast import FastEngine
from dsm.corpus.annotation.pipeline import load_pipeline
from dsm.corpus.annotation.tokeniser import Tokeniser


@pytest.fixture
def nlp():
    return load_pipeline(str(fetch("en_core_web_sm")))


def test_embeddings_equal_spacys(english, paragraphs):
    network = english.get_pipe("tok2vec").model.get_ref("embed")
    vectors, rows = Embedding(network, english.vocab)(Tokeniser(english)(paragraphs))
    expected = network.predict([english.make_doc(paragraph) for paragraph in paragraphs])
    np.testing.assert_allclose(vectors[rows], np.concatenate(expected), atol=1e-4)


@pytest.mark.parametrize("lengths", [[1], [1, 2, 3, 4, 5], [503], [504], [505], [508, 700]])
def test_convolutions_equal_spacys_at_the_edges_of_paragraphs_and_blocks(english, lengths):
    network = english.get_pipe("tok2vec").model.get_ref("encode")
    starts = np.cumsum([0, *lengths])
    vectors = np.random.default_rng(0).standard_normal((starts[-1], 96), np.float32)
    expected = np.concatenate(network.predict(np.split(vectors, starts[1:-1])))
    np.testing.assert_allclose(Encoder(network)(vectors, starts), expected, atol=1e-4)


def test_the_sample_text_has_arcs_that_cross(english, paragraphs):
    """Without these, comparing with spaCy would say nothing about undoing lifts."""
    tokens = (token for doc in english.pipe(paragraphs[:4]) for token in doc)
    assert any(len(list(t.subtree)) < t.right_edge.i - t.left_edge.i + 1 for t in tokens)


def test_added_rules_apply_in_order_and_within_a_paragraph(nlp, disagreements):
    ruler = nlp.get_pipe("attribute_ruler")
    ruler.add([[{"LOWER": "pale"}, {}, {"TAG": {"REGEX": "^V"}}]], {"LEMMA": "IPA"}, index=-2)
    ruler.add([[{"LOWER": {"REGEX": "ers$"}}], [{"LOWER": "stout"}]], {"LEMMA": "x", "TAG": "FW"})
    ruler.add([[{"LOWER": {"NOT_IN": ["good"]}, "DEP": "acomp"}]], {"POS": "X", "MORPH": "A=B"})
    texts = ["Pale ale is good. Pale lagers are thin, pale stout is odd.", "Pale ale", "is good"]
    result = FastEngine(nlp).annotate(texts)
    assert disagreements(result, nlp.pipe(texts)) == []
    assert "ale\tIPA\tNOUN\tNN\tNumber=Sing" in result[0].lexicon


def add_rule(pattern, attributes):
    return lambda nlp: nlp.get_pipe("attribute_ruler").add([pattern], attributes)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda nlp: nlp.add_pipe("merge_noun_chunks"), "its components are"),
        (lambda nlp: nlp.get_pipe_config("parser").update(learn_tokens=True), "parser differs"),
        (lambda nlp: nlp.tokenizer.add_special_case("a b", [{"ORTH": "a b"}]), "span a space"),
        (add_rule([{"LOWER": "ale", "OP": "+"}], {"POS": "X"}), "a rule tests"),
        (add_rule([{"LOWER": {"FUZZY": "ale"}}], {"POS": "X"}), "a rule uses FUZZY"),
        (add_rule([{"LOWER": "ale"}], {"DEP": "dep"}), "a rule sets"),
        (lambda nlp: setattr(nlp.get_pipe("lemmatizer"), "overwrite", True), "a sample"),
    ],
)
def test_a_pipeline_that_would_get_other_answers_is_refused(nlp, change, reason):
    change(nlp)
    with pytest.raises(UnsupportedPipelineError, match=reason):
        FastEngine(nlp)
