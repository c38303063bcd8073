"""The labels of neighbouring nouns, weighed by kernel ridge regression.

The networks learn how far to trust this evidence, so a training noun must not vote for itself.
Ridge regression gives every leave-one-out prediction, and so its own penalty, in closed form.
"""

from dataclasses import dataclass

import numpy as np

from dsm.arrays import FloatArray
from dsm.space.rows import unit_length

PENALTIES = (0.1, 0.3, 1.0, 3.0)
_SHARPNESS = 1.5


@dataclass(frozen=True)
class Neighbours:
    """Remembered nouns in one view, and the weight of each for every label."""

    centre: FloatArray
    scale: FloatArray
    points: FloatArray
    weights: FloatArray

    def predict(self, view: FloatArray) -> FloatArray:
        """(nouns, labels): about the share of each label."""
        return kernel(_placed(view, self.centre, self.scale), self.points) @ self.weights


def fit_neighbours(view: FloatArray, labels: FloatArray) -> tuple[Neighbours, FloatArray]:
    """A regression on the nouns that have labels, and its prediction for each from the others."""
    known = labels.any(axis=1)
    # Half way to whitening: the strongest dimensions of a space would otherwise decide alone.
    centre, scale = view.mean(axis=0), np.sqrt(view.std(axis=0) + 1e-3)
    points = _placed(view[known], centre, scale)
    values, basis = np.linalg.eigh(kernel(points, points))
    projected = basis.T @ labels[known]

    def solve(penalty: float) -> tuple[FloatArray, FloatArray]:
        inverse = basis / (values + penalty)
        weights = inverse @ projected
        return weights, weights / np.vecdot(inverse, basis)[:, None]

    weights, errors = min(map(solve, PENALTIES), key=lambda fit: float(np.square(fit[1]).sum()))
    neighbours = Neighbours(centre, scale, points, weights)
    predicted = labels.copy()
    predicted[known] -= errors
    predicted[~known] = neighbours.predict(view[~known])
    return neighbours, predicted


def kernel(first: FloatArray, second: FloatArray) -> FloatArray:
    """A Gaussian kernel, for points of length 1."""
    return np.exp(_SHARPNESS * (first @ second.T - 1))


def _placed(view: FloatArray, centre: FloatArray, scale: FloatArray) -> FloatArray:
    return np.nan_to_num(unit_length((view - centre) / scale))
