"""Tests on one token, compiled for a corpus and run over a chunk of it at a time."""

from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np

from dsm.arrays import BoolArray, IntArray
from dsm.query.chunk import Bits, Chunk
from dsm.query.syntax import AllOf, AnyOf, Not, Relative, Test
from dsm.query.vocabulary import Vocabulary, table_domain

_TABLES_PER_WORD = 32


class Filters:
    """Finds the tokens that pass each of some tests. A part that they share is run once.

    Whatever depends only on a token's type, or only on its relation, is a single table.
    """

    def __init__(self, tests: Iterable[Test], vocabulary: Vocabulary) -> None:
        self._numbers: dict[Test, int] = {}
        self._look_ups: dict[str, dict[int, BoolArray]] = {"types": {}, "relations": {}}
        #: (number, test, numbers of its operands), each after its operands.
        self._steps: list[tuple[int, Test, list[int]]] = []
        self._vocabulary = vocabulary
        for test in tests:
            self.number(test)
        self._flags = {domain: _Flags(tables) for domain, tables in self._look_ups.items()}

    def number(self, test: Test) -> int:
        """The key of a test in the result of `run`."""
        if test in self._numbers:
            return self._numbers[test]
        number = self._numbers[test] = len(self._numbers)
        if domain := table_domain(test):
            self._look_ups[domain][number] = self._vocabulary.table(test)
        else:
            self._steps.append((number, test, [self.number(part) for part in _operands(test)]))
        return number

    def run(self, chunk: Chunk) -> dict[int, Bits]:
        """For each test's number, the tokens of the chunk that pass."""
        passing = dict(self._flags["types"].look_up(chunk, chunk.corpus.types))
        if self._look_ups["relations"]:
            passing.update(self._flags["relations"].look_up(chunk, chunk.corpus.deprel.codes))
        for number, test, operands in self._steps:
            passing[number] = _apply(test, [passing[operand] for operand in operands], chunk)
        return passing


class _Flags:
    """Boolean tables side by side in the bits of integers, so that one look-up serves 32."""

    def __init__(self, tables: dict[int, BoolArray]) -> None:
        self._words: list[tuple[list[int], IntArray]] = []
        for first in range(0, len(tables), _TABLES_PER_WORD):
            numbers = list(tables)[first : first + _TABLES_PER_WORD]
            octets = np.zeros((4, len(tables[numbers[0]])), dtype=np.uint8)
            for bit, number in enumerate(numbers):
                octets[bit // 8] |= tables[number].view(np.uint8) * (1 << bit % 8)
            self._words.append((numbers, np.stack(list(octets), axis=1).view("<u4").ravel()))

    def look_up(self, chunk: Chunk, codes: IntArray) -> Iterator[tuple[int, Bits]]:
        for numbers, table in self._words:
            yield from zip(numbers, chunk.look_up(table, codes, len(numbers)), strict=True)


def _operands(test: Test) -> list[Test]:
    """The parts of a test, with those that fit into one table joined."""
    if isinstance(test, Not | Relative):
        return [test.test]
    assert isinstance(test, AllOf | AnyOf)
    groups: dict[str | None, list[Test]] = {}
    for part in test.tests:
        groups.setdefault(table_domain(part), []).append(part)
    others = groups.pop(None, [])
    return others + [type(test)(tuple(g)) if len(g) > 1 else g[0] for g in groups.values()]


def _apply(test: Test, operands: list[Bits], chunk: Chunk) -> Bits:
    match test:
        case Not():
            return ~operands[0]
        case Relative("head"):
            return chunk.with_head(operands[0])
        case Relative("child"):
            return chunk.with_child(operands[0])
        case Relative(side):
            return chunk.with_neighbour(operands[0], 1 if side == "next" else -1)
    return reduce(np.bitwise_and if isinstance(test, AllOf) else np.bitwise_or, operands)
