"""Running a pattern set over a corpus."""

from collections.abc import Iterable

import numpy as np

from dsm import progress
from dsm.arrays import IntArray
from dsm.corpus.corpus import Corpus
from dsm.parallel import thread_map
from dsm.query.filters import Chunk, Filters
from dsm.query.matcher import Matcher, Matches
from dsm.query.occurrences import Occurrences
from dsm.query.pattern_set import Patterns, PatternSet
from dsm.query.syntax import Sequence, Token, Value, columns, walk
from dsm.query.vocabulary import Vocabulary
from dsm.storage import PathName

# Small enough for a chunk's arrays to stay in the processor's cache.
CHUNK_TOKENS = 1 << 18


def find(
    corpus: Corpus | PathName, patterns: Patterns, *, workers: int | None = None
) -> Occurrences:
    """The tokens that some patterns select, each with its label.

    `patterns` is the name of a shipped set ("mass-count"), the path of a TOML file, one query
    (its label is "match"), or a mapping from each label to a query or a list of queries:

        find(corpus, {"drunk": '@[lemma="beer" & head.lemma="drink"]', "counted": '"a" @"beer"'})

    A match never crosses a sentence, and a token counts once for each label. docs/patterns.md
    describes the language.
    """
    corpus = corpus if isinstance(corpus, Corpus) else Corpus(corpus)
    pattern_set = PatternSet.load(patterns)
    rules, triggers = pattern_set.parse(corpus)
    everything = Sequence(tuple(rule.pattern for group in rules.values() for rule in group))
    for column in columns(everything) + (columns(triggers) if triggers else []):
        corpus.require(column, pattern_set.name or "the pattern")
    values = [part for part in walk(everything) if isinstance(part, Value)]
    trigger_values = (
        [part for part in walk(triggers) if isinstance(part, Value)] if triggers else []
    )
    names = [part.name for part in walk(everything) if isinstance(part, Token) and part.name]

    vocabulary = Vocabulary(corpus, values + trigger_values)
    if not pattern_set.shipped:
        vocabulary.warn_of_absent(values)
    filters = Filters(vocabulary)
    matchers = [
        (code, Matcher(rule, filters))
        for code, group in enumerate(rules.values())
        for rule in group
    ]
    positions, codes, *captured = _scan(corpus, matchers, list(dict.fromkeys(names)), workers)
    return Occurrences(
        corpus,
        positions,
        codes,
        labels=tuple(rules),
        captures=dict(zip(dict.fromkeys(names), captured, strict=True)),
        triggers=vocabulary.table(triggers) if triggers else None,
    )


def _scan(
    corpus: Corpus, matchers: list[tuple[int, Matcher]], names: list[str], workers: int | None
) -> list[IntArray]:
    """Positions, label codes, and the positions captured under each name."""

    def search(chunk: Chunk) -> tuple[int, list[IntArray]]:
        return len(chunk), _collate([(code, matcher(chunk)) for code, matcher in matchers], names)

    chunks = (Chunk(corpus, *run) for run in corpus.chunks(CHUNK_TOKENS))
    nothing = Matches(np.empty(0, dtype=np.int64), {})
    results = [_collate([(0, nothing)], names)]
    with progress.task("Matching", len(corpus)) as advance:
        for size, result in thread_map(search, chunks, workers=workers):
            results.append(result)
            advance(size)
    return [np.concatenate(arrays) for arrays in zip(*results, strict=True)]


def _collate(found: list[tuple[int, Matches]], names: Iterable[str]) -> list[IntArray]:
    """Sort by position and label. Where rules of one label share a target, the first has it."""
    positions = np.concatenate([matches.targets for _, matches in found])
    codes = np.concatenate([np.full(len(m.targets), code, dtype=np.int32) for code, m in found])
    # The rules come in order of label, so a stable sort by position sorts by label as well.
    order = np.argsort(positions, kind="stable")
    positions, codes = positions.take(order), codes.take(order)
    fresh = np.ones(len(order), dtype=bool)
    fresh[1:] = (positions[1:] != positions[:-1]) | (codes[1:] != codes[:-1])
    captures = [
        np.concatenate([m.captures.get(name, np.full(len(m.targets), -1)) for _, m in found])[order]
        for name in names
    ]
    return [array[fresh] for array in (positions, codes, *captures)]
