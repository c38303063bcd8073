"""Scores with their 95% intervals."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dsm.arrays import BoolArray, FloatArray

_Z = 1.959964


class Score(NamedTuple):
    score: float = np.nan
    low: float = np.nan
    high: float = np.nan
    note: str | None = None


def spearman(ours: FloatArray, ratings: FloatArray, pairs: int) -> Score:
    """Spearman's ρ, with Bonett and Wright's variance of atanh ρ: (1 + ρ²/2) / (n − 3).

    n is the number of distinct pairs, since two people's ratings of one are not independent.
    """
    if not (np.ptp(ours) and np.ptp(ratings)):
        return Score(note="the similarities or the ratings do not vary")
    rho = float(np.corrcoef(pd.Series(ours).rank(), pd.Series(ratings).rank())[0, 1])
    if pairs < 4:
        return Score(rho, note="too few pairs for an interval")
    margin = _Z * np.sqrt((1 + rho**2 / 2) / (pairs - 3))
    with np.errstate(divide="ignore"):
        return Score(rho, *np.tanh(np.arctanh(rho) + np.array([-margin, margin])).tolist())


def proportion(right: BoolArray) -> Score:
    """The share of items that are right, with Wilson's interval."""
    p, n = float(right.mean()), len(right)
    centre, margin = p + _Z**2 / (2 * n), _Z * np.sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2))
    bounds = np.array([centre - margin, centre + margin]) / (1 + _Z**2 / n)
    return Score(p, *bounds.clip(0, 1).tolist())
