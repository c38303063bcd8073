"""The contexts that drive a shift."""

import numpy as np
import pandas as pd

from dsm.contrast.contrast import Contrast, require_labels
from dsm.contrast.destination import equal_directions
from dsm.contrast.units import thin
from dsm.corpus.shard import MAX_SENTENCE
from dsm.encoders.protocol import Encoder
from dsm.errors import DsmError
from dsm.query.occurrences import Occurrences
from dsm.space.counting import count_groups
from dsm.space.rows import unit_length
from dsm.space.vocabulary import is_content
from dsm.space.windows import spans_at

_MOST_UNITS = 1_000


def drivers(
    uses: Occurrences,
    encoder: Encoder,
    word: str,
    *,
    k: int = 10,
    unit: str = "auto",
    seed: int = 0,
) -> pd.DataFrame:
    """The `k` context words that most pull the last label away from the first, then the reverse.

    share_<label>: the share of the label's uses, one from each unit, whose sentence has the word.
    pull: the difference in share, times how far the uses with that word lean along the shift
        from the middle of the two usages. A context must be both lopsided and telling.

    It needs only a vector for each use, so it works with any encoder.

    >>> dsm.drivers(uses, dsm.CountEncoder(core), "beer", k=2).columns.tolist()
    ['word', 'label', 'context', 'share_mass', 'share_count', 'pull']
    """
    if k < 1:
        raise DsmError(f"the number of contexts must be 1 or more, not {k}.")
    require_labels(uses)
    uses = uses.only(labels=[uses.labels[0], uses.labels[-1]])
    contrast, corpus = Contrast(uses, encoder, unit=unit, seed=seed), uses.corpus
    usages = contrast.usages(contrast.known(word))
    if lack := contrast.lack(usages, unit_length(usages.vectors())):
        raise DsmError(f"'{usages.word}' has no shift: {lack}.")
    first, last = equal_directions(usages)
    sample = usages.take(thin(usages.labels, usages.units, _MOST_UNITS, usages.random("drivers")))
    each = np.arange(len(sample.labels))
    lean = np.nan_to_num(
        unit_length(sample.encoded.pool(each[None], len(each))[0]) @ (last - first)
    )
    weights = np.eye(2)[sample.labels] / sample.sizes
    lean -= (lean @ weights).mean()

    words = corpus.words
    telling = ~np.isin(words.codes, words.codes[corpus.types[usages.positions]])
    if "upos" in corpus.columns:
        telling &= is_content(corpus)
    if uses.triggers is not None:
        telling &= ~uses.triggers
    spans = spans_at(corpus, sample.positions, np.where(telling, words.codes, -1), MAX_SENTENCE)
    has = count_groups(spans, each, len(each), len(words.values)) > 0
    contexts = np.flatnonzero(has.sum(axis=0) > 1)
    has = has[:, contexts].T
    shares = has @ weights
    mean_lean = (has @ (weights.sum(axis=1) * lean)) / shares.sum(axis=1)
    gap = shares[:, 1] - shares[:, 0]

    table = pd.DataFrame(
        {"word": usages.word, "label": np.array(uses.labels)[(gap > 0).astype(int)]}
    )
    table["context"] = [words.values[code] for code in contexts]
    table[[f"share_{label}" for label in uses.labels]] = shares
    table["pull"] = gap * mean_lean
    table = table[table["pull"] > 0].sort_values(["pull", "context"], ascending=[False, True])
    sides = [table[table["label"] == label].head(k) for label in reversed(uses.labels)]
    return pd.concat(sides, ignore_index=True)
