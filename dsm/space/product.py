"""The product of a sparse matrix and a dense one."""

import numpy as np
from scipy.sparse import csr_array

from dsm.arrays import FloatArray


def multiply(sparse: csr_array, dense: FloatArray, *, workers: int | None = None) -> FloatArray:
    """`sparse @ dense` in float32."""
    return np.asarray(sparse.astype(np.float32, copy=False) @ np.asarray(dense, dtype=np.float32))
