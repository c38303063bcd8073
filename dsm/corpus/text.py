"""Text without annotation: tokenised lines, and raw paragraphs for a parser."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from dsm.arrays import BoolArray, IntArray
from dsm.corpus.shard import MAX_SENTENCE, Shard
from dsm.corpus.sources import Piece
from dsm.corpus.substrings import intern

if TYPE_CHECKING:
    from dsm.corpus.annotation.annotator import Annotator

# No token is shorter than a character, so no parsed sentence can pass MAX_SENTENCE.
MAX_PARAGRAPH = 9_000
_WIDE_SPACES = [int.from_bytes(c.encode()) for c in map(chr, range(0x80, 0x3001)) if c.isspace()]
_SENTENCE_END = r"""[.!?…。！？]["'”’»)\]]*"""
_UP_TO_SENTENCE_END = re.compile(rf".*(?:{_SENTENCE_END} |[。！？])")
_ENDS_SENTENCE = re.compile(rf"{_SENTENCE_END}$")


def read_tokens(piece: Piece, documents: str) -> Shard:
    """One sentence a line, split at white space. A longer line than `MAX_SENTENCE` is cut up."""
    data = np.frombuffer(piece.data, np.uint8)
    edges = np.flatnonzero(np.diff(_white_space(data), prepend=True))
    types, forms = intern(piece.data, edges[::2], edges[1::2])
    line_ends = np.searchsorted(edges, np.flatnonzero(data == ord("\n")), side="right") // 2
    blank = np.diff(line_ends, prepend=0) == 0
    line_starts = np.append(0, line_ends[~blank])
    cuts = [
        np.arange(line_starts[line], line_starts[line + 1], MAX_SENTENCE)
        for line in np.flatnonzero(np.diff(line_starts) > MAX_SENTENCE)
    ]
    starts = np.unique(np.concatenate([line_starts, *cuts]))
    return Shard(
        lexicon=pc.binary_join_element_wise(forms, *"____", "\t"),
        types=types,
        sentence_starts=starts,
        document_starts=_document_starts(blank, np.searchsorted(starts, line_starts), documents),
    )


def _white_space(data: IntArray) -> BoolArray:
    """The bytes of the characters at which `str.split` splits."""
    space = (data - np.uint8(0x09) < 5) | (data - np.uint8(0x1C) < 5)
    leads = np.flatnonzero(data >= 0xC2)
    code = np.zeros(len(leads), dtype=np.int32)
    for length in (1, 2, 3):
        code = code << 8 | data.take(leads + length - 1, mode="clip")
        space[leads[np.isin(code, _WIDE_SPACES)][:, None] + np.arange(length)] = True
    return space


def read_text(piece: Piece, documents: str, annotator: "Annotator", *, wrapped: bool) -> Shard:
    """Annotate raw text. A paragraph is a line or, if `wrapped`, the lines between blank ones."""
    text = unicodedata.normalize("NFC", piece.data.decode().replace("\ufeff", ""))
    # Single spaces, because spaCy would make a token of any other white space.
    lines = [" ".join(line.split()) for line in text.split("\n")[:-1]]
    if wrapped:
        lines = [" ".join(run).strip() for _, run in groupby(lines, key=bool)]
    parts = [list(split_paragraph(line)) for line in lines if line]
    shard, first_sentences = annotator.annotate([part for line in parts for part in line])
    first_sentences = np.append(first_sentences, len(shard.sentence_starts) - 1)
    line_sentences = first_sentences[np.cumsum([0, *map(len, parts)])]
    blank = np.array([not line for line in lines], dtype=bool)
    return replace(shard, document_starts=_document_starts(blank, line_sentences, documents))


def _document_starts(blank: BoolArray, line_sentences: IntArray, documents: str) -> list[int]:
    """`line_sentences` has the first sentence of each line that is not blank, then the total."""
    if documents == "line":
        return line_sentences.tolist()
    if documents == "blank-line":
        return line_sentences[np.cumsum(~blank)[blank]].tolist()
    return []


def split_paragraph(paragraph: str, limit: int = MAX_PARAGRAPH) -> Iterator[str]:
    """Parts of at most `limit` characters, cut after a sentence if possible, or at a space.

    >>> list(split_paragraph("It rained. We stayed in and read.", 20))
    ['It rained.', 'We stayed in and', 'read.']
    """
    start = 0
    while len(paragraph) - start > limit:
        sentences = _UP_TO_SENTENCE_END.match(paragraph, start, start + limit)
        cut = sentences.end() if sentences else paragraph.rfind(" ", start, start + limit) + 1
        cut = cut or start + limit
        yield paragraph[start:cut].rstrip()
        start = cut + paragraph.startswith(" ", cut)
    yield paragraph[start:]


def is_hard_wrapped(text: str) -> bool:
    """Whether most lines stop in mid-sentence, where the next word would pass a common margin."""
    lines = [line.rstrip() for line in text.split("\n")]
    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    if len(breaks) < 2:
        return False
    margin = np.quantile([len(line) for line, _ in breaks], 0.9)
    at_margin = sum(
        len(line) + 1 + len(following.split()[0]) > 0.85 * margin
        and not _ENDS_SENTENCE.search(line)
        for line, following in breaks
    )
    return bool(30 <= margin <= 140 and at_margin > 0.6 * len(breaks))
