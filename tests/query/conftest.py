"""Small corpora for the query tests."""

import pytest

from dsm.corpus.ingest import ingest

# A token is form/lemma/upos/head/deprel, then its features if it has any.
PUB = """
# newdoc id = pub
# genre = talk
I/I/PRON/2/nsubj like/like/VERB/0/root cold/cold/ADJ/4/amod beer/beer/NOUN/2/obj/Number=Sing
# genre = talk
A/a/DET/3/det cold/cold/ADJ/3/amod Beer/Beer/NOUN/4/nsubj/Number=Sing helps/help/VERB/0/root
# newdoc id = cellar
# genre = guide
Two/two/NUM/2/nummod wines/wine/NOUN/3/nsubj/Number=Plur cost/cost/VERB/0/root much/much/ADJ/3/obj
Wine/wine/NOUN/2/nsubj/Number=Sing ages/age/VERB/0/root
"""


def conllu(sketch):
    lines = []
    for line in sketch.strip().splitlines():
        if line.startswith("#"):
            lines.append(line)
            continue
        for number, token in enumerate(line.split(), 1):
            form, lemma, upos, head, deprel, feats = [*token.split("/"), "_"][:6]
            lines.append(f"{number}\t{form}\t{lemma}\t{upos}\t_\t{feats}\t{head}\t{deprel}\t_\t_")
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="session")
def corpus_of(tmp_path_factory):
    """Makes a corpus of a sketch of trees, of "tokens" or of raw "text"."""

    def make(content, format="conllu", **options):
        folder = tmp_path_factory.mktemp("query")
        text = conllu(content) if format == "conllu" else content
        (folder / "input").write_text(text, encoding="utf-8")
        return ingest(folder / "input", folder / "test.corpus", format=format, workers=1, **options)

    return make


@pytest.fixture(scope="session")
def pub(corpus_of):
    return corpus_of(PUB)
