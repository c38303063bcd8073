import json

import numpy as np
import pytest
from scipy.special import expit

import dsm

pytest.importorskip("torch")
h5py = pytest.importorskip("h5py")


def test_the_top_layer_equals_the_reference_implementation(shared, marked):
    folder = shared / "elmo"
    # The reference carries its state through a stream, so only first sentences start as ours do.
    streams = json.loads((folder / "lm_embeddings_sentences.json").read_text())
    uses = marked(*(" ".join(f"*{token}" for token in stream[0].split()) for stream in streams))
    expected = []
    for stream in range(len(streams)):
        with h5py.File(folder / f"lm_embeddings_{stream}.hdf5") as file:
            expected.append(np.hstack(file["0"][()]))
    encoder = dsm.ElmoEncoder(folder / "options.json", folder / "lm_weights.hdf5")
    np.testing.assert_allclose(encoder.token_vectors(uses), np.vstack(expected), atol=1e-5)


def by_hand(weights, tokens):
    """(layers, tokens, dim) for `small_elmo`, one token at a time."""

    def embed(characters):
        letters = weights["char_embed"][()][[258, *characters[:18], 259, *[260] * 18][:20]]
        filters = weights["CNN/W_cnn_0"][0]
        features = (letters[:-1] @ filters[0] + letters[1:] @ filters[1]).max(axis=0)
        features = np.tanh(features + weights["CNN/b_cnn_0"])
        return features @ weights["CNN_proj/W_proj"] + weights["CNN_proj/b_proj"]

    def lstm(direction, layer, inputs):
        own = weights[f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"]
        state, cell = np.zeros(6), np.zeros(12)
        for vector in inputs:
            i, j, f, o = np.split(np.append(vector, state) @ own["W_0"] + own["B"], 4)
            cell = np.clip(expit(f + 1) * cell + expit(i) * np.tanh(j), -0.5, 0.5)
            state = np.clip(expit(o) * np.tanh(cell) @ own["W_P_0"], -0.4, 0.4)
            yield state

    words, halves = np.array([embed(c) for c in [[256], *map(str.encode, tokens), [257]]]), []
    for direction, step in enumerate([1, -1]):
        first = np.array(list(lstm(direction, 0, words[::step])))
        second = first + list(lstm(direction, 1, first))
        halves.append([words, first[::step], second[::step]])
    return np.concatenate(halves, axis=2)[:, 1:-1]


def test_all_layers_with_skips_and_clipping_equal_a_plain_loop(small_elmo, marked):
    lines = ["the *Donaudampfschifffahrtsgesellschaft sails *über it", "*go", "we can *go"]
    layers = dsm.ElmoEncoder(small_elmo).encode_layers(marked(*lines))
    with h5py.File(small_elmo / "weights.hdf5") as weights:
        expected = [
            by_hand(weights, line.replace("*", "").split())[:, ["*" in t for t in line.split()]]
            for line in lines
        ]
    np.testing.assert_allclose([e.each() for e in layers], np.hstack(expected), atol=1e-5)


def test_files_that_are_not_one_model_are_refused(small_elmo, tmp_path):
    with pytest.raises(dsm.DsmError, match="has 0 files named"):
        dsm.ElmoEncoder(tmp_path)
    options = json.loads((small_elmo / "options.json").read_text())
    options["char_cnn"]["n_highway"] = 1
    (tmp_path / "options.json").write_text(json.dumps(options))
    with pytest.raises(dsm.DsmError, match="not the options and weights of one"):
        dsm.ElmoEncoder(tmp_path / "options.json", small_elmo / "weights.hdf5")
