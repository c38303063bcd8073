"""Truncated singular value decomposition of a sparse matrix."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

from dsm.arrays import FloatArray


@dataclass(frozen=True)
class SVD:
    """The largest singular values, descending, and their right singular vectors as columns."""

    singular_values: FloatArray
    basis: FloatArray


def truncated_svd(matrix: csr_array, dim: int, *, seed: int = 0, workers: int | None = None) -> SVD:
    """The `dim` largest singular values and their directions, or fewer if the rank is lower."""
    if min(matrix.shape) <= max(2 * dim, 500):
        _, values, directions = np.linalg.svd(matrix.toarray().astype(float), full_matrices=False)
    else:
        _, values, directions = svds(matrix, dim, random_state=seed)
    order = np.argsort(-values)[:dim]
    order = order[values[order] > 1e-6 * values.max(initial=0)]
    basis = directions[order].T
    if basis.size:
        basis = basis * np.sign(basis[np.abs(basis).argmax(axis=0), np.arange(len(order))])
    return SVD(values[order].astype(np.float32), np.ascontiguousarray(basis, dtype=np.float32))
