"""Counting the contexts of targets.

Contexts are the other tokens within a radius of the target, in its sentence. A token is not its
own context, though another token of the same word is. A word that occurs twice counts twice.
Tokens that are not contexts keep their places, so a window does not close up over them.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numba import njit
from scipy import sparse

from dsm.arrays import IntArray
from dsm.corpus.corpus import Corpus
from dsm.corpus.shard import MAX_SENTENCE
from dsm.parallel import thread_map, worker_count
from dsm.progress import task
from dsm.space.instructions import prefetch, trailing_zeros
from dsm.space.vocabulary import Targets

CHUNK_TOKENS = 1 << 25
_ROW_BLOCKS = 48


@dataclass(frozen=True)
class Spans:
    """Each target token's contexts, as a span of one stream of context columns.

    bounds: (tokens, 3), where its span starts and stops, and its own place there or -1.
    """

    stream: IntArray
    bounds: IntArray


def count_contexts(
    corpus: Corpus,
    targets: Targets,
    context_of_type: IntArray,
    n_contexts: int,
    radius: int,
    *,
    chunk_tokens: int = CHUNK_TOKENS,
    workers: int | None = None,
) -> sparse.csr_array:
    """The (targets, contexts) matrix of counts, in int64. The corpus is read a chunk at a time."""
    # Work follows frequency in frequent rows and the number of rows in rare ones.
    cost = np.cumsum(targets.frequencies**0.75)
    cuts = np.searchsorted(cost, np.linspace(0, cost[-1], _ROW_BLOCKS, endpoint=False))
    blocks = list(pairwise(np.unique([*cuts, len(cost)])))
    counts = [_no_counts(stop - start, n_contexts) for start, stop in blocks]
    table = np.column_stack([context_of_type, *targets.of_type])

    def add_chunk(types: IntArray, sentences: IntArray) -> None:
        spans, row_starts = _index(types, sentences, table, len(cost), radius, workers)

        def add_block(block: int) -> sparse.csr_array:
            start, stop = blocks[block]
            return _add_rows(counts[block], spans, row_starts[start : stop + 1])

        for block, added in enumerate(thread_map(add_block, range(len(blocks)), workers=workers)):
            counts[block] = added
            advance(len(types) / len(blocks))

    with task("Counting", len(corpus)) as advance:
        for first, sentences in corpus.chunks(chunk_tokens):
            add_chunk(corpus.types[first : first + sentences[-1]], sentences)
    return sparse.vstack(counts, format="csr")


def spans_at(corpus: Corpus, positions: IntArray, context_of_type: IntArray, radius: int) -> Spans:
    """The contexts of the tokens at some positions. Their spans lie end to end, without them."""
    sentences = corpus.sentence_of(positions)
    starts = np.maximum(corpus.sentence_starts[sentences], positions - radius)
    stops = np.minimum(corpus.sentence_starts[sentences + 1], positions + radius + 1)
    return Spans(*_gather(corpus.types, context_of_type, starts, stops, positions))


def count_groups(
    spans: Spans, groups: IntArray, n_groups: int, n_contexts: int
) -> sparse.csr_array:
    """The (groups, contexts) counts of tokens that each belong to a group, or to none (-1)."""
    order = np.argsort(groups, kind="stable")
    row_starts = np.searchsorted(groups[order], np.arange(n_groups + 1))
    ordered = Spans(spans.stream, spans.bounds[order])
    return _add_rows(_no_counts(n_groups, n_contexts), ordered, row_starts)


def _index(
    types: IntArray,
    sentences: IntArray,
    table: IntArray,
    n_rows: int,
    radius: int,
    workers: int | None,
) -> tuple[Spans, IntArray]:
    """An inverted index of a chunk: spans grouped by row, and where each row's spans start.

    It is a counting sort, with a part of the chunk for each worker. `table` has each type's
    context column and then its rows, so that a token costs one look-up.
    """
    cuts = np.linspace(0, len(sentences) - 1, worker_count(workers) + 1).astype(np.int64)
    parts = [sentences[first : last + 1] for first, last in pairwise(cuts)]

    def measure(part: IntArray) -> IntArray:
        return _row_sizes(types[part[0] : part[-1]], table, n_rows)

    sizes = np.array(list(thread_map(measure, parts, workers=workers)))
    row_starts = np.append(0, np.cumsum(sizes.sum(axis=0)))
    cursors = row_starts[:-1] + np.cumsum(sizes, axis=0) - sizes
    spans = Spans(np.empty(len(types), np.int32), np.empty((row_starts[-1], 3), np.int32))

    def place(part: int) -> None:
        _place_spans(types, parts[part], table, radius, cursors[part], spans.stream, spans.bounds)

    list(thread_map(place, range(len(parts)), workers=workers))
    return spans, row_starts


def _no_counts(rows: int, columns: int) -> sparse.csr_array:
    return sparse.csr_array((rows, columns), dtype=np.int64)


def _add_rows(counts: sparse.csr_array, spans: Spans, row_starts: IntArray) -> sparse.csr_array:
    data, columns, indptr = _accumulate(
        *(counts.data, counts.indices, counts.indptr, counts.shape[1]),
        *(spans.stream, spans.bounds, row_starts),
    )
    # scipy would widen the columns to match a 64-bit indptr.
    indptr = indptr.astype(sparse.get_index_dtype(maxval=len(data)))
    return sparse.csr_array((data, columns, indptr), shape=counts.shape)


@njit(cache=True, nogil=True)
def _row_sizes(types: IntArray, table: IntArray, n_rows: int) -> IntArray:
    sizes = np.zeros(n_rows + 1, np.int64)  # the extra entry is where -1 counts
    for token in types:
        for layer in range(1, table.shape[1]):
            sizes[table[token, layer]] += 1
    return sizes[:n_rows]


@njit(cache=True, nogil=True)
def _place_spans(
    types: IntArray,
    sentence_starts: IntArray,
    table: IntArray,
    radius: int,
    cursors: IntArray,
    stream: IntArray,
    bounds: IntArray,
) -> None:
    """Write some sentences' contexts to the stream, and each token's span at its row's cursor."""
    place = np.empty(MAX_SENTENCE + 1, np.int32)  # where each token's context is, or would be
    place[0] = sentence_starts[0]
    for sentence in range(len(sentence_starts) - 1):
        tokens = types[sentence_starts[sentence] : sentence_starts[sentence + 1]]
        for at in range(len(tokens)):
            context = table[tokens[at], 0]
            stream[place[at]] = context
            place[at + 1] = place[at] + (context >= 0)
        for at in range(len(tokens)):
            for layer in range(1, table.shape[1]):
                row = table[tokens[at], layer]
                if row >= 0:
                    entry = cursors[row]
                    cursors[row] += 1
                    bounds[entry, 0] = place[max(0, at - radius)]
                    bounds[entry, 1] = place[min(len(tokens), at + radius + 1)]
                    bounds[entry, 2] = place[at] if place[at + 1] > place[at] else -1
        place[0] = place[len(tokens)]


