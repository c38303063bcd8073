import numpy as np
import pytest

import dsm

TOPICS, DOCUMENTS, SENTENCES, NOUNS = 12, 500, 40, 200


@pytest.fixture(scope="session")
def topical(tmp_path_factory):
    """A corpus whose documents each have a topic, which colours both contexts and nouns.

    A sentence is one of the nouns n0, n1..., then eight contexts. "cup" and "field" stand in a
    sentence of their own kind in some documents, whatever the topic.
    """
    random, lines = np.random.default_rng(0), []
    context_odds = random.dirichlet(np.full(400, 0.1), TOPICS)
    for topic in random.integers(TOPICS, size=DOCUMENTS):
        noun_odds = random.dirichlet(np.full(NOUNS, 0.08))
        odds = 0.7 * context_odds[topic] + 0.3 * random.dirichlet(np.full(400, 0.05))
        nouns = random.choice(NOUNS, SENTENCES, p=noun_odds)
        for noun, contexts in zip(nouns, random.choice(400, (SENTENCES, 8), p=odds), strict=True):
            lines.append(" ".join([f"n{noun}", *(f"c{context}" for context in contexts)]))
        for noun, kind in [("cup", "drink"), ("field", "farm")]:
            own = [f"{kind}{n}" for n in random.integers(5, size=2)]
            lines.append(" ".join([noun, *own, *(f"c{c}" for c in random.choice(400, 6, p=odds))]))
        lines.append("")
    folder = tmp_path_factory.mktemp("topical")
    (folder / "text").write_text("\n".join(lines))
    return dsm.ingest(folder / "text", folder / "corpus", format="tokens", documents="blank-line")


@pytest.fixture(scope="session")
def encoder(topical):
    return dsm.CountEncoder(
        dsm.build(topical, context="sentence", weight="ppmi", reduce="svd", dim=30)
    )


@pytest.fixture(scope="session")
def plant(topical):
    """Uses of "cup" and of "field" as two usages of one word, "cup"."""

    def planted(n_cup, n_field, seed=0):
        found = dsm.find(topical, {"cup": '"cup"', "field": '"field"'})
        random = np.random.default_rng(seed)
        chosen = [
            random.choice(np.flatnonzero(found.label_codes == code), size, replace=False)
            for code, size in enumerate([n_cup, n_field])
        ]
        uses = found.take(np.concatenate(chosen))
        return uses.named("cup")

    return planted
