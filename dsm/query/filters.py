"""Tests on one token, compiled for a corpus and run over a chunk of it at a time.

Only a filter's most selective part looks at every token. The other parts see just the tokens that
are still in the running, so the cost of a long rule follows its candidates, not the corpus.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from math import prod

import numpy as np

from dsm.arrays import BoolArray, IntArray
from dsm.corpus.corpus import Corpus
from dsm.query.syntax import ANY_TOKEN, AllOf, AnyOf, Not, Relative, Test, Value, walk
from dsm.query.vocabulary import Vocabulary

# The number of tokens from which a test's selectivity is estimated.
_SAMPLE = 20_000


@dataclass
class Chunk:
    """A run of whole sentences. Its tokens are counted from `start`."""

    corpus: Corpus
    start: int
    sentence_starts: IntArray
    _found: dict["Filter", IntArray] = field(default_factory=dict)
    _parents: dict["Filter", BoolArray] = field(default_factory=dict)

    def __len__(self) -> int:
        return int(self.sentence_starts[-1])

    def of(self, column: IntArray) -> IntArray:
        """This chunk's part of an array that has an entry for each token of the corpus."""
        return column[self.start : self.start + len(self)]

    def has_neighbour(self, tokens: IntArray, step: int) -> BoolArray:
        """Whether each token's sentence goes on to its right (step 1) or its left (step -1)."""
        return self._continues[max(step, 0) :].take(tokens)

    def where(self, test: "Filter") -> IntArray:
        """The tokens that pass, in order. Rules that share a test share this work."""
        if test not in self._found:
            self._found[test] = test.search(self)
        return self._found[test]

    def parents(self, test: "Filter") -> BoolArray:
        """For each token, whether it has a child that passes."""
        if test not in self._parents:
            children = self.where(test)
            offsets = self.of(self.corpus.head).take(children)
            self._parents[test] = np.zeros(len(self), dtype=bool)
            self._parents[test][(children + offsets).compress(offsets != 0)] = True
        return self._parents[test]

    @cached_property
    def _continues(self) -> BoolArray:
        continues = np.ones(len(self) + 1, dtype=bool)
        continues[self.sentence_starts] = False
        return continues


class Filter(ABC):
    #: About what share of all tokens pass.
    share: float
    #: Whether `search` is quicker than trying `holds` on every token.
    searchable = False

    @abstractmethod
    def holds(self, chunk: Chunk, tokens: IntArray) -> BoolArray:
        """For each of the tokens, whether it passes."""

    def search(self, chunk: Chunk) -> IntArray:
        """Every token that passes, in order."""
        return np.flatnonzero(self.holds(chunk, np.arange(len(chunk))))


class _LookUp(Filter):
    """A table over types or over relations, and the column of codes that indexes it."""

    searchable = True

    def __init__(self, table: BoolArray, codes: IntArray) -> None:
        self.table, self.codes = table, codes
        self.share = (np.count_nonzero(table[codes[:_SAMPLE]]) + 1) / (len(codes[:_SAMPLE]) + 1)
        # Comparing with a few codes is vectorised by the processor, and a look-up is not.
        self.few = np.flatnonzero(table).tolist() if np.count_nonzero(table) <= 8 else None

    def holds(self, chunk: Chunk, tokens: IntArray) -> BoolArray:
        return self.table.take(chunk.of(self.codes).take(tokens))

    def search(self, chunk: Chunk) -> IntArray:
        codes = chunk.of(self.codes)
        if self.few is None:
            return np.flatnonzero(self.table.take(codes))
        passing = np.zeros(len(codes), dtype=bool)
        for code in self.few:
            passing |= codes == code
        return np.flatnonzero(passing)


class _Not(Filter):
    def __init__(self, inner: Filter) -> None:
        self.inner, self.share = inner, 1 - inner.share

    def holds(self, chunk: Chunk, tokens: IntArray) -> BoolArray:
        return ~self.inner.holds(chunk, tokens)


