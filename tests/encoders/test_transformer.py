import json
import shutil

import numpy as np
import pytest

import dsm

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

BERT, ROBERTA = "google-bert/bert-base-uncased", "FacebookAI/roberta-base"
XLM_R = "FacebookAI/xlm-roberta-base"
MODELS = [BERT, "google-bert/bert-base-multilingual-cased", ROBERTA, XLM_R]
LINES = ["they *fish for *fish", "*Unbelievably , the *naïveté *showed", "we *ring a bell", "*go"]


class Plain:
    """`transformers` alone, one sentence at a time, with the words already split."""

    def __init__(self, name):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = transformers.AutoModel.from_pretrained(name, use_safetensors=True)
        self.model = model.get_encoder() if model.config.is_encoder_decoder else model

    def pieces(self, text):
        return self.tokenizer(text, add_special_tokens=False)["input_ids"]

    @torch.inference_mode()
    def states(self, ids):
        output = self.model(input_ids=torch.tensor([ids]), output_hidden_states=True)
        return torch.cat(output.hidden_states).numpy()

    def targets(self, *lines):
        """(layers, pieces, dim) for each starred word, found by counting the pieces before it."""
        for line in lines:
            words = line.split(" ")
            states = self.states(self.tokenizer(line.replace("*", ""))["input_ids"])
            ends = [
                1 + len(self.pieces(" ".join(words[:n]).replace("*", "")))
                for n in range(len(words) + 1)
            ]
            yield from (states[:, ends[n] : ends[n + 1]] for n, w in enumerate(words) if "*" in w)

    def means(self, *lines):
        return np.stack([pieces.mean(axis=1) for pieces in self.targets(*lines)], axis=1)


def exact(model, **options):
    return dsm.TransformerEncoder(model, cache=False, **{"precision": "float32"} | options)


def all_layers(encoder, uses):
    return np.stack([encoded.each() for encoded in encoder.encode_layers(uses)])


@pytest.fixture(scope="module", params=MODELS)
def pair(request):
    """A published model: ours, and plain."""
    return exact(request.param), Plain(request.param)


def test_every_layer_equals_plain_transformers(pair, marked):
    encoder, plain = pair
    uses, expected = marked(*LINES), plain.means(*LINES)
    np.testing.assert_allclose(all_layers(encoder, uses), expected, atol=1e-3)
    np.testing.assert_allclose(encoder.token_vectors(uses), expected[-1], atol=1e-3)


def test_a_repeated_word_is_found_by_its_index(pair, marked):
    verb, noun = pair[0].token_vectors(marked("they *fish for *fish"))
    assert not np.allclose(verb, noun, atol=0.01)
    np.testing.assert_allclose(
        pair[0].token_vectors(marked("they fish for *fish")), [noun], 0, 1e-3
    )


@pytest.mark.parametrize("invisible", ["\u200b", "\u00ad"])
def test_a_token_without_pieces_shifts_no_other(pair, marked, invisible):
    encoder, plain = pair
    line = f"they *{invisible} *fish here"
    hidden, fish = encoder.token_vectors(marked(line))
    np.testing.assert_allclose(fish, plain.means(line.replace("*", "", 1))[-1, 0], atol=1e-3)
    assert hidden.any() == bool(plain.pieces(invisible)) or encoder.name == XLM_R


def test_a_special_token_in_the_text_is_only_text(pair, marked):
    encoder, plain = pair
    text = f"type {plain.tokenizer.sep_token} to"
    [vector] = encoder.token_vectors(marked(f"{text} *stop"))
    assert not np.allclose(vector, plain.means(f"{text} *stop")[-1, 0], atol=0.01)
    ids = plain.tokenizer(f"{text} stop", split_special_tokens=True)["input_ids"]
    ids[1:-1] = [plain.tokenizer.unk_token_id if n == ids[-1] else n for n in ids[1:-1]]
    np.testing.assert_allclose(vector, plain.states(ids)[-1, -2], atol=1e-3)


def test_the_model_reads_the_text_as_it_was_written(pair, ingest_text):
    encoder, plain = pair
    text = 'I don\'t ("really") fish.'
    uses = dsm.find(ingest_text(text), '"really"')
    inputs = plain.tokenizer(text)
    pieces = sorted({inputs.char_to_token(text.index("really") + n) for n in range(6)})
    expected = plain.states(inputs["input_ids"])[-1, pieces].mean(axis=0)
    np.testing.assert_allclose(encoder.token_vectors(uses)[0], expected, atol=1e-3)


