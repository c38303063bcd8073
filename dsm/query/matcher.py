"""Matching a rule: pick candidates for its target, then read outwards from all of them at once."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dsm.arrays import BoolArray, IntArray
from dsm.query.filters import Chunk, Filter, Filters
from dsm.query.syntax import Choice, Pattern, Repeat, Rule, Sequence, Token, length, walk


@dataclass(frozen=True)
class Matches:
    """Target tokens in order and, for each name, its token's position or -1."""

    targets: IntArray
    captures: dict[str, IntArray]


class Matcher:
    """A rule, compiled for a corpus."""

    def __init__(self, rule: Rule, filters: Filters) -> None:
        self._rule = rule
        # Keyed by identity, since hashing a test would walk all of it for every chunk.
        tokens = (part for part in walk(rule.pattern) if isinstance(part, Token))
        self._filters = {id(token): filters[token.test] for token in tokens}
        self._target = filters[rule.target.test]
        self._anchor, self._offsets = min(self._anchors(), key=_cost)

    def __call__(self, chunk: Chunk) -> Matches:
        """The matches in a chunk, as positions in the corpus."""
        targets = self._candidates(chunk)
        offsets: dict[str, IntArray] = {}
        for step, items in ((-1, self._rule.before), (1, self._rule.after)):
            if items:
                side = _Side(chunk, targets, step, self._filters).longest(Sequence(items))
                rows = np.flatnonzero(side.alive)
                targets = targets.take(rows)
                offsets = {n: o.take(rows) for n, o in _overlaid(side.offsets, offsets).items()}
        targets = targets + chunk.start
        captures = {name: np.where(o != 0, targets + o, -1) for name, o in offsets.items()}
        if self._rule.target.name:
            captures[self._rule.target.name] = targets
        return Matches(targets, captures)

    def _anchors(self) -> Iterable[tuple[Filter, range]]:
        """Each token that every match has, and the offsets at which its target may lie."""
        yield self._target, range(1)
        for step, items in ((1, self._rule.before[::-1]), (-1, self._rule.after)):
            for between, item in enumerate(items):
                if isinstance(item, Token):
                    least, most = length(Sequence(items[:between]))
                    yield (
                        self._filters[id(item)],
                        range(step * (least + 1), step * (most + 2), step),
                    )

    def _candidates(self, chunk: Chunk) -> IntArray:
        anchors = chunk.where(self._anchor)
        if self._offsets == range(1):
            return anchors
        margin = abs(self._offsets[-1])
        near = np.zeros(len(chunk) + 2 * margin, dtype=bool)
        for offset in self._offsets:
            near[margin + offset :][anchors] = True
        tokens = np.flatnonzero(near[margin:-margin])
        return tokens.compress(self._target.holds(chunk, tokens))


def _cost(anchor: tuple[Filter, range]) -> tuple[bool, float]:
    test, offsets = anchor
    return not test.searchable, test.share * len(offsets)


@dataclass(frozen=True)
class _Paths:
    """The candidates whose match has got equally far, and where their named tokens lie.

    An offset is counted from the target, so 0 can stand for a name that has no token.
    """

    alive: BoolArray
    offsets: dict[str, IntArray]

    def __or__(self, other: "_Paths") -> "_Paths":
        offsets = {
            name: np.where(self.alive, self.offsets.get(name, 0), other.offsets.get(name, 0))
            for name in self.offsets | other.offsets
        }
        return _Paths(self.alive | other.alive, offsets)


# Paths by the number of tokens that they have read. Those that meet are merged and never tried
# again, so no query can take exponential time.
_Frontier = dict[int, _Paths]


@dataclass(frozen=True)
class _Side:
    """Reads away from the targets: to the right if `step` is 1, to the left if it is -1."""

    chunk: Chunk
    targets: IntArray
    step: int
    filters: dict[int, Filter]

    def longest(self, pattern: Pattern) -> _Paths:
        """The candidates that have the pattern on this side, each with its longest match."""
        everyone = np.ones(len(self.targets), dtype=bool)
        frontier = self._read(pattern, {0: _Paths(everyone, {})})
        best = _Paths(~everyone, {})
        for distance in sorted(frontier):
            best = frontier[distance] | best
        return best

    def _read(self, pattern: Pattern, frontier: _Frontier) -> _Frontier:
        match pattern:
            case Token():
                moved = {d + 1: self._advance(pattern, d, paths) for d, paths in frontier.items()}
                return {distance: paths for distance, paths in moved.items() if paths.alive.any()}
            case Sequence(items):
                for item in items[:: self.step]:
                    frontier = self._read(item, frontier)
                return frontier
            case Choice(items):
                ends: _Frontier = {}
                for item in items:
                    ends = _merged(ends, self._read(item, frontier))
                return ends
            case Repeat(item, least, most):
                ends = frontier if least == 0 else {}
                for times in range(1, most + 1):
                    frontier = self._read(item, frontier)
                    if times >= least:
                        ends = _merged(frontier, ends)
                return ends

    def _advance(self, token: Token, distance: int, paths: _Paths) -> _Paths:
        rows = np.flatnonzero(paths.alive)
        last = self.targets.take(rows) + self.step * distance
        present = self.chunk.has_neighbour(last, self.step)
        alive = np.zeros_like(paths.alive)
        alive[rows] = present & self.filters[id(token)].holds(
            self.chunk, last + self.step * present
        )
        if token.name is None:
            return _Paths(alive, paths.offsets)
        here = np.full(len(alive), self.step * (distance + 1), dtype=np.int8)
        return _Paths(alive, _overlaid({token.name: here}, paths.offsets))


def _merged(first: _Frontier, second: _Frontier) -> _Frontier:
    """The paths of both. A candidate that has got equally far in each keeps the first's names."""
    met = {distance: first[distance] | second[distance] for distance in first.keys() & second}
    return first | second | met


def _overlaid(below: dict[str, IntArray], above: dict[str, IntArray]) -> dict[str, IntArray]:
    """The offsets of `above`, and those of `below` where it has none."""
    shared = {n: np.where(above[n] != 0, above[n], below[n]) for n in below.keys() & above}
    return below | above | shared
