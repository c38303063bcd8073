"""CoNLL-U, read a whole piece at a time: no Python object is made for a token."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsm.arrays import BoolArray, IntArray
from dsm.corpus.shard import MAX_SENTENCE, Shard
from dsm.corpus.sources import Piece

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)

# These comments differ for every sentence, so nothing can be grouped by them.
_NOT_METADATA = r"^#\s*(text\w*|sent_id|translit|newpar)\b"
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:[ _]id\s*=?(.*))?\s*$")
_KEY_VALUE = re.compile(r"#\s*(?:meta::)?([\w:. -]{1,60}?)\s*=\s*(\S.*?)\s*$")


@dataclass(frozen=True)
class _Rows:
    """Lines of ten fields. `breaks[first[i] + f]` is the tab or newline before row i's field f."""

    piece: Piece
    lines: IntArray
    breaks: IntArray
    first: IntArray

    def where(self, keep: BoolArray) -> "_Rows":
        return _Rows(self.piece, self.lines[keep], self.breaks, self.first[keep])

    def bounds(self, field: int, last: int | None = None) -> tuple[IntArray, IntArray]:
        stop = (field if last is None else last) + 1
        return self.breaks[field:][self.first] + 1, self.breaks[stop:][self.first]

    def strings(self, field: int, last: int | None = None) -> pa.Array:
        return _substrings(self.piece.data, *self.bounds(field, last))

    def numbers(self, field: int) -> IntArray:
        """A field's whole numbers, with -1 for anything else."""
        start, stop = self.bounds(field)
        data, length = np.frombuffer(self.piece.data, np.uint8), stop - start
        number = np.zeros(len(start), dtype=np.int32)
        valid = (length > 0) & (length <= 6)
        for place in range(min(6, length.max(initial=0))):
            digit = data.take(start + place, mode="clip") - np.uint8(ord("0"))
            inside = length > place
            valid &= (digit <= 9) | ~inside
            number = np.where(inside, number * 10 + digit, number)
        return np.where(valid, number, -1)

    def check(self, valid: BoolArray, field: int, cause: str) -> None:
        """Refuse the first row that is not valid. `cause` has {} for the field's text."""
        if not valid.all():
            row = int(np.argmin(valid))
            text = self.strings(field)[row].as_py()[:40]
            raise self.piece.fault(int(self.lines[row]), cause.format(repr(text)))


def read_conllu(piece: Piece) -> Shard:
    """The syntactic words of a piece. Range lines (3-4) and empty nodes (8.1) are not words."""
    rows, blank_lines, comment_lines, comments = _split_lines(piece)
    ids = rows.numbers(ID)
    words, others, ids = rows.where(ids >= 0), rows.where(ids < 0), ids[ids >= 0]
    others.check(_match(others.strings(ID), r"^\d+[-.]\d+$"), ID, "{} is not a word number.")

    paragraph = np.searchsorted(blank_lines, words.lines)
    starts = np.append(np.flatnonzero(np.diff(paragraph, prepend=-1)), len(ids))
    lengths = np.diff(starts)
    words.check(
        ids == np.arange(len(ids)) - np.repeat(starts[:-1], lengths) + 1,
        ID,
        "word number {} is out of sequence. Sentences count from 1, with a blank line between.",
    )
    words.check(ids <= MAX_SENTENCE, ID, f"a sentence may have {MAX_SENTENCE:,} words at most.")

    # The five lexical fields lie side by side, so a type is one substring of its line.
    types = words.strings(FORM, FEATS).dictionary_encode()
    relations = words.strings(DEPREL).dictionary_encode()
    sentences = np.searchsorted(words.lines[starts[:-1]], comment_lines)
    document_starts, metadata = _read_comments(sentences, comments)
    return Shard(
        lexicon=types.dictionary.to_pylist(),
        types=types.indices.to_numpy(),
        sentence_starts=starts,
        relations=relations.dictionary.to_pylist(),
        deprel=relations.indices.to_numpy(),
        head=_head_offsets(words, ids, lengths),
        space=_spacing(words, others),
        document_starts=document_starts,
        comments=metadata,
    )


