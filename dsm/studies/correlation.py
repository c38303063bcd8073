"""Pearson's correlation, plain or with other variables held constant."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr

from dsm.arrays import FloatArray


class Correlation(NamedTuple):
    """r over n cases, with Fisher's 95% interval and a two-sided p."""

    n: int
    r: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan


def correlation(x: FloatArray, y: FloatArray, *controls: FloatArray) -> Correlation:
    """The correlation of what a linear fit on `controls` leaves of x and of y.

    Cases where x or y is NaN are left out. With too few cases, or no variation, r is NaN.

    >>> round(correlation(np.array([1.0, 2, 3, 4]), np.array([1.0, 3, 2, 4])).r, 2)
    0.8
    """
    known = ~np.isnan(x + y)
    n, freedom = int(known.sum()), int(known.sum()) - 2 - len(controls)
    if freedom < 2:
        return Correlation(n)
    x, y = (residuals(v[known], *(control[known] for control in controls)) for v in (x, y))
    if min(x.std(), y.std()) < 1e-9:
        return Correlation(n)
    r = np.clip(np.corrcoef(x, y)[0, 1], -1 + 1e-12, 1 - 1e-12)
    margin = ndtri(0.975) / np.sqrt(freedom - 1)
    low, high = np.tanh(np.arctanh(r) + np.array([-margin, margin]))
    p = 2 * stdtr(freedom, -abs(r) * np.sqrt(freedom / (1 - r**2)))
    return Correlation(n, *map(float, (r, low, high, p)))


def residuals(values: FloatArray, *controls: FloatArray) -> FloatArray:
    """What a least-squares fit on a constant and `controls` leaves of `values`."""
    design = np.column_stack([np.ones(len(values)), *controls])
    return values - design @ np.linalg.lstsq(design, values)[0]
