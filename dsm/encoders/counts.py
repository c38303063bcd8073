"""The count encoder: pool the contexts of uses, weight them, and project them onto a core."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numba import njit

from dsm.arrays import FloatArray, IntArray
from dsm.corpus.corpus import Corpus
from dsm.errors import DsmError
from dsm.query.occurrences import Occurrences
from dsm.space.counting import Spans, count_groups, spans_at
from dsm.space.projection import Projection
from dsm.space.space import Space
from dsm.space.vocabulary import match_contexts

# Counts are weighted so many at a time: enough for BLAS, and few enough to stay in cache.
_BATCH_CELLS = 1 << 19


class CountEncoder:
    """Usage vectors as in the coercion paper: counts are pooled before they are weighted.

    keep_triggers: whether words such as *much* and *many*, by which the patterns told the labels
        apart, count as contexts. They would mark each usage with its own trigger.
    """

    name = "counts"
    max_uses = None

    def __init__(self, core: Space, *, keep_triggers: bool = False) -> None:
        if core.projection is None:
            raise DsmError("the count encoder needs a space that `dsm build` made from a corpus.")
        self.core, self.keep_triggers = core, keep_triggers
        self._projection = core.projection
        self._columns: WeakKeyDictionary[Corpus, IntArray] = WeakKeyDictionary()

    def core_for(self, corpus: Corpus, keys: Sequence[str] | None) -> Space:
        return self.core

    def encode(self, uses: Occurrences) -> "CountedUses":
        corpus, projection = uses.corpus, self._projection
        if corpus not in self._columns:
            self._columns[corpus] = match_contexts(corpus, projection.recipe, projection.contexts)
        columns = self._columns[corpus]
        if uses.triggers is not None and not self.keep_triggers:
            columns = np.where(uses.triggers, np.int32(-1), columns)
        return CountedUses(projection, corpus, columns, uses.positions)

    def token_vectors(self, uses: Occurrences) -> FloatArray:
        """Each use's own contexts, weighted and projected. Their mean is not the usage's vector."""
        if not len(uses):
            return np.zeros((0, self.core.dim), dtype=np.float32)
        vectors = self.encode(uses).pool(np.arange(len(uses))[None], len(uses))[0]
        return vectors.astype(np.float32, copy=False)


@dataclass(frozen=True, eq=False)
class CountedUses:
    """Uses whose contexts are read from the corpus when they are first pooled."""

    projection: Projection
    corpus: Corpus
    context_of_type: IntArray
    positions: IntArray

    def take(self, items: IntArray) -> "CountedUses":
        return replace(self, positions=self.positions[items])

    def pool(self, groups: IntArray, n_groups: int) -> FloatArray:
        if len(groups) > 1:
            return self._pool_densely(groups, n_groups)
        counts = count_groups(self._spans, groups[0], n_groups, len(self.projection.contexts))
        vectors = self.projection.reduce(self.projection.weigh(counts, workers=1), workers=1)
        return (vectors if isinstance(vectors, np.ndarray) else vectors.toarray())[None]

    def _pool_densely(self, groups: IntArray, n_groups: int) -> FloatArray:
        """Groupings of the same uses share their few contexts, so BLAS can project them."""
        columns, stream = self._own_columns
        vectors = np.zeros((len(groups) * n_groups, self.projection.dim), dtype=np.float32)
        step = max(32, _BATCH_CELLS // (n_groups * len(columns) + 1))
        for start in range(0, len(groups), step):
            batch = np.ascontiguousarray(groups[start : start + step], dtype=np.int32)
            counts = np.zeros((len(batch) * n_groups, len(columns)), dtype=np.int32)
            _tally(stream, self._spans.bounds, batch, n_groups, counts)
            weights = self.projection.weigh_dense(counts, columns)
            rows = vectors[start * n_groups :][: len(counts)]
            if self._own_basis is None:
                rows[:, columns] = weights
            else:
                np.matmul(weights, self._own_basis, out=rows)
        return vectors.reshape(len(groups), n_groups, -1)

    @cached_property
    def _spans(self) -> Spans:
        radius = self.projection.recipe.radius
        return spans_at(self.corpus, self.positions, self.context_of_type, radius)

    @cached_property
    def _own_columns(self) -> tuple[IntArray, IntArray]:
        """The columns that these uses have, and their contexts numbered among those."""
        met = np.zeros(len(self.projection.contexts), dtype=bool)
        met[self._spans.stream] = True
        return np.flatnonzero(met), (np.cumsum(met) - 1).astype(np.uint32)[self._spans.stream]

    @cached_property
    def _own_basis(self) -> FloatArray | None:
        basis = self.projection.basis
        return None if basis is None else basis[self._own_columns[0]]


@njit(cache=True, nogil=True)
def _tally(
    stream: IntArray, bounds: IntArray, groups: IntArray, n_groups: int, counts: IntArray
) -> None:
    """Add each use's contexts to the row of its group, once for each grouping."""
    for grouping in range(len(groups)):
        for use in range(len(bounds)):
            if groups[grouping, use] >= 0:
                row = counts[grouping * n_groups + groups[grouping, use]]
                for at in range(np.uint32(bounds[use, 0]), np.uint32(bounds[use, 1])):
                    row[stream[at]] += 1