class _AllOf(Filter):
    def __init__(self, parts: list[Filter]) -> None:
        self.parts = sorted(parts, key=lambda part: (not part.searchable, part.share))
        self.share = prod(part.share for part in parts)
        self.searchable = self.parts[0].searchable

    def holds(self, chunk: Chunk, tokens: IntArray) -> BoolArray:
        return _in_turn(self.parts, chunk, tokens, undecided=True)

    def search(self, chunk: Chunk) -> IntArray:
        tokens = chunk.where(self.parts[0])
        for part in self.parts[1:]:
            tokens = tokens.compress(part.holds(chunk, tokens))
        return tokens


class _AnyOf(Filter):
    def __init__(self, parts: list[Filter]) -> None:
        self.parts = sorted(parts, key=lambda part: (not part.searchable, -part.share))
        self.share = 1 - prod(1 - part.share for part in parts)
        self.searchable = all(part.searchable for part in parts)

    def holds(self, chunk: Chunk, tokens: IntArray) -> BoolArray:
        return _in_turn(self.parts, chunk, tokens, undecided=False)

    def search(self, chunk: Chunk) -> IntArray:
        passing = np.zeros(len(chunk), dtype=bool)
        for part in self.parts:
            passing[chunk.where(part)] = True
        return np.flatnonzero(passing)


class _Head(Filter):
    def __init__(self, inner: Filter) -> None:
        self.inner, self.share = inner, inner.share

    def holds(self, chunk: Chunk, tokens: IntArray) -> BoolArray:
        offsets = chunk.of(chunk.corpus.head).take(tokens)
        return self.inner.holds(chunk, tokens + offsets) & (offsets != 0)


class _Child(Filter):
    def __init__(self, inner: Filter) -> None:
        self.inner, self.share = inner, inner.share

    def holds(self, chunk: Chunk, tokens: IntArray) -> BoolArray:
        return chunk.parents(self.inner).take(tokens)


class _Neighbour(Filter):
    def __init__(self, inner: Filter, step: int) -> None:
        self.inner, self.share, self.step = inner, inner.share, step

    def holds(self, chunk: Chunk, tokens: IntArray) -> BoolArray:
        present = chunk.has_neighbour(tokens, self.step)
        return self.inner.holds(chunk, tokens + self.step * present) & present


def _in_turn(parts: list[Filter], chunk: Chunk, tokens: IntArray, *, undecided: bool) -> BoolArray:
    """Short-circuit "and" or "or": a part sees the tokens whose result is still `undecided`."""
    result = parts[0].holds(chunk, tokens)
    rows = np.flatnonzero(result == undecided)
    for part in parts[1:]:
        result[rows] = outcome = part.holds(chunk, tokens.take(rows))
        rows = rows.compress(outcome == undecided)
    return result


class Filters:
    """The filter for each test. Equal tests get the same one."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._compiled: dict[Test, Filter] = {}

    def __getitem__(self, test: Test) -> Filter:
        if test not in self._compiled:
            self._compiled[test] = self._compile(test)
        return self._compiled[test]

    def _compile(self, test: Test) -> Filter:
        corpus = self._vocabulary.corpus
        if domain := table_domain(test):
            codes = corpus.types if domain == "types" else corpus.deprel.codes
            return _LookUp(self._vocabulary.table(test), codes)
        match test:
            case Not(inner):
                return _Not(self[inner])
            case Relative("head", inner):
                return _Head(self[inner])
            case Relative("child", inner):
                return _Child(self[inner])
            case Relative(side, inner):
                return _Neighbour(self[inner], 1 if side == "next" else -1)
        assert isinstance(test, AllOf | AnyOf)
        parts = [self[part] for part in test.tests if not table_domain(part)]
        for domain in ("types", "relations"):
            if alike := tuple(part for part in test.tests if table_domain(part) == domain):
                parts.append(self[alike[0] if len(alike) == 1 else type(test)(alike)])
        return _AllOf(parts) if isinstance(test, AllOf) else _AnyOf(parts)


def table_domain(test: Test) -> str | None:
    """What one table for the whole test would be over: "types", "relations", or None if neither."""
    domains = set()
    for part in walk(test):
        if isinstance(part, Relative):
            return None
        if isinstance(part, Value):
            domains.add("relations" if part.column == "deprel" else "types")
        elif part == ANY_TOKEN:
            domains.add("types")
    return domains.pop() if len(domains) == 1 else None
