"""How widely a word's uses scatter within each of its usages."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from dsm.arrays import FloatArray, IntArray
from dsm.contrast.contrast import Contrast, require_labels
from dsm.contrast.usages import Usages, distance
from dsm.encoders.protocol import Encoder
from dsm.query.occurrences import Occurrences
from dsm.space.rows import unit_length

#: More uses of a label than this would take memory, and hardly change a mean distance.
MOST_COMPARED = 1000


def variation(
    uses: Occurrences,
    encoder: Encoder,
    *,
    words: str | Iterable[str] | None = None,
    min_count: int = 30,
    seed: int = 0,
    workers: int | None = None,
) -> pd.DataFrame:
    """One row for each word with `min_count` uses of every label, or for each of `words`.

    n_<label>: the number of uses. An encoder that takes a sample adds used_<label>.
    shift: 1 − cosine between the usages' prototypes, as in `shift`.
    variation_<label>: the mean Euclidean distance from a use to the mean of the uses.
    compared: the uses behind each variation. A small sample lies closer to its own mean, so every
        label is cut at random to the size of the rarest.
    note: why a value is NaN.

    >>> table = dsm.variation(uses, dsm.CountEncoder(core), words="wine")
    >>> table.columns[3:7].tolist()
    ['shift', 'variation_mass', 'variation_count', 'compared']
    """
    require_labels(uses)
    contrast = Contrast(uses, encoder, seed=seed)
    names = [f"variation_{label}" for label in uses.labels]

    def measure(usages: Usages) -> dict[str, Any]:
        directions = unit_length(usages.vectors())
        row: dict[str, Any] = {"word": usages.word, **contrast.sizes(usages), "compared": 0}
        row |= {"shift": float(distance(directions)), "note": contrast.lack(usages, directions)}
        if row["note"]:
            return row
        samples = [vectors for _, vectors in sample_tokens(usages)]
        row["compared"] = size = min(map(len, samples))
        if size < 2:
            return row | {"note": "variation needs two uses of every label"}
        return row | {name: spread(s[:size]) for name, s in zip(names, samples, strict=True)}

    rows = contrast.map(measure, contrast.choose(words, min_count), "Variation", workers)
    columns = ["word", *contrast.size_columns, "shift", *names, "compared", "note"]
    return pd.DataFrame(list(rows), columns=columns)


def spread(vectors: FloatArray) -> float:
    """The mean of ‖x − p‖ over the rows x, where p is their mean.

    >>> spread(np.array([[0.0, 0.0], [6.0, 8.0]]))
    5.0
    """
    return float(np.linalg.norm(vectors - vectors.mean(axis=0, dtype=float), axis=1).mean())


def sample_tokens(usages: Usages, most: int = MOST_COMPARED) -> list[tuple[IntArray, FloatArray]]:
    """For each label, the positions and the vectors of up to `most` uses, in random order.

    A use of which the encoder knows nothing has no vector, and is left out.
    """
    random, samples = usages.random("tokens"), []
    for label in range(usages.n_labels):
        items = random.permutation(np.flatnonzero(usages.labels == label))[:most]
        vectors = usages.encoded.take(items).pool(np.arange(len(items))[None], len(items))[0]
        known = vectors.any(axis=1)
        samples.append((usages.positions[items[known]], vectors[known]))
    return samples
