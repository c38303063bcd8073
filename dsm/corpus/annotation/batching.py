"""Batches of whole paragraphs, sized by their text: paragraphs differ a thousandfold in length."""

from itertools import pairwise

import numpy as np

from dsm.arrays import IntArray


def batches(starts: IntArray, size: int) -> list[tuple[int, int]]:
    """Ranges of paragraphs that span about `size`, given where each starts and the last one ends.

    >>> batches(np.array([0, 2, 5, 20, 21]), 4)
    [(0, 2), (2, 3), (3, 4)]
    """
    firsts = np.flatnonzero(np.diff(starts[:-1] // size, prepend=-1))
    return list(pairwise([*firsts.tolist(), len(starts) - 1]))
