"""How far a word's meaning moves between its usages, and how far it would by chance."""

import logging
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from dsm.arrays import FloatArray
from dsm.contrast.controls import (
    UNTESTABLE,
    check_permutations,
    expected_shift,
    margin_of_error,
    q_values,
    shift_p_value,
)
from dsm.contrast.usages import Contrast, Usages, distance, require_labels
from dsm.encoders.protocol import Encoder
from dsm.query.occurrences import Occurrences
from dsm.space.space import unit_length

log = logging.getLogger(__name__)

_CONTROLS = ["expected", "excess", "low", "high", "p", "q", "specific", "units", "unit"]


def shift(
    uses: Occurrences,
    encoder: Encoder,
    *,
    words: str | Iterable[str] | None = None,
    min_count: int = 10,
    controls: bool = True,
    permutations: int = 999,
    unit: str = "auto",
    seed: int = 0,
    workers: int | None = None,
) -> pd.DataFrame:
    """One row for each word with `min_count` uses of every label, or for each of `words`.

    n_<label>: the number of uses.
    shift: 1 − cosine between the usages; with more than two labels, the mean over pairs.
    expected, excess: the shift if the labels had fallen by chance, and shift − expected.
    low, high: a 95% interval for the excess.
    p, q: the permutation test, and the false discovery rate among the words listed. No p is
        below 1 / (permutations + 1).
    specific: the shift once the offset that the contrast gives to the average word is taken out.
    units, unit: the independent stretches of text that have the word, and what they are.
    note: why a value is NaN.

    Rows are sorted by excess. With `controls=False` there is only the shift, and they go by that.

    >>> table = dsm.shift(uses, dsm.CountEncoder(core), words=["wine", "beer"])
    >>> table.columns[:6].tolist()
    ['word', 'n_mass', 'n_count', 'shift', 'expected', 'excess']
    """
    require_labels(uses)
    check_permutations(permutations)
    contrast = Contrast(uses, encoder, unit=unit, seed=seed)
    chosen = contrast.choose(words, min_count)
    if not chosen:
        log.warning(
            "No word has %d uses of every label (--min-count). The most that one has is %d.",
            *(min_count, contrast.counts.min(axis=1).max(initial=0)),
        )
    offsets = _average_offsets(contrast, min_count, workers) if controls else None
    sizes = [f"n_{label}" for label in uses.labels]

    def measure(usages: Usages) -> dict[str, Any]:
        directions = unit_length(usages.vectors())
        row = {"word": usages.word, **dict(zip(sizes, usages.sizes.tolist(), strict=True))}
        row |= {"shift": float(distance(directions)), "note": contrast.lack(usages, directions)}
        row |= {"units": len(np.unique(usages.units)), "unit": contrast.units.name}
        if controls and not row["note"]:
            row |= _controlled(usages, row["shift"], permutations)
            if offsets is not None:
                row["specific"] = float(distance(unit_length(directions - offsets)))
            elif not row["note"]:
                row["note"] = f"too few words have {min_count} uses a label for an average offset"
        return row

    columns = ["word", *sizes, "shift", *(_CONTROLS if controls else []), "note"]
    table = pd.DataFrame(list(contrast.map(measure, chosen, "Shifts", workers)), columns=columns)
    if controls:
        table["q"] = q_values(table["p"].to_numpy(dtype=float))
        table.attrs = describe_test(contrast, permutations)
    order = ["excess", "shift"] if controls else ["shift"]
    return table.sort_values(order, ascending=False, kind="stable", ignore_index=True)


def describe_test(contrast: Contrast, permutations: int) -> dict[str, Any]:
    """Log and return what a reader needs in order to judge the p-values."""
    facts = {"unit": contrast.units.name, "units": len(contrast.units)}
    facts["smallest_p"] = 1 / (permutations + 1)
    log.info("Unit of the test: %s (%d in the corpus). No p can be below %.2g.", *facts.values())
    return facts


def _controlled(usages: Usages, observed: float, permutations: int) -> dict[str, Any]:
    expected, margin = expected_shift(usages), margin_of_error(usages)
    excess, p = observed - expected, shift_p_value(usages, permutations)
    row = {"expected": expected, "excess": excess, "low": excess - margin, "high": excess + margin}
    if np.isnan([excess, p]).any():
        return row | {"p": p, "note": UNTESTABLE}
    return row | {"p": p, "note": "too few units for an interval" if np.isnan(margin) else None}


def _average_offsets(contrast: Contrast, min_count: int, workers: int | None) -> FloatArray | None:
    """(labels, dim): where each usage lies from the centre of its word's, on average over words.

    It takes every frequent word, so that a word's result is the same whichever are listed.
    """

    def offsets(usages: Usages) -> FloatArray:
        directions = unit_length(usages.vectors()).astype(np.float64)
        return directions - directions.mean(axis=0)

    total, words = np.zeros(()), 0
    for offset in contrast.map(offsets, contrast.choose(None, min_count), "Offset", workers):
        if not np.isnan(offset).any():
            total, words = total + offset, words + 1
    return total / words if words > 1 else None
