"""Word pieces: which of them make up each target, and how a long sentence fits the model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from tokenizers import Encoding
from transformers import PreTrainedTokenizerFast

from dsm.encoders.network import Sentence

_POOLED = {"mean": slice(None), "first": slice(1), "last": slice(-1, None)}


@dataclass(frozen=True)
class Window:
    """One input to the model, and for each target in it (by number) the pieces to average."""

    ids: list[int]
    targets: dict[int, list[int]] = field(default_factory=dict)


class Splitter:
    """Cuts sentences, as they were written, into windows of at most `limit` pieces."""

    def __init__(self, tokenizer: PreTrainedTokenizerFast, limit: int, pooling: str) -> None:
        self._tokenizer, self._limit = tokenizer.backend_tokenizer, limit
        self._pooled = _POOLED[pooling]
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # A "[SEP]" in the corpus is text.
        self._tokenizer.encode_special_tokens = True
        # SentencePiece has "</s>" in its vocabulary too, and would still find it there.
        unknown = tokenizer.unk_token_id
        self._disarmed = dict.fromkeys(
            [] if unknown is None else tokenizer.all_special_ids, unknown
        )

    def windows(self, sentences: Sequence[Sentence]) -> list[Window]:
        """Targets are numbered through all the sentences. One without pieces is in no window."""
        encodings = self._tokenizer.encode_batch([sentence.text for sentence in sentences])
        numbers = count()
        return [
            window
            for sentence, encoding in zip(sentences, encodings, strict=True)
            for window in self._windows(sentence, encoding, numbers)
        ]

    def _windows(
        self, sentence: Sentence, encoding: Encoding, numbers: Iterator[int]
    ) -> list[Window]:
        ids = encoding.ids
        inner = [n for n, sequence in enumerate(encoding.sequence_ids) if sequence is not None]
        first, last = (inner[0], inner[-1] + 1) if inner else (0, 0)
        opening, closing = ids[:first], ids[last:]
        body = [self._disarmed.get(piece, piece) for piece in ids[first:last]]
        starts, stops = np.reshape(encoding.offsets[first:last], (-1, 2)).T
        room = self._limit - len(opening) - len(closing)
        windows: dict[int, Window] = {}
        for index, number in zip(sentence.targets, numbers, strict=False):
            start, stop = sentence.span(index)
            pieces = np.flatnonzero((starts < stop) & (stops > start))[self._pooled]
            if len(pieces):
                left = window_start(int(pieces[0]), len(body), room)
                if left not in windows:
                    windows[left] = Window(opening + body[left : left + room] + closing)
                inside = pieces[pieces < left + room]
                windows[left].targets[number] = (inside - left + len(opening)).tolist()
        return list(windows.values())


def window_start(piece: int, length: int, room: int) -> int:
    """Where the window for a piece starts: the piece lies in its middle quarter, if it can.

    Starts come in steps, so that targets near one another share a window.
    """
    step = max(room // 4, 1)
    return max(0, min((piece - 3 * room // 8) // step * step, length - room))
