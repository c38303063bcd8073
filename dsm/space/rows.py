"""Arithmetic on the rows of a matrix that may be dense or sparse, without loading scipy."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from dsm.arrays import FloatArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Rows: TypeAlias = "FloatArray | csr_array"


def dense(rows: Rows) -> FloatArray:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def stored_like(rows: Rows, model: Rows) -> Rows:
    """The rows, dense or sparse as the model is."""
    if isinstance(model, np.ndarray):
        return dense(rows)
    from scipy.sparse import csr_array

    return csr_array(rows)


def dots(first: Rows, second: Rows) -> FloatArray:
    """The dot product of each row with its counterpart."""
    if isinstance(first, np.ndarray):
        return np.vecdot(first, second)
    return (first * second).sum(axis=1)


def lengths(rows: Rows) -> FloatArray:
    """The Euclidean length of each row."""
    return np.sqrt(dots(rows, rows))


def reciprocal(values: FloatArray) -> FloatArray:
    """1 / x, and NaN for 0: a vector of no length has no direction."""
    return 1 / np.where(values > 0, values, np.nan)


def scaled(rows: Rows, factors: FloatArray) -> Rows:
    """Each row times its own factor."""
    return stored_like(rows * factors[:, None], rows)
