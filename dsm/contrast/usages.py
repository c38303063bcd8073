"""A word's usages: its occurrences under each label, encoded and ready to be resampled."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar
from unicodedata import normalize

import numpy as np
from threadpoolctl import ThreadpoolController

from dsm.arrays import FloatArray, IntArray
from dsm.contrast.units import Shuffler, Units, choose_units, thin
from dsm.encoders.protocol import Encoded, Encoder
from dsm.errors import DsmError, UnknownWordError
from dsm.parallel import thread_map
from dsm.progress import task
from dsm.query.occurrences import Occurrences
from dsm.space.space import Space, unit_length

Result = TypeVar("Result")

#: The test takes a label's uses from at most so many units. More add time and little power.
TESTED_UNITS = 150


@dataclass(frozen=True)
class Usages:
    """The uses of one word, in corpus order: their positions, label codes and units."""

    word: str
    encoded: Encoded
    positions: IntArray
    labels: IntArray
    units: IntArray
    n_labels: int
    seed: int

    @property
    def sizes(self) -> IntArray:
        return np.bincount(self.labels, minlength=self.n_labels)

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own, so that no result depends on which others are asked for."""
        return np.random.default_rng([self.seed, zlib.crc32(f"{purpose} {self.word}".encode())])

    def take(self, items: IntArray) -> "Usages":
        parts = (self.positions[items], self.labels[items], self.units[items])
        return Usages(self.word, self.encoded.take(items), *parts, self.n_labels, self.seed)

    def vectors(self) -> FloatArray:
        """(labels, dim): the vector of each usage."""
        return self.encoded.pool(self.labels[None], self.n_labels)[0]

    def directions(self, groupings: IntArray) -> FloatArray:
        """(groupings, labels, dim): the usages' unit vectors, under other labellings."""
        return unit_length(self.encoded.pool(groupings, self.n_labels))

    def equal_samples(self, draws: int) -> IntArray:
        """Groupings in which each label is cut at random to the size of the rarest."""
        random, least = self.random("equal"), self.sizes.min()
        groupings = np.full((draws, len(self.labels)), -1, dtype=np.int32)
        for label in range(self.n_labels):
            members = np.flatnonzero(self.labels == label)
            for grouping in groupings:
                grouping[random.choice(members, least, replace=False)] = label
        return groupings

    def for_test(self) -> tuple["Usages", Shuffler]:
        """A seeded sample of nearly independent uses, and the shuffles that are fair to it."""
        items = thin(self.labels, self.units, TESTED_UNITS, self.random("thin"))
        sample = self.take(items)
        last, first = (
            np.searchsorted(self.units, sample.units, side) for side in ("right", "left")
        )
        return sample, Shuffler.of(sample.labels, sample.units, last - first)


def distance(directions: FloatArray) -> FloatArray:
    """1 − cosine between the unit vectors (..., labels, dim), averaged over pairs of labels."""
    pairs = combinations(np.moveaxis(directions, -2, 0), 2)
    return np.clip(1 - np.mean([np.vecdot(a, b) for a, b in pairs], axis=0, dtype=float), 0, 2)


