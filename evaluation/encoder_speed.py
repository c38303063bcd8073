"""The time for each target token: our transformer encoder against plain `transformers` loops.

    python evaluation/encoder_speed.py CORPUS [--model NAME] [--sentences N] [--batches N]

The work is the flexibility study's: every lemma with 30 uses as a noun and as a verb, and a sample
of 100 uses of each class. A time is that of the whole work divided by the tokens of the sample.

    ours                   with an empty cache, on a random `--sentences` of the work's sentences
    per lemma, all uses    as the paper: a lemma's sentences in corpus order, sampled afterwards
    per lemma, sampled     the same loop, given only the sample
    sorted                 each sentence of the sample once, in order of length

The loops are float32 with padded batches of 32, and the first two cut sentences at 100 word pieces
as the paper's does. Each is timed on `--batches` of its batches, spread evenly over their sizes,
and scaled up by size. Loading the model is not timed.

With OMP_NUM_THREADS=1 the times are processor time, which other work on the machine hardly moves.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import torch
from transformers import AutoModel, AutoTokenizer, logging

import dsm

MIN_USES, MAX_USES = 30, 100
BATCH, PAPER_PIECES = 32, 100
# The sorted loop sorts so many of the sentences. More would hardly lessen its padding.
SORTED_POOL = 8192


class Plain:
    """The model as `transformers` runs it, on sentences of a corpus given by number."""

    def __init__(self, name: str, corpus: dsm.Corpus, device: str) -> None:
        self.corpus, self.device = corpus, device
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModel.from_pretrained(name, dtype=torch.float32).to(device)

    def tokenise(self, sentences: np.ndarray, **options: object) -> dict:
        starts = self.corpus.sentence_starts
        texts = [self.corpus.text(starts[n], starts[n + 1]).rstrip() for n in sentences]
        return self.tokenizer(texts, truncation=True, **options)

    @torch.inference_mode()
    def run(self, sentences: np.ndarray, limit: int | None = None) -> np.ndarray:
        inputs = self.tokenise(sentences, max_length=limit, padding=True, return_tensors="pt")
        return self.model(**inputs.to(self.device)).last_hidden_state.cpu().numpy()

    def seconds(self, groups: list[np.ndarray], timed: int, limit: int | None = None) -> float:
        """The time for all the groups, each in batches of its own, estimated from a few batches."""
        batches = [group[n : n + BATCH] for group in groups for n in range(0, len(group), BATCH)]
        lengths = np.minimum(np.diff(self.corpus.sentence_starts), limit or np.inf)
        sizes = np.array([len(batch) * lengths[batch].max() for batch in batches])
        chosen = np.argsort(sizes)[((np.arange(timed) + 0.5) / timed * len(sizes)).astype(int)]
        taken = sum(stopwatch(partial(self.run, batches[n], limit)) for n in chosen)
        return taken * sizes.sum() / sizes[chosen].sum()

    def vector(self, position: int) -> np.ndarray | None:
        """The mean of a token's pieces, or None if its sentence is too long to be read whole."""
        sentence = self.corpus.sentence_of(np.array([position]))
        before = self.corpus.text(self.corpus.sentence_starts[sentence[0]], position)
        start, stop = len(before), len(before + self.corpus.text(position, position + 1).rstrip())
        [offsets] = self.tokenise(sentence, return_offsets_mapping=True)["offset_mapping"]
        if len(offsets) >= self.tokenizer.model_max_length:
            return None
        return self.run(sentence)[0, [a < stop and b > start for a, b in offsets]].mean(axis=0)


def stopwatch(work: Callable[[], object]) -> float:
    clock = time.process_time if os.environ.get("OMP_NUM_THREADS") == "1" else time.perf_counter
    start = clock()
    work()
    return clock() - start


def workload(corpus: dsm.Corpus) -> tuple[dsm.Occurrences, dsm.Occurrences]:
    """All the noun and verb uses of the flexible lemmas, and the sample of them."""
    uses = dsm.find(corpus, "noun-verb")
    least = uses.counts("word").groupby("word")["count"].min()
    uses = uses.only(words=least.index[least >= MIN_USES])
    cells = pd.DataFrame({"word": uses.words.codes, "label": uses.label_codes})
    shuffled = cells.sample(frac=1, random_state=0)
    return uses, uses.take(shuffled.groupby(["word", "label"]).head(MAX_USES).index.to_numpy())


def by_lemma(uses: dsm.Occurrences) -> list[np.ndarray]:
    sentences = pd.Series(uses.corpus.sentence_of(uses.positions))
    return list(sentences.groupby(uses.words.codes).unique())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--model", default="google-bert/bert-base-uncased")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--sentences", type=int, default=512, help="on which ours is timed")
    parser.add_argument("--batches", type=int, default=4, help="on which each loop is timed")
    parser.add_argument("--checked", type=int, default=20, help="vectors to compare")
    options = parser.parse_args()

    logging.set_verbosity_error()
    corpus = dsm.Corpus(options.corpus)
    uses, sample = workload(corpus)
    homes = corpus.sentence_of(sample.positions)
    sentences = np.random.default_rng(0).permutation(np.unique(homes))
    part = sample.take(np.isin(homes, sentences[: options.sentences]))
    print(
        f"{len(np.unique(uses.words.codes)):,} lemmas, {len(uses):,} uses, "
        f"{len(sample):,} targets in {len(sentences):,} sentences"
    )

    plain = Plain(options.model, corpus, options.device)
    plain.run(sentences[:2])
    with tempfile.TemporaryDirectory() as cache:
        os.environ["DSM_VECTOR_CACHE"] = cache
        encoder = dsm.TransformerEncoder(options.model, device=options.device)
        encoder.token_vectors(sample.take([0]))
        ours = stopwatch(lambda: encoder.token_vectors(part))
        vectors = encoder.token_vectors(part)
        encoder = dsm.TransformerEncoder(options.model, device=options.device)
        warm = stopwatch(lambda: encoder.token_vectors(part))
    share = min(options.sentences / len(sentences), 1)
    pool = sentences[:SORTED_POOL]
    pool = pool[np.argsort([len(ids) for ids in plain.tokenise(pool)["input_ids"]])]
    seconds = {
        "ours": ours / share,
        "ours, from the cache": warm / share,
        "per lemma, all uses": plain.seconds(by_lemma(uses), options.batches, PAPER_PIECES),
        "per lemma, sampled": plain.seconds(by_lemma(sample), options.batches, PAPER_PIECES),
        "sorted": plain.seconds([pool], options.batches) * len(sentences) / len(pool),
    }
    for name, taken in seconds.items():
        each, ratio = 1000 * taken / len(sample), taken / seconds["ours"]
        print(f"{name:22}{each:10.2f} ms a target{ratio:10.2f} x ours")

    pairs = zip(vectors, map(plain.vector, part.positions[: options.checked]), strict=False)
    cosines = [a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs if b is not None]
    print(f"least cosine to plain transformers, of {len(cosines)}: {min(cosines):.6f}")


if __name__ == "__main__":
    main()
