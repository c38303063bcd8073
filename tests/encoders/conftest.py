import functools
import json
import zlib

import numpy as np
import pytest

import dsm


class Hashing:
    """A model whose vector depends on a token and the one before it, and which notes its work."""

    def __init__(self):
        self.read = []

    def embed(self, sentences, targets):
        self.read += [(tuple(s), tuple(found)) for s, found in zip(sentences, targets, strict=True)]
        return [
            self.vector(sentence[i]) + self.vector(sentence[i - 1]) / 2
            for sentence, found in zip(sentences, targets, strict=True)
            for i in found
        ]

    @staticmethod
    def vector(token):
        return np.random.default_rng(zlib.crc32(token.encode())).normal(size=8)


@pytest.fixture
def own_model():
    return Hashing()


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DSM_VECTOR_CACHE", str(tmp_path / "vectors"))
    return tmp_path / "vectors"


@pytest.fixture
def marked(ingest_text):
    """Uses from lines of tokens, in which a star marks each target: "they *fish"."""

    def marked(*lines):
        corpus = ingest_text("\n".join(lines).replace("*", ""), format="tokens")
        tokens = [token for line in lines for token in line.split(" ")]
        assert len(tokens) == len(corpus)
        positions = np.flatnonzero([token.startswith("*") for token in tokens])
        return dsm.Occurrences(corpus, positions, np.zeros_like(positions), ("marked",))

    return marked


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    """The folder of a narrow model of some type, with random weights and a real tokenizer."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

    @functools.cache
    def save(kind="bert", tokenizer="google-bert/bert-base-uncased", seed=0, **settings):
        folder = tmp_path_factory.mktemp(kind)
        pieces = transformers.AutoTokenizer.from_pretrained(tokenizer)
        pieces.save_pretrained(folder)
        sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
        sizes |= {"intermediate_size": 32, "vocab_size": len(pieces), "initializer_range": 0.3}
        sizes |= {"pad_token_id": pieces.pad_token_id}
        torch.manual_seed(seed)
        config = transformers.AutoConfig.for_model(kind, **sizes | settings)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return folder

    return save


@pytest.fixture(scope="session")
def small_elmo(tmp_path_factory):
    """The folder of an ELMo with random weights and, like the published ones, skip connections."""
    pytest.importorskip("torch")
    h5py, folder = pytest.importorskip("h5py"), tmp_path_factory.mktemp("elmo")
    lstm = {"n_layers": 2, "dim": 12, "projection_dim": 6, "use_skip_connections": True}
    cnn = {"filters": [[2, 9]], "n_highway": 0, "max_characters_per_token": 20}
    options = {"lstm": lstm | {"cell_clip": 0.5, "proj_clip": 0.4}}
    options["char_cnn"] = cnn | {"activation": "tanh"}
    (folder / "options.json").write_text(json.dumps(options))
    shapes = {"char_embed": (261, 4), "CNN/W_cnn_0": (1, 2, 4, 9), "CNN/b_cnn_0": (9,)}
    shapes |= {"CNN_proj/W_proj": (9, 6), "CNN_proj/b_proj": (6,)}
    for direction, layer in np.ndindex(2, 2):
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
        shapes |= {f"{cell}/W_0": (12, 48), f"{cell}/B": (48,), f"{cell}/W_P_0": (12, 6)}
    random = np.random.default_rng(0)
    with h5py.File(folder / "weights.hdf5", "w") as file:
        for name, shape in shapes.items():
            file[name] = random.normal(0, 0.5, shape)
    return folder
