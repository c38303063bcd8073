"""Documents as contexts, as in latent semantic analysis: a token counts once, for its document."""

import zlib
from typing import Self

import numpy as np

from dsm.arrays import BoolArray, IntArray
from dsm.corpus.corpus import Column, Corpus
from dsm.space.counting import Spans
from dsm.space.kinds import Kind
from dsm.space.reader import Lookup, Reader, label
from dsm.space.recipe import Recipe
from dsm.space.vocabulary import most_frequent


class Document(Reader):
    """`document` contexts. A document's number takes the place of both type and word."""

    @classmethod
    def choose(
        cls, kind: Kind, corpus: Corpus, words: Column, recipe: Recipe, workers: int | None
    ) -> list[str]:
        lengths = np.diff(corpus.sentence_starts[corpus.document_starts])
        numbers, slot = _numbers(corpus), _slot(corpus)
        chosen = most_frequent(numbers.values, lengths, 1, recipe.max_contexts, "document")
        return [label(numbers.values[document], slot) for document in np.sort(chosen)]

    @classmethod
    def bind(cls, kind: Kind, corpus: Corpus, words: Column, labels: list[str]) -> Self:
        return cls(kind, corpus, Lookup.of(_numbers(corpus), [_slot(corpus)], labels))

    def spans(self, positions: IntArray) -> Spans:
        corpus, lookup = self.corpus, self.lookup
        documents = corpus.document_of(corpus.sentence_of(positions))
        places = np.arange(len(positions), dtype=np.int32)
        bounds = np.column_stack([places, places + 1, np.full_like(places, -1)])
        return Spans(lookup.columns[lookup.slots[0], lookup.word_of_type[documents]], bounds)

    def without(self, types: BoolArray) -> Self:
        return self


def _numbers(corpus: Corpus) -> Column:
    return Column.of([str(number) for number in range(1, len(corpus.document_starts))])


def _slot(corpus: Corpus) -> str:
    """It has a checksum, so that the documents of two corpora are never taken for each other."""
    checksum = zlib.crc32(corpus.document_starts.data, zlib.crc32(corpus.type_counts.data))
    return f"doc-{checksum:08x}"
