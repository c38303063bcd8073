import numpy as np
import pytest

import dsm
from dsm.noun2verb.uses import Use

# Three kinds of noun, whose vectors lie in three clusters. The last of each is never trained on.
KINDS = {
    ("remove", "locatum_out", "fruit"): "peel skin shell husk core pit seed bark rind stem",
    ("hit", "instrument", "thief"): "club hammer stone cane whip bat stick rod belt bottle",
    ("cover", "locatum_on", "floor"): "carpet tile paint wax sand plank slate tar felt rug",
}


@pytest.fixture(scope="session")
def clusters():
    random = np.random.default_rng(0)
    vectors = {
        word: 3 * np.eye(8)[kind] + random.normal(0, 0.5, 8)
        for kind, ((verb, _, object), nouns) in enumerate(KINDS.items())
        for word in [verb, object, *nouns.split()]
    }
    return dsm.Space(list(vectors), np.array(list(vectors.values())))


@pytest.fixture(scope="session")
def taught():
    uses = []
    for (verb, relation, object), nouns in KINDS.items():
        *known, new = nouns.split()
        uses += [*(Use(noun, object, relation, {verb: 1}) for noun in known), Use(new)]
    return uses


@pytest.fixture(scope="session")
def small_masked_lm(tmp_path_factory):
    """The folder of a narrow BERT with random weights, its prediction head and a real tokenizer."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("masked")
    transformers.AutoTokenizer.from_pretrained("google-bert/bert-base-uncased").save_pretrained(
        folder
    )
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.BertConfig(**sizes, intermediate_size=32, initializer_range=0.3)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    return folder
