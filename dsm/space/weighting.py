"""Association measures: from how often a target meets a context to how much that says."""

from collections.abc import Callable

import numpy as np

from dsm.arrays import FloatArray

#: (counts, their targets' totals, their contexts' totals, the grand total) → weights.
#: The arrays broadcast, and a count of 0 must weigh 0.
Weight = Callable[[FloatArray, FloatArray, FloatArray, float], FloatArray]


def ppmi(counts: FloatArray, targets: FloatArray, contexts: FloatArray, total: float) -> FloatArray:
    """Positive pointwise mutual information: max(0, ln((x / Σx) / (c / N))).

    >>> ppmi(np.array([4.0, 1.0]), np.array(5.0), np.array([10.0, 90.0]), 100).round(3).tolist()
    [2.079, 0.0]
    """
    ratio = counts * total
    ratio /= targets * contexts
    return np.log(np.maximum(ratio, 1, out=ratio), out=ratio)


def raw(counts: FloatArray, targets: FloatArray, contexts: FloatArray, total: float) -> FloatArray:
    """The counts themselves."""
    return counts


WEIGHTS: dict[str, Weight] = {"ppmi": ppmi, "none": raw}
