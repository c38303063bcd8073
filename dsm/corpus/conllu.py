"""CoNLL-U, read a whole piece at a time: no Python object is made for a token."""

import re
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from dsm.arrays import BoolArray, IntArray
from dsm.corpus.shard import MAX_SENTENCE, Shard
from dsm.corpus.sources import Piece
from dsm.corpus.substrings import intern, matching

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)

# These comments differ for every sentence, so nothing can be grouped by them.
_NOT_METADATA = r"^#\s*(text\w*|\w*sent_id|translit|newpar)\b"
_NEW_DOCUMENT = ("newdoc", "newdoc id", "newdoc_id")
_KEY = re.compile(r"[\w:. -]{1,60}")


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
        return self.breaks[field:].take(self.first) + 1, self.breaks[stop:].take(self.first)

    def coded(self, field: int, last: int | None = None) -> tuple[IntArray, pa.Array]:
        return intern(self.piece.data, *self.bounds(field, last))

    def strings(self, field: int) -> list[str]:
        codes, strings = self.coded(field)
        return strings.take(codes).to_pylist()

    def matching(self, field: int, pattern: str) -> BoolArray:
        codes, strings = self.coded(field)
        return matching(strings, pattern)[codes]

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
            text = self.strings(field)[row][:40]
            raise self.piece.fault(int(self.lines[row]), cause.format(repr(text)))


def read_conllu(piece: Piece) -> Shard:
    """The syntactic words of a piece. Range lines (3-4) and empty nodes (8.1) are not words."""
    rows, blank_lines, comment_lines, comments = _split_lines(piece)
    ids = rows.numbers(ID)
    words, others, ids = rows.where(ids >= 0), rows.where(ids < 0), ids[ids >= 0]
    others.check(others.matching(ID, r"^\d+[-.]\d+$"), ID, "{} is not a word number.")

    starts = np.unique([0, len(ids), *np.searchsorted(words.lines, blank_lines).tolist()])
    lengths = np.diff(starts)
    words.check(
        ids == np.arange(len(ids)) - np.repeat(starts[:-1], lengths) + 1,
        ID,
        "word number {} is out of sequence. Sentences count from 1, with a blank line between.",
    )
    words.check(ids <= MAX_SENTENCE, ID, f"a sentence may have {MAX_SENTENCE:,} words at most.")

    # The five lexical fields lie side by side, so a type is one substring of its line.
    types, lexicon = words.coded(FORM, FEATS)
    deprel, relations = words.coded(DEPREL)
    sentences = np.searchsorted(words.lines[starts[:-1]], comment_lines)
    document_starts, metadata = _read_comments(sentences, *comments)
    return Shard(
        lexicon=lexicon,
        types=types,
        sentence_starts=starts,
        relations=relations.to_pylist(),
        deprel=deprel,
        head=_head_offsets(words, ids, lengths),
        space=_spacing(words, others),
        document_starts=document_starts,
        comments=metadata,
    )


def _split_lines(piece: Piece) -> tuple[_Rows, IntArray, IntArray, tuple[IntArray, pa.Array]]:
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
    comments = intern(piece.data, start[comment], stop[comment])
    rows = _Rows(piece, lines, breaks, first[lines])
    return rows, np.flatnonzero(blank), np.flatnonzero(comment), comments


def _head_offsets(words: _Rows, ids: IntArray, lengths: IntArray) -> IntArray:
    heads = words.numbers(HEAD)
    absent = words.where(heads < 0)
    absent.check(absent.matching(HEAD, "^_$"), HEAD, "the head {} is not a word number.")
    words.check(heads <= np.repeat(lengths, lengths), HEAD, "the head {} is not in the sentence.")
    offsets = np.where(heads > 0, heads - ids, 0)
    # Each round doubles the distance climbed. In a tree, every word ends at a root.
    ancestor = np.arange(len(ids)) + offsets
    for _ in range(int(lengths.max(initial=0)).bit_length()):
        ancestor = ancestor[ancestor]
    words.check(heads[ancestor] <= 0, HEAD, "the head {} leads into a cycle, not to the root.")
    return offsets.astype(np.int16)


def _spacing(words: _Rows, others: _Rows) -> BoolArray:
    space = ~words.matching(MISC, "SpaceAfter=No")
    # A contraction's spacing is on its range line, and belongs after its last word.
    ranges = others.where(others.matching(MISC, "SpaceAfter=No") & others.matching(ID, "-"))
    following = np.searchsorted(words.lines, ranges.lines).tolist()
    for word, span in zip(following, ranges.strings(ID), strict=True):
        first, last = map(int, span.split("-"))
        space[word + last - first : word + last - first + 1] = False
    return space


def _read_comments(
    sentences: IntArray, codes: IntArray, comments: pa.Array
) -> tuple[list[int], list[tuple[int, str, str]]]:
    """Where documents start, and the metadata. Each distinct comment is taken apart once."""
    wanted = ~matching(comments, _NOT_METADATA)
    pairs = [_key_and_value(comment) for comment in comments.filter(wanted).to_pylist()]
    pair_of = (np.cumsum(wanted) - 1)[codes[wanted[codes]]]
    document_starts, metadata = [], []
    for sentence, pair in zip(sentences[wanted[codes]].tolist(), pair_of.tolist(), strict=True):
        key, value = pairs[pair]
        if key in _NEW_DOCUMENT:
            document_starts.append(sentence)
            key = "id"
        if key and value:
            metadata.append((sentence, key, value))
    return document_starts, metadata


def _key_and_value(comment: str) -> tuple[str, str]:
    key, _, value = normalize("NFC", comment[1:]).partition("=")
    key = key.strip().removeprefix("meta::")
    return key if _KEY.fullmatch(key) else "", value.strip()