def test_batches_that_run_side_by_side_keep_their_order(small_model, marked, monkeypatch):
    monkeypatch.setattr("dsm.encoders.neural.transformer._CPU_BATCH_PIECES", 4)
    threads, expected = torch.get_num_threads(), Plain(small_model()).means(*LINES)
    np.testing.assert_allclose(all_layers(exact(small_model()), marked(*LINES)), expected, 0, 1e-4)
    assert torch.get_num_threads() == threads


def test_bfloat16_keeps_close_to_float32(marked):
    ours = exact(BERT, precision="bfloat16").token_vectors(marked(*LINES))
    cosines = torch.cosine_similarity(*map(torch.tensor, (ours, Plain(BERT).means(*LINES)[-1])))
    assert 0.999 < cosines.min() < 1


@pytest.mark.parametrize("native", [False, True])
def test_bfloat16_is_chosen_only_where_it_is_native(small_model, marked, monkeypatch, native):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    auto, full = (exact(small_model(), precision=p, device="cpu") for p in ("auto", "float32"))
    uses = marked(*LINES)
    assert np.array_equal(auto.token_vectors(uses), full.token_vectors(uses)) != native


@pytest.mark.parametrize(("pooling", "piece"), [("first", 0), ("last", -1)])
def test_a_token_can_be_its_first_or_last_piece(small_model, marked, pooling, piece):
    expected = [pieces[2, piece] for pieces in Plain(small_model()).targets(*LINES)]
    ours = exact(small_model(), pooling=pooling, layer=2).token_vectors(marked(*LINES))
    np.testing.assert_allclose(ours, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "tokenizer", "positions"), [("bert", BERT, 512), ("roberta", ROBERTA, 514)]
)
def test_a_long_sentence_gives_each_target_a_full_window(
    small_model, marked, kind, tokenizer, positions
):
    folder = small_model(kind, tokenizer, max_position_embeddings=positions)
    words = np.random.default_rng(0).choice(["cat", "dog", "run", "the"], 1500).tolist()
    words[0], words[700], words[-1] = "*the", "*fish", "*end"
    ours, plain = exact(folder).token_vectors(marked(" ".join(words))), Plain(folder)
    ids = plain.tokenizer(" ".join(words).replace("*", ""))["input_ids"]
    for vector, target, start in zip(ours, [0, 700, 1499], [0, 508, 990], strict=True):
        states = plain.states([ids[0], *ids[1:][start : start + 510], ids[-1]])
        np.testing.assert_allclose(vector, states[-1, 1 + target - start], atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("distilbert", {}),
        ("bert", {"hidden_act": "relu"}),
        ("albert", {}),
        ("mpnet", {}),
        ("modernbert", {"max_position_embeddings": 8192}),
        ("t5", {}),
    ],
)
def test_other_architectures_equal_plain_transformers(small_model, marked, kind, settings):
    folder = small_model(kind, **settings)
    expected = Plain(folder).means(*LINES)
    np.testing.assert_allclose(all_layers(exact(folder), marked(*LINES)), expected, atol=1e-3)


def test_the_cache_tells_weights_and_poolings_apart(small_model, marked, tmp_path):
    uses, folder = marked("*unbelievably *naïveté"), tmp_path / "model"
    found = []
    for seed, pooling in [(0, "mean"), (0, "first"), (1, "first")]:
        shutil.copytree(small_model(seed=seed), folder, dirs_exist_ok=True)
        found.append(dsm.TransformerEncoder(folder, pooling=pooling).token_vectors(uses).tobytes())
    assert len(set(found)) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layer": 4}, "no layer 4"),
        ({"layer": -5}, "no layer -5"),
        ({"pooling": "max"}, "mean, first, last"),
        ({"max_uses": 0}, "1 or more"),
        ({"device": "abacus"}, "cannot use the device"),
    ],
)
def test_impossible_options_are_refused(small_model, options, message):
    with pytest.raises(dsm.DsmError, match=message):
        dsm.TransformerEncoder(small_model(), **options)


def reconfigure(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def bring_code(folder):
    (folder / "own.py").write_text("raise SystemExit('the code ran')")
    reconfigure(folder, model_type="own", auto_map={"AutoConfig": "own.Config"})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "no pickled"),
        (lambda f: (f / "model.safetensors").write_text("cut"), "cannot be loaded"),
        (lambda f: (f / "tokenizer.json").unlink(), "tokenizer"),
        (lambda f: reconfigure(f, num_hidden_layers=4), "lacks weights"),
        (bring_code, "runs no code"),
    ],
)
def test_a_model_that_is_unsafe_or_not_whole_is_refused(
    small_model, marked, tmp_path, spoil, message
):
    folder = shutil.copytree(small_model(), tmp_path / "model")
    spoil(folder)
    with pytest.raises(dsm.DsmError, match=message):
        exact(folder).encode(marked("*a"))
