"""A query's values, worked out once over the distinct strings of a corpus."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property, partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsm.arrays import BoolArray, IntArray
from dsm.corpus.corpus import Column, Corpus
from dsm.corpus.schemes import is_known_relation
from dsm.parallel import thread_map
from dsm.query.regex import full_match
from dsm.query.syntax import AllOf, AnyOf, FormIsLemma, Not, Relative, Test, Value

log = logging.getLogger(__name__)

_MAX_WARNINGS = 5
# Near matches are sought among this many of the most frequent values.
_SUGGESTIBLE = 30_000


def table_domain(test: Test) -> str | None:
    """What one table for the whole test would be over: "types", "relations", or None if neither."""
    match test:
        case Value(column):
            return "relations" if column == "deprel" else "types"
        case FormIsLemma():
            return "types"
        case Relative():
            return None
        case Not(inner):
            return table_domain(inner)
    domains = {table_domain(part) for part in test.tests} or {"types"}
    return domains.pop() if len(domains) == 1 else None


class Vocabulary:
    """Tables that say which types, or which dependency relations, pass a test.

    `values` are all that will be asked about. Knowing them beforehand lets every list of words
    share one pass over a column's strings.
    """

    def __init__(self, corpus: Corpus, values: Iterable[Value], workers: int | None) -> None:
        self.corpus = corpus
        self._form_is_lemma: dict[bool, BoolArray] = {}
        grouped: dict[str, list[Value]] = defaultdict(list)
        for value in dict.fromkeys(values):
            grouped[value.attribute].append(value)
        attributes = thread_map(partial(_Attribute, corpus), grouped.values(), workers=workers)
        self._attributes = dict(zip(grouped, attributes, strict=True))

    def table(self, test: Test) -> BoolArray:
        """For each type, whether it passes; for each relation, if the test is on deprel alone."""
        assert not isinstance(test, Relative)
        match test:
            case Value():
                return self._attributes[test.attribute].tables[test]
            case FormIsLemma(ignore_case):
                return self._uninflected(ignore_case)
            case Not(inner):
                return ~self.table(inner)
            case AllOf(()):
                return np.ones(len(self.corpus.type_counts), dtype=bool)
        combine = np.logical_or if isinstance(test, AnyOf) else np.logical_and
        return reduce(combine, map(self.table, test.tests))

    def warn_of_absent(self, values: Iterable[Value]) -> None:
        """Log the values that never occur, and then the absent members of lists."""
        wholly, partly = [], []
        for value in dict.fromkeys(values):
            absent = self._attributes[value.attribute].absent(value)
            if self.table(value).any():
                # A list of relations may well name those of several schemes.
                foreign = value.column == "deprel"
                partly += [(value, t) for t in absent if not (foreign and is_known_relation(t))]
            else:
                wholly += [(value, text) for text in absent or [value.regex]]
        missing = wholly + partly
        name = self.corpus.path.name
        for value, text in missing[:_MAX_WARNINGS]:
            advice = self._attributes[value.attribute].advice(text)
            log.warning('%s="%s" never occurs in %s.%s', value.attribute, text, name, advice)
        if len(missing) > _MAX_WARNINGS:
            log.warning("%d more values never occur in %s.", len(missing) - _MAX_WARNINGS, name)

    def _uninflected(self, ignore_case: bool) -> BoolArray:
        if ignore_case not in self._form_is_lemma:
            spellings = (self._spellings(column, ignore_case) for column in ("form", "lemma"))
            self._form_is_lemma[ignore_case] = pc.equal(*spellings).to_numpy(zero_copy_only=False)
        return self._form_is_lemma[ignore_case]

    def _spellings(self, name: str, lower: bool) -> pa.Array:
        column, known = self.corpus.lexicon(name), self._attributes.get(name)
        strings = known.array if known else pa.array(column.values, pa.large_string())
        return (pc.utf8_lower(strings) if lower else strings).take(column.codes)


class _Attribute:
    """The strings of one column, or of one feature, and the values that test them."""

    def __init__(self, corpus: Corpus, values: list[Value]) -> None:
        self._corpus = corpus
        self._name, self._feature = values[0].column, values[0].feature
        self._literals = [literal for value in values for literal in value.literals or ()]
        self._has_sigma = "Σ" in "".join(self._literals).upper()
        if self._name == "deprel":
            relations = corpus.deprel.values
            self._column = Column(np.arange(len(relations)), relations)
        else:
            self._column = corpus.lexicon(self._name)
        # A bundle of features gives a string for each value of the feature, so maybe none.
        self._strings, self._owners = self._column.values, np.arange(len(self._column.values))
        if self._feature:
            found = [_features(bundle).get(self._feature, []) for bundle in self._column.values]
            self._strings = [string for strings in found for string in strings]
            self._owners = np.repeat(self._owners, [len(strings) for strings in found])
        self.array = pa.array(self._strings, pa.large_string())
        self.tables = {value: self._table(value) for value in values}

    def absent(self, value: Value) -> list[str]:
        """Those of a value's listed strings that never occur."""
        listed = value.literals or ()
        found = self._look_up(listed, ignore_case=value.ignore_case)
        return [literal for literal, rows in zip(listed, found, strict=True) if not rows]

    def advice(self, text: str) -> str:
        """A sentence that suggests what may have been meant, if there is anything to suggest."""
        if self._feature and not self._strings:
            names = sorted({name for bundle in self._column.values for name in _features(bundle)})
            return f" It has no such feature, only {', '.join(names)}."
        spellings = defaultdict(list)
        for string in self._most_frequent:
            spellings[string.lower()].append(string)
        close = get_close_matches(text.lower(), spellings, n=30, cutoff=0.7)
        # difflib rates swapped letters, the commonest slip, no higher than wrong ones.
        close.sort(key=lambda lower: sorted(lower) != sorted(text.lower()))
        if near := [f'"{string}"' for lower in close for string in spellings[lower]]:
            return f" Did you mean {' or '.join(near[:3])}?"
        few = len(self._most_frequent) <= 60
        return f" It has {', '.join(sorted(self._most_frequent))}." if few else ""

    def _table(self, value: Value) -> BoolArray:
        passing = np.zeros(len(self._column.values), dtype=bool)
        passing[self._owners[self._matches(value)]] = True
        return passing.take(self._column.codes)

    def _matches(self, value: Value) -> IntArray:
        if value.literals is None:
            matches = full_match(self.array, value.regex, ignore_case=value.ignore_case)
            return np.flatnonzero(matches)
        found = self._look_up(value.literals, ignore_case=value.ignore_case)
        return np.array([row for rows in found for row in rows], dtype=np.int64)

    def _look_up(self, literals: tuple[str, ...], *, ignore_case: bool) -> list[list[int]]:
        """For each literal, the rows of the strings that equal it."""
        folded = self._folded(pa.array(literals, pa.large_string())).to_pylist()
        return [
            [row for row in self._rows[key] if ignore_case or self._strings[row] == literal]
            for literal, key in zip(literals, folded, strict=True)
        ]

    def _folded(self, strings: pa.Array) -> pa.Array:
        lower = pc.utf8_lower(strings)
        # Greek has two lower-case sigmas, and RE2 takes them as one when it ignores case.
        return pc.replace_substring(lower, "ς", "σ") if self._has_sigma else lower

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        """For each listed word in lower case, the rows that spell it in any case."""
        folded = self._folded(self.array)
        wanted = self._folded(pa.array(self._literals, pa.large_string()))
        found = pc.indices_nonzero(pc.is_in(folded, wanted))
        rows = defaultdict(list)
        for row, key in zip(found.to_pylist(), folded.take(found).to_pylist(), strict=True):
            rows[key].append(row)
        return rows

    @cached_property
    def _most_frequent(self) -> list[str]:
        if len(self._strings) <= _SUGGESTIBLE or self._name in ("deprel", "feats"):
            return list(dict.fromkeys(self._strings))
        counts = np.bincount(self._column.codes, self._corpus.type_counts)
        return [self._strings[row] for row in np.argsort(-counts, kind="stable")[:_SUGGESTIBLE]]


def _features(bundle: str) -> dict[str, list[str]]:
    """The values of each feature in a `feats` field.

    >>> _features("Case=Acc,Dat|Number[psor]=Sing")
    {'Case': ['Acc', 'Dat'], 'Number[psor]': ['Sing']}
    """
    pairs = (feature.partition("=") for feature in bundle.split("|"))
    return {name: values.split(",") for name, equals, values in pairs if equals}