class Contrast:
    """Occurrences under two or more labels, split by word."""

    def __init__(
        self, uses: Occurrences, encoder: Encoder, *, unit: str = "auto", seed: int = 0
    ) -> None:
        if isinstance(encoder, Space):
            raise DsmError("a space is not an encoder. Pass dsm.CountEncoder(space).")
        if seed < 0:
            raise DsmError(f"the seed must be 0 or more, not {seed}.")
        self.uses, self.seed = uses, seed
        self.units: Units = choose_units(uses.corpus, unit)
        self._encoded = encoder.encode(uses)
        words, width = uses.words, len(uses.labels)
        present = np.bincount(words.codes, minlength=len(words.values)) > 0
        row = (np.cumsum(present) - 1)[words.codes]
        self._rows = {words.values[code]: n for n, code in enumerate(np.flatnonzero(present))}
        #: (words, labels): how often each word was found with each label.
        self.counts = np.bincount(
            row * width + uses.label_codes, minlength=len(self._rows) * width
        ).reshape(-1, width)
        self._order = np.argsort(row, kind="stable")
        self._starts = np.append(0, np.cumsum(self.counts.sum(axis=1)))

    def choose(
        self, words: str | Iterable[str] | None, min_count: int, *, every_label: bool = True
    ) -> list[str]:
        """The words asked for, or else all with `min_count` uses of every label (or of any)."""
        if min_count < 1:
            raise DsmError(f"min-count must be 1 or more, not {min_count}.")
        if words is not None:
            return list(
                dict.fromkeys(map(self.known, [words] if isinstance(words, str) else words))
            )
        counts = self.counts.min(axis=1) if every_label else self.counts.max(axis=1)
        return sorted(word for word, row in self._rows.items() if counts[row] >= min_count)

    def known(self, word: str) -> str:
        """A user's word as the corpus has it: "Wine" and "wine-n" are the lemma "wine"."""
        word = normalize("NFC", word).lower()
        for candidate in (word, word[:-2] if word[-2:] in ("-n", "-v", "-j", "-r") else word):
            if candidate in self._rows or candidate in self.uses.corpus.words.values:
                return candidate
        raise UnknownWordError(f"'{word}' is not a lemma of {self.uses.corpus.path.name}.")

    def usages(self, word: str) -> Usages:
        row = self._rows.get(word)
        items = self._order[:0] if row is None else self._order[slice(*self._starts[row : row + 2])]
        positions, labels = self.uses.positions[items], self.uses.label_codes[items]
        parts = (positions, labels.astype(np.int32), self.units.of(positions))
        return Usages(word, self._encoded.take(items), *parts, len(self.uses.labels), self.seed)

    def map(
        self,
        function: Callable[[Usages], Result],
        words: list[str],
        description: str,
        workers: int | None = None,
    ) -> Iterator[Result]:
        """`function` of each word's usages, on every core."""
        # Words keep the cores busy, and BLAS's own threads would fight them for the cores.
        with task(description, len(words)) as advance, ThreadpoolController().limit(limits=1):
            for result in thread_map(lambda w: function(self.usages(w)), words, workers=workers):
                advance(1)
                yield result

    def lack(self, usages: Usages, directions: FloatArray) -> str | None:
        """Why a word's usages cannot be compared, if they cannot."""
        for label, size, direction in zip(self.uses.labels, usages.sizes, directions, strict=True):
            if not size:
                return f"no {label} uses"
            if np.isnan(direction).any():
                return f"its {label} uses have no context with any weight"
        return None


def require_labels(uses: Occurrences) -> None:
    if len(uses.labels) < 2:
        raise DsmError(
            "a contrast needs two or more labels. Give a pattern set such as mass-count, "
            "or contrast by metadata with --by."
        )


def usage_vectors(
    uses: Occurrences,
    encoder: Encoder,
    *,
    words: str | Iterable[str] | None = None,
    min_count: int = 1,
    workers: int | None = None,
) -> Space:
    """A row "word:label" for each usage with at least `min_count` uses, in the encoder's basis.

    >>> usages = dsm.usage_vectors(uses, dsm.CountEncoder(core), words="wine")
    >>> usages.keys
    ['wine:mass', 'wine:count']
    >>> usages.neighbours("wine:count", other=core, k=3).shape
    (3, 3)
    """
    contrast, core = Contrast(uses, encoder), encoder.core
    chosen = contrast.choose(words, min_count, every_label=False)
    keys, rows, sizes = [], [], []
    pooled = contrast.map(
        lambda usages: (usages.sizes, usages.vectors()), chosen, "Pooling", workers
    )
    for word, (counts, vectors) in zip(chosen, pooled, strict=True):
        for code in np.flatnonzero(counts >= min_count):
            keys.append(f"{word}:{uses.labels[code]}")
            rows.append(vectors[code])
            sizes.append(counts[code])
    matrix = np.array(rows, dtype=np.float32).reshape(len(keys), core.dim)
    return Space(keys, matrix, np.array(sizes, dtype=np.int64), core.projection, core.basis_id)
