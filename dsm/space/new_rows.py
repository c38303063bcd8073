"""Counts that a user brings, lined up with the contexts of a space."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from dsm.errors import DsmError
from dsm.space.space import Space


def aligned_counts(
    counts: Space | Mapping[str, Mapping[str, float]], contexts: list[str]
) -> sparse.csr_array:
    """A row for each key and a column for each of `contexts`. Other contexts are dropped."""
    if isinstance(counts, Space):
        fitted = counts.projection
        if fitted is None or not fitted.recipe.keeps_counts:
            raise DsmError("only raw counts can be projected: build with weight='none', dim=0.")
        entries = sparse.coo_array(counts.matrix)
        labels, label, row, value = fitted.contexts, entries.col, entries.row, entries.data
    else:
        labels = [context for row in counts.values() for context in row]
        label = np.arange(len(labels))
        row = np.repeat(np.arange(len(counts)), [len(row) for row in counts.values()])
        value = np.array([count for row in counts.values() for count in row.values()], dtype=float)
    if not (np.isfinite(value) & (value >= 0)).all():
        raise DsmError("counts must be finite numbers, 0 or more.")
    column_of = {context: column for column, context in enumerate(contexts)}
    column = np.array([column_of.get(name, -1) for name in labels], dtype=np.int32)[label]
    keep = (column >= 0) & (value > 0)
    if not keep.any():
        raise DsmError(
            f"none of these contexts is in the space, which has such as '{contexts[0]}'."
        )
    shape = (len(counts), len(contexts))
    return sparse.csr_array((value[keep], (row[keep].astype(np.int32), column[keep])), shape)
