"""The space: keys, and a vector for each. It is the one way in which vectors are passed round."""

from __future__ import annotations

import difflib
import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any
from unicodedata import normalize
from uuid import uuid4

import numpy as np
import pandas as pd

from dsm.arrays import BoolArray, FloatArray, IntArray
from dsm.errors import DsmError, UnknownWordError
from dsm.space.nearest import top_k
from dsm.space.vocabulary import NUMBER_SUFFIXES
from dsm.storage import PathName

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from dsm.space.projection import Projection

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """Vectors by key, in a dense array or a sparse CSR matrix.

    frequencies: the number of tokens behind each row, where that is known.
    projection: what the space was fitted to, so that new rows can be projected.
    basis_id: the same for spaces whose vectors can be compared.

    >>> space = Space(["cat", "dog", "tax"], np.array([[3.0, 4.0], [4.0, 3.0], [0.0, -1.0]]))
    >>> round(space.similarity("cat", "dog"), 2)
    0.96
    >>> space.neighbours("cat", k=1)["neighbour"].tolist()
    ['dog']
    """

    keys: list[str]
    matrix: FloatArray | csr_array
    frequencies: IntArray | None = None
    projection: Projection | None = None
    basis_id: str = field(default_factory=lambda: uuid4().hex[:16])
    #: Where the vectors came from, for the manifest. "key" is as in a recipe, if there is none.
    sources: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.matrix.ndim != 2 or self.matrix.shape[0] != len(self.keys):
            raise DsmError(f"{len(self.keys)} keys do not fit a matrix of {self.matrix.shape}.")
        if len(self._rows) != len(self.keys):
            raise DsmError(f"the key '{Counter(self.keys).most_common(1)[0][0]}' has two rows.")

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys)

    def __contains__(self, key: str) -> bool:
        return key in self._rows or normalize("NFC", key) in self._rows

    def __getitem__(self, key: str) -> FloatArray:
        """A copy of a key's vector, as a dense array."""
        return _dense(self.matrix[[self.row(key)]])[0]

    def __repr__(self) -> str:
        return f"<Space: {self.summary()}>"

    def summary(self) -> str:
        return f"{len(self):,} rows, {self.dim:,} dimensions"

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    @property
    def columns(self) -> list[str] | None:
        """The context of each dimension, in a space that was counted and not reduced."""
        fitted = self.projection
        return fitted.contexts if fitted is not None and fitted.basis is None else None

    def info(self) -> dict[str, Any]:
        """Sizes and recipe, as `dsm info` prints them."""
        facts: dict[str, Any] = {"kind": "space", "rows": len(self), "dim": self.dim}
        if self.projection is not None:
            facts["contexts"] = len(self.projection.contexts)
            facts |= {k: v for k, v in asdict(self.projection.recipe).items() if k not in facts}
        return facts

    def row(self, key: str) -> int:
        """The number of a key's row. An unknown key is an error that names the likely ones."""
        if key in self:
            return self._rows[key if key in self._rows else normalize("NFC", key)]
        if readings := self._readings(key):
            tagged = readings[0] != key.lower()
            cause = "carry a part of speech" if tagged else "are in lower case"
            advice = f"Its keys {cause}: did you mean '{readings[0]}'?"
        elif close := difflib.get_close_matches(key, [k for k in self.keys if k[:1] == key[:1]]):
            advice = f"It may be too rare, or misspelt: the space has {', '.join(close)}."
        else:
            advice = "It may be too rare in the corpus."
        raise UnknownWordError(f"'{key}' is not in the space. {advice}")

    def rows(self, keys: Sequence[str]) -> IntArray:
        """The keys' row numbers, with a warning for each key that has no vector."""
        rows = np.array([self.row(key) for key in keys], dtype=np.intp)
        for row in rows[~(self.lengths[rows] > 0)]:
            log.warning("'%s' has no vector: none of its contexts has weight.", self.keys[row])
        return rows

    def eligible(self, pos: str | None = None) -> BoolArray:
        """The rows that can be neighbours: those with a vector and, if given, this ending."""
        eligible = self.lengths > 0
        if pos is not None:
            eligible &= self.ending_in(pos)
            if not eligible.any():
                raise DsmError(f"no key of the space ends in '-{pos}'.")
        return eligible

    def resolve(self, word: str) -> str:
        """The key that a bare word stands for: "beer" gives "beer-n", and logs that it did."""
        if word in self or not (readings := self._readings(word)):
            return self.keys[self.row(word)]
        others = f" The space also has {', '.join(readings[1:])}." if readings[1:] else ""
        log.info("Taking '%s' as '%s'.%s", word, readings[0], others)
        return readings[0]

    def similarity(self, first: str, second: str, *, other: Space | None = None) -> float:
        """The cosine of two keys, the second from `other` if given. NaN if either has no vector."""
        other = self._comparable(other)
        cosine = self.directions([first])[0] @ other.directions([second])[0].astype(np.float64)
        return float(np.clip(cosine, -1, 1))

    def directions(self, keys: Sequence[str]) -> FloatArray:
        """The keys' vectors at length 1, as dense rows. A key without a vector has NaN."""
        return unit_length(_dense(self._vectors(keys)[1]))

    def neighbours(
        self,
        words: str | Sequence[str],
        *,
        k: int = 10,
        pos: str | None = None,
        other: Space | None = None,
    ) -> pd.DataFrame:
        """The `k` keys nearest to each word by cosine: `word`, `neighbour`, `similarity`.

        pos: take only keys with this ending, such as "n".
        other: take the neighbours from another space in the same basis.

        In a sparse space, rows that share no context with a word are not its neighbours.
        """
        if k < 1:
            raise DsmError(f"the number of neighbours must be 1 or more, not {k}.")
        words = [words] if isinstance(words, str) else list(words)
        other = self._comparable(other)
        rows, vectors = self._vectors(words)
        eligible = other.lengths > 0
        if pos is not None:
            eligible &= other.ending_in(pos)
            if not eligible.any():
                raise DsmError(f"no key of the space ends in '-{pos}'.")
        scale = 1 / np.where(eligible, other.lengths, np.nan)
        found, products = top_k(vectors, other.matrix, k + 1, scale=scale)
        cosines = products / np.where(self.lengths[rows] > 0, self.lengths[rows], np.nan)[:, None]
        keep = ~np.isnan(cosines)
        if other is self:
            keep &= found != rows[:, None]
        keep &= np.cumsum(keep, axis=1) <= k
        return pd.DataFrame(
            {
                "word": [words[word] for word in np.nonzero(keep)[0].tolist()],
                "neighbour": [other.keys[row] for row in found[keep].tolist()],
                "similarity": np.clip(cosines[keep], -1, 1).astype(np.float64),
            }
        )

    def project(self, counts: Space | Mapping[str, Mapping[str, float]]) -> Space:
        """New rows in this space's basis, from their raw counts. Contexts are matched by label.

        counts: {key: {context: count}}, or a space built with `weight="none", dim=0`.
        """
        from dsm.space.new_rows import aligned_counts

        if self.projection is None:
            raise DsmError("this space was not built from counts, so it cannot project new rows.")
        matrix = aligned_counts(counts, self.projection.contexts)
        vectors = self.projection.reduce(self.projection.weigh(matrix))
        frequencies = counts.frequencies if isinstance(counts, Space) else None
        return Space(list(counts), vectors, frequencies, self.projection, self.basis_id)

    def save(self, path: PathName, *, force: bool = False) -> None:
        """Write a folder that `dsm.load` maps back into memory."""
        from dsm.space.store import save_space

        save_space(self, path, force=force)

    def ending_in(self, *suffixes: str) -> BoolArray:
        """For each row, whether its key ends in one of these parts of speech."""
        endings = tuple(f"-{suffix}" for suffix in suffixes)
        return np.array([key.endswith(endings) for key in self.keys], dtype=bool)

    @property
    def tagged(self) -> bool:
        """Whether keys end in a part of speech."""
        key = self.projection.recipe.key if self.projection else self.sources.get("key")
        return "-pos" in str(key)

    @cached_property
    def lengths(self) -> FloatArray:
        """The Euclidean length of each row. It is 0 for a key that had no informative context."""
        return _lengths(self.matrix)

    @cached_property
    def bare_words(self) -> dict[str, int]:
        """For each word, in lower case and without part of speech, the row of its first key."""
        words: dict[str, int] = {}
        tagged, numbers = self.tagged, set(NUMBER_SUFFIXES.values())
        for row, key in enumerate(self.keys):
            word, _, ending = key.rpartition("-") if tagged else (key, "", "")
            if ending not in numbers:
                words.setdefault((word or key).lower(), row)
        return words

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.keys, range(len(self.keys)), strict=True))

    def _vectors(self, keys: Sequence[str]) -> tuple[IntArray, FloatArray | csr_array]:
        rows = np.array([self.row(key) for key in keys], dtype=np.intp)
        vectors = self.matrix[rows]
        for row in rows[~(_lengths(vectors) > 0)]:
            log.warning("'%s' has no vector: none of its contexts has weight.", self.keys[row])
        return rows, vectors

    def _readings(self, word: str) -> list[str]:
        """Keys that differ from a word by case or part of speech, the most frequent first."""
        word = normalize("NFC", word)
        if word.lower() in self:
            return [word.lower()]
        if not self.tagged:
            return []
        stems = (f"{word}-", f"{word.lower()}-")
        keys = [k for k in self.keys if k.startswith(stems) and k[: k.rfind("-") + 1] in stems]
        return [key for key in keys if key.rpartition("-")[2] not in NUMBER_SUFFIXES.values()]

    def _comparable(self, other: Space | None) -> Space:
        if other is not None and other.basis_id != self.basis_id:
            raise DsmError(
                "the two spaces have different bases, so their vectors cannot be compared. "
                "Project the counts of one onto the other."
            )
        return self if other is None else other


def unit_length(vectors: FloatArray) -> FloatArray:
    """Vectors (..., dim) scaled to length 1. A zero vector has no direction, and becomes NaN."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return vectors / np.where(lengths > 0, lengths, np.nan)


def _lengths(matrix: FloatArray | csr_array) -> FloatArray:
    if isinstance(matrix, np.ndarray):
        return np.sqrt(np.vecdot(matrix, matrix))
    return np.sqrt(matrix.power(2).sum(axis=1))


def _dense(matrix: FloatArray | csr_array) -> FloatArray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
