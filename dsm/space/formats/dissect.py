"""DISSECT's matrices: .sm has a row, a column and a value a line, and .dm a whole row."""

from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from xopen import xopen

from dsm.arrays import IntArray
from dsm.parallel import thread_map
from dsm.space.formats.labels import (
    column_labels,
    escaped,
    foreign_space,
    read_labels,
    reading,
    unescaped,
)
from dsm.space.formats.word_vectors import joined_lines, read_word_vectors, text_blocks
from dsm.space.space import Space

_ENTRIES_PER_BLOCK = 1 << 18


def read_dm(path: Path) -> Space:
    """As in DISSECT, a .rows file chooses and orders the rows."""
    space, listed = read_word_vectors(path), read_labels(path, ".rows")
    keys = space.keys if listed is None else [key for key in listed if key in space]
    matrix = space.matrix if keys == space.keys else space.matrix[space.rows(keys)]
    return foreign_space(keys, matrix, read_labels(path, ".cols"), path.name)


def read_sm(path: Path) -> Space:
    """As in DISSECT, .rows and .cols files choose and order, and repeated entries add up."""
    with reading(path, "a DISSECT sparse matrix"), xopen(path, "rb", threads=0) as file:
        blocks = list(thread_map(_entries, text_blocks(file)))
        if not sum(map(len, blocks)):
            raise ValueError("it has no entries")
        entries = pa.concat_tables(blocks).unify_dictionaries().combine_chunks()
    keys, rows = _places(entries["row"].chunk(0), read_labels(path, ".rows"))
    contexts, columns = _places(entries["column"].chunk(0), read_labels(path, ".cols"))
    keep = (rows >= 0) & (columns >= 0)
    values = entries["value"].to_numpy()[keep]
    matrix = csr_array((values, (rows[keep], columns[keep])), (len(keys), len(contexts)))
    matrix.eliminate_zeros()
    return foreign_space(keys, matrix, contexts, path.name)


def write_sm(space: Space, file: IO[bytes]) -> None:
    entries = csr_array(space.matrix).tocoo()
    keys, contexts = pa.array(escaped(space.keys)), pa.array(escaped(column_labels(space)))

    def lines(start: int) -> bytes:
        block = slice(start, start + _ENTRIES_PER_BLOCK)
        values = pa.array(entries.data[block]).cast(pa.string())
        fields = keys.take(entries.row[block]), contexts.take(entries.col[block]), values
        return joined_lines(fields, "\t")

    for block in thread_map(lines, range(0, entries.nnz, _ENTRIES_PER_BLOCK)):
        file.write(block)


def _entries(text: bytes) -> pa.Table:
    lines = pc.ascii_trim_whitespace(pc.split_pattern(pa.array([text.decode()]), "\n").flatten())
    lines = lines.filter(pc.not_equal(lines, ""))
    fields = pc.ascii_split_whitespace(lines)
    if len(faulty := lines.filter(pc.not_equal(pc.list_value_length(fields), 3))):
        raise ValueError(f"the line {faulty[0].as_py()[:40]!r} is not a row, a column and a value")
    row, column, value = (pc.list_element(fields, place) for place in range(3))
    labels = {"row": row.dictionary_encode(), "column": column.dictionary_encode()}
    return pa.table({**labels, "value": value.cast(pa.float64())})


def _places(labels: pa.DictionaryArray, listed: list[str] | None) -> tuple[list[str], IntArray]:
    """The labels to keep, and each entry's place among them, or -1."""
    met = [unescaped(label) for label in labels.dictionary.to_pylist()]
    kept = list(dict.fromkeys(met if listed is None else listed))
    return kept, pd.Index(kept).get_indexer(met).astype(np.int32)[labels.indices.to_numpy()]
