"""What a space was fitted to, replayed on new rows of counts.

scipy and numba are imported on use, so that opening a space for a look-up stays quick.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from dsm.arrays import FloatArray, IntArray
from dsm.parallel import thread_map
from dsm.space.recipe import Recipe
from dsm.space.weighting import WEIGHTS

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BLOCK_ENTRIES = 1 << 17
# A row that keeps less of its length than this lies outside the basis: the rest is rounding.
_LEAST_KEPT = 1e-4


@dataclass(frozen=True, eq=False)
class Projection:
    """A row x of counts is weighted with the core's column sums, then multiplied by V.

    contexts: the label of each column.
    context_totals: the core's column sums c. Their sum is N.
    basis: V, (contexts, dimensions), or None in a space that is not reduced.
    """

    recipe: Recipe
    contexts: list[str]
    context_totals: IntArray
    basis: FloatArray | None = None
    singular_values: FloatArray | None = None

    @property
    def dim(self) -> int:
        return len(self.contexts) if self.basis is None else self.basis.shape[1]

    def fingerprint(self) -> str:
        """A name that two projections share only if their vectors can be compared."""
        digest = hashlib.sha256(json.dumps([asdict(self.recipe), self.contexts]).encode())
        digest.update(self.context_totals.tobytes())
        if self.basis is not None:
            digest.update(np.ascontiguousarray(self.basis).data)
        return digest.hexdigest()[:16]

    def weigh(self, counts: csr_array, *, workers: int | None = None) -> csr_array:
        """Weighted rows in float32, or in float64 if they are to stay exact counts."""
        from scipy.sparse import csr_array, vstack

        dtype = np.float64 if (self.recipe.weight, self.recipe.dim) == ("none", 0) else np.float32

        def weigh_rows(rows: tuple[int, int]) -> csr_array:
            block = counts[rows[0] : rows[1]]
            targets = np.repeat(block.sum(axis=1).astype(np.float64), np.diff(block.indptr))
            weights = self._weights(block.data.astype(np.float64), targets, block.indices)
            block = csr_array((weights.astype(dtype), block.indices, block.indptr), block.shape)
            block.eliminate_zeros()
            return block

        cuts = np.searchsorted(counts.indptr, np.arange(0, counts.nnz, _BLOCK_ENTRIES))
        blocks = pairwise(np.unique([0, *cuts, counts.shape[0]]))
        return vstack(list(thread_map(weigh_rows, blocks, workers=workers)), format="csr")

    def reduce(self, weighted: csr_array, *, workers: int | None = None) -> FloatArray | csr_array:
        """X·V, or X itself in a space that is not reduced."""
        if self.basis is None:
            return weighted
        from dsm.space.product import multiply

        vectors = multiply(weighted, self.basis, workers=workers)
        # No row is shorter than its first weight, so this bound never drops a row wrongly.
        first = weighted.data.take(weighted.indptr[:-1], mode="clip") if weighted.nnz else 0
        vectors[np.einsum("ij,ij->i", vectors, vectors) < (_LEAST_KEPT * first) ** 2] = 0
        return vectors

    def weigh_dense(self, counts: IntArray, columns: IntArray) -> FloatArray:
        """Weights in float32 for dense rows that hold the counts of only some columns."""
        totals = np.maximum(counts.sum(axis=-1, keepdims=True), 1).astype(np.float32)
        return self._weights(counts.astype(np.float32), totals, columns)

    def _weights(self, counts: FloatArray, targets: FloatArray, columns: IntArray) -> FloatArray:
        contexts = self._divisors[columns].astype(counts.dtype, copy=False)
        return WEIGHTS[self.recipe.weight](counts, targets, contexts, self._total)

    @cached_property
    def _total(self) -> float:
        return float(self.context_totals.sum())

    @cached_property
    def _divisors(self) -> FloatArray:
        # A context that the core never met says nothing, and must not divide by zero.
        return np.where(self.context_totals > 0, self.context_totals, np.inf)
