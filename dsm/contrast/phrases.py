"""Observed vectors of phrases: what a composition model learns to predict."""

from itertools import pairwise

import numpy as np

from dsm.encoders.counts import CountEncoder
from dsm.errors import DsmError
from dsm.query.occurrences import Occurrences
from dsm.space.rows import stacked, stored_like
from dsm.space.space import Space
from dsm.space.vocabulary import word_keys

# Pooling gives dense rows, so a sparse space takes only so many values at a time.
_BATCH_VALUES = 1 << 24


def phrase_vectors(
    uses: Occurrences, core: Space, *, min_count: int = 20, keep_triggers: bool = False
) -> Space:
    """A row such as "cold-j beer-n" for each phrase found `min_count` times, in the core's basis.

    A phrase is the token that a query names and its target, as in `first:[...] @[...]`. The
    contexts of its targets are pooled, weighted and projected, as those of a usage are.

    >>> found = dsm.find(corpus, 'first:[upos="ADJ"] @[upos="NOUN"]')
    >>> phrases = dsm.phrase_vectors(found, core, min_count=1)
    >>> "cold-j coffee-n" in phrases
    True
    """
    encoder = CountEncoder(core, keep_triggers=keep_triggers)
    if len(uses.captures) != 1:
        raise DsmError(
            "a phrase's query must name one token besides its target, as in "
            '\'first:[upos="ADJ"] @[upos="NOUN"]\'.'
        )
    assert core.projection is not None
    [named], words = uses.captures.values(), word_keys(uses.corpus, core.projection.recipe)
    # The extra entry is where a token without a key looks.
    in_core = np.array([*(key in core for key in words.values), False])
    first, second = (words.codes[uses.corpus.types[at]] for at in (named, uses.positions))
    items = np.flatnonzero((named >= 0) & in_core[first] & in_core[second])
    # A token under two labels is one occurrence of its phrase.
    items = items[np.diff(uses.positions[items], prepend=-1) != 0]
    pairs = first[items].astype(np.int64) * len(words.values) + second[items]
    pairs, phrase, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    chosen = np.argsort(-counts, kind="stable")[: (counts >= min_count).sum()]
    if not len(chosen):
        raise DsmError(
            f"no phrase of the space's words reaches --min-count {min_count}: the most frequent "
            f"occurs {counts.max(initial=0)} times."
        )
    place = np.full(len(pairs), -1)
    place[chosen] = np.arange(len(chosen))
    row, encoded, parts = place[phrase], encoder.encode(uses), []
    step = max(_BATCH_VALUES // core.dim, 1)
    for start, end in pairwise([*range(0, len(chosen), step), len(chosen)]):
        inside = (start <= row) & (row < end)
        [vectors] = encoded.take(items[inside]).pool(row[None, inside] - start, end - start)
        parts.append(stored_like(vectors, core.matrix))
    codes = zip(*np.divmod(pairs[chosen], len(words.values)), strict=True)
    keys = [f"{words.values[a]} {words.values[b]}" for a, b in codes]
    return Space(keys, stacked(parts), counts[chosen], core.projection, core.basis_id)
