"""Evidence from the labels of the training nouns: their frequency, and neighbours' votes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dsm.arrays import FloatArray
from dsm.noun2verb.inputs import Description, Named
from dsm.noun2verb.neighbours import Neighbours, fit_neighbours
from dsm.noun2verb.relations import RELATIONS
from dsm.noun2verb.uses import Use

# A predicted share counts as at least this much, since ridge regression can predict 0 or less.
_LEAST_SHARE = {"verbs": 0.01, "relations": 0.03}
# Makes a share about as large as the logarithms beside it, so that one learning rate suits all.
_SHARE_SCALE = 4


@dataclass(frozen=True)
class Memory:
    """What the training nouns say about one kind of label, "verbs" or "relations".

    frequencies: the number of nouns that have each label, in shares where a noun has several.
    neighbours: a regression for each view of the nouns.
    """

    kind: str
    frequencies: FloatArray
    neighbours: dict[str, Neighbours]

    def recall(self, nouns: Description) -> Named:
        """Evidence (nouns, labels)."""
        votes = {name: found.predict(nouns.views[name]) for name, found in self.neighbours.items()}
        size = len(nouns.views["vectors"])
        return _evidence(self.kind, np.tile(self.frequencies, (size, 1)), votes)


def remember(kind: str, nouns: Description, shares: FloatArray) -> tuple[Memory, Named]:
    """A memory of the nouns that have labels, and each noun's evidence from all the others.

    shares: (nouns, labels), as `label_shares` gives them.
    """
    neighbours, votes = {}, {}
    for name, view in nouns.views.items():
        neighbours[name], votes[name] = fit_neighbours(view, shares)
    frequencies = shares.sum(axis=0)
    return Memory(kind, frequencies, neighbours), _evidence(kind, frequencies - shares, votes)


def label_shares(uses: Sequence[Use], nouns: Sequence[str], verbs: Sequence[str]) -> Named:
    """For "verbs" and for "relations", (nouns, labels) with rows that sum to 1, or else to 0."""
    row_of = {noun: row for row, noun in enumerate(nouns)}
    column_of = {verb: column for column, verb in enumerate(verbs)}
    by_verb = np.zeros((len(nouns), len(verbs)), dtype=np.float32)
    by_relation = np.zeros((len(nouns), len(RELATIONS)), dtype=np.float32)
    for use in uses:
        for verb, share in use.shares.items():
            by_verb[row_of[use.target], column_of[verb]] += share
        if use.relation:
            by_relation[row_of[use.target], list(RELATIONS).index(use.relation)] += 1
    counts = {"verbs": by_verb, "relations": by_relation}
    return {k: c / np.maximum(c.sum(axis=1, keepdims=True), 1) for k, c in counts.items()}


def _evidence(kind: str, frequencies: FloatArray, votes: Named) -> Named:
    evidence = {"frequency": np.log(np.maximum(frequencies, 0) + 0.5)}
    for name, shares in votes.items():
        evidence[f"neighbours/{name}/share"] = _SHARE_SCALE * shares
        evidence[f"neighbours/{name}/log"] = np.log1p(np.maximum(shares, 0) / _LEAST_SHARE[kind])
    return evidence
