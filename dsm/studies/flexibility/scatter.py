"""A lemma's uses on their first two principal components: the paper's Figure 2."""

import numpy as np
import pandas as pd

from dsm.arrays import FloatArray
from dsm.contrast.contrast import Contrast
from dsm.contrast.usages import Usages
from dsm.contrast.variation import sample_tokens
from dsm.encoders.protocol import Encoder
from dsm.query.occurrences import Occurrences

_COLUMNS = ["word", "class", "pc1", "pc2", "explained", "form", "sentence"]
_MOST_PLOTTED = 200


def scatter(uses: Occurrences, encoder: Encoder, *, seed: int) -> pd.DataFrame:
    """A row for each use. Each word has its own plane, with `explained` of its variance."""
    corpus, contrast = uses.corpus, Contrast(uses, encoder, seed=seed)

    def points(usages: Usages) -> list[tuple[object, ...]]:
        by_label, vectors = zip(*sample_tokens(usages, _MOST_PLOTTED), strict=True)
        positions = np.concatenate(by_label)
        if not len(positions):
            return []
        labels = np.repeat(uses.labels, [len(group) for group in by_label]).tolist()
        plane, explained = principal_plane(np.concatenate(vectors))
        forms = corpus.lexicon("form")[corpus.types[positions]]
        starts = corpus.sentence_starts
        texts = [corpus.text(starts[n], starts[n + 1]) for n in corpus.sentence_of(positions)]
        return [
            (usages.word, label, *point, explained, form, text.strip())
            for label, point, form, text in zip(labels, plane, forms, texts, strict=True)
        ]

    words = contrast.choose(None, 1, every_label=False)
    rows = [row for word in contrast.map(points, words, "Plotting") for row in word]
    return pd.DataFrame(rows, columns=_COLUMNS)


def principal_plane(vectors: FloatArray) -> tuple[FloatArray, float]:
    """The rows' first two principal components, and the share of the variance that they have.

    >>> plane, explained = principal_plane(np.array([[1.0, 1], [1, 1], [4, 5]]))
    >>> plane[:, 0].round(2).tolist(), round(explained, 2)
    ([-1.67, -1.67, 3.33], 1.0)
    """
    left, values, _ = np.linalg.svd(vectors - vectors.mean(axis=0, dtype=float), False)
    values[values < 1e-6 * values[0]] = 0  # or a chart would spread rounding errors over an axis
    plane = np.zeros((len(vectors), 2))
    plane[:, : len(values)] = left[:, :2] * values[:2]
    # A component's sign is arbitrary, so its farthest point is made positive.
    plane *= np.sign(plane[np.abs(plane).argmax(axis=0), [0, 1]])
    total = np.sum(values**2)
    return plane, float(np.sum(values[:2] ** 2) / total) if total else np.nan