@njit(cache=True, nogil=True)
def _gather(
    types: IntArray, context_of_type: IntArray, starts: IntArray, stops: IntArray, own: IntArray
) -> tuple[IntArray, IntArray]:
    room = 1
    for token in range(len(own)):
        room += stops[token] - starts[token]
    stream = np.empty(room, np.int32)
    bounds = np.empty((len(own), 3), np.int32)
    size = 0
    for token in range(len(own)):
        bounds[token, 0] = size
        for at in range(starts[token], stops[token]):
            stream[size] = context_of_type[types[at]]
            size += (stream[size] >= 0) & (at != own[token])
        bounds[token, 1] = size
        bounds[token, 2] = -1
    return stream[:size], bounds


@njit(cache=True, nogil=True)
def _accumulate(
    old_counts: IntArray,
    old_columns: IntArray,
    old_indptr: IntArray,
    n_contexts: int,
    stream: IntArray,
    bounds: IntArray,
    row_starts: IntArray,
) -> tuple[IntArray, IntArray, IntArray]:
    """Add spans to CSR rows, one row at a time in a dense accumulator that stays in cache.

    A bitmap marks the columns that a row has touched. Reading it back gives them in order, so
    there is no hash table and no sort.
    """
    n_rows = len(row_starts) - 1
    room = 0
    for row in range(n_rows):
        most = old_indptr[row + 1] - old_indptr[row]
        for entry in range(row_starts[row], row_starts[row + 1]):
            most += bounds[entry, 1] - bounds[entry, 0]
            if most >= n_contexts:
                break
        room += min(most, n_contexts)
    counts, columns = np.empty(room, np.int64), np.empty(room, np.int32)
    indptr = np.zeros(n_rows + 1, np.int64)

    totals = np.zeros(n_contexts, np.int64)
    touched = np.zeros(n_contexts // 64 + 1, np.int64)
    size = 0
    for row in range(n_rows):
        for old in range(old_indptr[row], old_indptr[row + 1]):
            column = np.uint32(old_columns[old])
            totals[column] = old_counts[old]
            touched[column >> 6] |= 1 << (column & 63)
        last = row_starts[row + 1]
        for entry in range(row_starts[row], last):
            prefetch(stream, bounds[min(entry + 8, row_starts[-1] - 1), 0])
            for at in range(np.uint32(bounds[entry, 0]), np.uint32(bounds[entry, 1])):
                column = np.uint32(stream[at])
                totals[column] += 1
                touched[column >> 6] |= 1 << (column & 63)
            if bounds[entry, 2] >= 0:
                totals[stream[bounds[entry, 2]]] -= 1
        for word in range(len(touched)):
            bits = touched[word]
            if bits:
                touched[word] = 0
                while bits:
                    found = word * 64 + trailing_zeros(bits)
                    bits &= bits - 1
                    columns[size], counts[size] = found, totals[found]
                    size += totals[found] > 0
                    totals[found] = 0
        indptr[row + 1] = size
    return counts[:size], columns[:size], indptr
