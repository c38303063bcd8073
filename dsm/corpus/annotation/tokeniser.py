"""spaCy's tokenisation, worked out once for each distinct chunk between spaces."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from spacy.language import Language

from dsm.arrays import BoolArray, IntArray
from dsm.corpus.annotation.splitter import Splitter, Word

# Some 150 MB. Emptying the memory costs little, since frequent chunks are soon back in it.
MAX_CHUNKS = 500_000


@dataclass(frozen=True)
class Tokens:
    """Tokenised paragraphs.

    words: the distinct words, in order of first occurrence.
    ids: for each token, its index in `words`.
    space: whether a space follows each token within its paragraph.
    starts: the first token of each paragraph, then the number of tokens.
    """

    words: list[Word]
    ids: IntArray
    space: BoolArray
    starts: IntArray


class Tokeniser:
    """Inside this class a token is a code: twice its word's number, plus 1 if a space follows."""

    def __init__(self, nlp: Language) -> None:
        self._splitter = Splitter(nlp)
        self._forget()

    def __call__(self, paragraphs: list[str]) -> Tokens:
        if len(self._chunks) > MAX_CHUNKS:
            self._forget()
        coded = [self._code_paragraph(paragraph) for paragraph in paragraphs]
        starts = np.cumsum([0, *map(len, coded)])
        codes = np.fromiter(chain.from_iterable(coded), np.int64, starts[-1])
        space = (codes & 1).astype(bool)
        space[starts[1:] - 1] = False
        # Numbering the words afresh keeps earlier calls from having any effect on later stages.
        ids, numbers = pd.factorize(codes >> 1)
        return Tokens([self._words[number] for number in numbers.tolist()], ids, space, starts)

    def _forget(self) -> None:
        self._words: list[Word] = []
        self._numbers: dict[Word, int] = {}
        self._chunks: dict[str, tuple[int, ...]] = {}
        self._chunks_with_phrases: set[str] = set()

    def _code_paragraph(self, paragraph: str) -> list[int]:
        chunks = paragraph.split()
        known = self._chunks.get
        codes: list[int] = []
        for chunk in chunks:
            codes += known(chunk) or self._learn(chunk)
        if self._chunks_with_phrases.isdisjoint(chunks):
            return codes
        return self._restore_special_cases(codes)

    def _learn(self, chunk: str) -> tuple[int, ...]:
        words = self._splitter.split(chunk)
        if self._splitter.find_phrases([text for text, _ in words]):
            self._chunks_with_phrases.add(chunk)
        codes = self._chunks[chunk] = self._code(words, space=1)
        return codes

    def _code(self, words: list[Word], space: int) -> tuple[int, ...]:
        codes = []
        for word in words:
            number = self._numbers.setdefault(word, len(self._words))
            if number == len(self._words):
                self._words.append(word)
            codes.append(2 * number)
        codes[-1] += space
        return tuple(codes)

    def _restore_special_cases(self, codes: list[int]) -> list[int]:
        """Put back together the special cases that splitting took apart, as in "and/e.g.".

        This needs the whole paragraph: a phrase with a space in it is never restored, but it
        does block the shorter phrases that it overlaps.
        """
        texts = [self._words[code >> 1][0] for code in codes]
        for start, end in sorted(_unblocked(self._splitter.find_phrases(texts)), reverse=True):
            if not any(code & 1 for code in codes[start : end - 1]):
                words = self._splitter.special_cases["".join(texts[start:end])]
                codes[start:end] = self._code(words, space=codes[end - 1] & 1)
        return codes


def _unblocked(spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The spans with neither end inside a longer one, or inside an earlier one of equal length."""
    covered: set[int] = set()
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span[0])):
        if start not in covered and end - 1 not in covered:
            yield start, end
        covered.update(range(start, end))