def _split_lines(piece: Piece) -> tuple[_Rows, IntArray, IntArray, pa.Array]:
    """The rows of fields, the numbers of blank lines, and the numbers and text of comments."""
    data = np.frombuffer(piece.data, np.uint8)
    found = np.flatnonzero(data - np.uint8(ord("\t")) < 2)  # tab and newline are 9 and 10
    line_ends = np.flatnonzero(data[found] == ord("\n")) + 1
    breaks = np.concatenate(([-1], found), dtype=np.int32)
    first = np.append(0, line_ends[:-1])
    start, stop, fields = breaks[first] + 1, breaks[line_ends], line_ends - first

    comment, blank = data[start] == ord("#"), start == stop
    for line in np.flatnonzero(~comment & ~blank & ((fields != 10) | (data[start] <= ord(" ")))):
        if piece.data[start[line] : stop[line]].isspace():
            blank[line] = True
        elif fields[line] != 10:
            cause = f"expected 10 tab-separated fields, found {fields[line]}. Fix the line."
            raise piece.fault(int(line), cause)
    lines = np.flatnonzero(~comment & ~blank)
    comments = _substrings(piece.data, start[comment], stop[comment])
    rows = _Rows(piece, lines, breaks, first[lines])
    return rows, np.flatnonzero(blank), np.flatnonzero(comment), comments


def _head_offsets(words: _Rows, ids: IntArray, lengths: IntArray) -> IntArray:
    heads = words.numbers(HEAD)
    absent = words.where(heads < 0)
    absent.check(_match(absent.strings(HEAD), "^_$"), HEAD, "the head {} is not a word number.")
    words.check(heads <= np.repeat(lengths, lengths), HEAD, "the head {} is not in the sentence.")
    offsets = np.where(heads > 0, heads - ids, 0)
    # Each round doubles the distance climbed. In a tree, every word ends at a root.
    ancestor = np.arange(len(ids)) + offsets
    for _ in range(int(lengths.max(initial=0)).bit_length()):
        ancestor = ancestor[ancestor]
    words.check(heads[ancestor] <= 0, HEAD, "the head {} leads into a cycle, not to the root.")
    return offsets.astype(np.int16)


def _spacing(words: _Rows, others: _Rows) -> BoolArray:
    def joined(rows: _Rows) -> BoolArray:
        misc = rows.strings(MISC).dictionary_encode()
        return _match(misc.dictionary, "SpaceAfter=No")[misc.indices.to_numpy()]

    space = ~joined(words)
    # A contraction's spacing is on its range line, and belongs after its last word.
    ranges = others.where(joined(others) & _match(others.strings(ID), "-"))
    following = np.searchsorted(words.lines, ranges.lines).tolist()
    for word, span in zip(following, ranges.strings(ID).to_pylist(), strict=True):
        first, last = map(int, span.split("-"))
        space[word + last - first : word + last - first + 1] = False
    return space


def _read_comments(
    sentences: IntArray, comments: pa.Array
) -> tuple[list[int], list[tuple[int, str, str]]]:
    wanted = ~_match(comments, _NOT_METADATA)
    document_starts, metadata = [], []
    for sentence, comment in zip(
        sentences[wanted].tolist(), comments.filter(wanted).to_pylist(), strict=True
    ):
        if match := _NEW_DOCUMENT.match(comment):
            document_starts.append(sentence)
            if name := (match[1] or "").strip():
                metadata.append((sentence, "id", name))
        elif match := _KEY_VALUE.match(comment):
            metadata.append((sentence, match[1], match[2]))
    return document_starts, metadata


def _substrings(data: bytes, starts: IntArray, stops: IntArray) -> pa.Array:
    """Arrow sees the data as substring, gap, substring, gap..., and every other one is taken."""
    offsets = np.zeros(2 * len(starts) + 1, dtype=np.int32)
    offsets[1::2], offsets[2::2] = starts, stops
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    alternating = pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)
    return alternating.take(np.arange(1, len(alternating), 2))


def _match(strings: pa.Array, pattern: str) -> BoolArray:
    return pc.match_substring_regex(strings, pattern).to_numpy(zero_copy_only=False)
