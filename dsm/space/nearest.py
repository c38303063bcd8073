"""The rows that have the largest dot products with each query."""

from typing import Any

import numpy as np

from dsm.arrays import FloatArray, IntArray


def top_k(
    queries: Any, rows: Any, k: int, *, workers: int | None = None
) -> tuple[IntArray, FloatArray]:
    """Indices and scores of each query's `k` best rows: best first, ties by lower index."""
    dense = isinstance(rows, np.ndarray)
    scores = queries @ rows.T if dense else (queries @ rows.T).toarray()
    indices = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    scores = np.take_along_axis(scores, indices, axis=1).astype(np.float32)
    if not dense:
        indices[scores <= 0], scores[scores <= 0] = -1, np.nan
    return indices, scores
