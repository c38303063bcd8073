"""A space as a step of a scikit-learn pipeline."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin

from dsm.errors import DsmError
from dsm.space.formats.labels import column_labels
from dsm.space.rows import Rows, reciprocal, scaled
from dsm.space.space import Space

log = logging.getLogger(__name__)


class SpaceVectorizer(TransformerMixin, BaseEstimator):
    """Turns each text, a list of words or a string to split, into the mean of its words' vectors.

    A bare word stands for its most frequent key, and unknown words are left out. A text with no
    known word is NaN, for an imputer to fill, or an empty row if the space is sparse.

    >>> dsm.SpaceVectorizer(core).fit_transform(["cold beer", ["wine-n"]]).shape
    (2, 30)
    """

    def __init__(self, space: Space) -> None:
        self.space = space

    def fit(self, texts: object, y: object = None) -> Self:
        return self

    def transform(self, texts: Iterable[str | Sequence[str]]) -> Rows:
        if isinstance(texts, str):
            raise DsmError("expected several texts. Put a single one in a list.")
        space, rows, starts = self.space, [], [0]
        found: dict[str, int] = {}
        for text in texts:
            for word in text.split() if isinstance(text, str) else text:
                if (row := found.get(word)) is None:
                    row = found[word] = self._row(word)
                if row >= 0:
                    rows.append(row)
            starts.append(len(rows))
        sizes = np.diff(starts).astype(np.float32)
        if not sizes.all():
            log.warning("%d of the texts have no word of the space.", (sizes == 0).sum())
        counts = csr_array((np.ones(len(rows), np.float32), rows, starts), (len(sizes), len(space)))
        return scaled(counts @ space.matrix, reciprocal(sizes))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(column_labels(self.space), dtype=object)

    def _row(self, word: str) -> int:
        key = self.space.key_for(word)
        return -1 if key is None else self.space.row(key)

    def __sklearn_clone__(self) -> Self:
        # A space never changes, so cross-validation need not copy it.
        return type(self)(self.space)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
