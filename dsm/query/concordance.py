"""Concordances: the sentences behind a set of occurrences."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dsm.arrays import IntArray
from dsm.corpus.corpus import Corpus
from dsm.corpus.shard import MAX_SENTENCE
from dsm.errors import DsmError
from dsm.query.occurrences import Occurrences


def concordance(uses: Occurrences, *, width: int = 8) -> pd.DataFrame:
    """A line for each occurrence, with up to `width` tokens of its sentence on each side.

    The columns are `label`, `word`, `left`, `target`, `right`, `document`, `sentence`, `position`
    and `captures` ("adjective=cold"). Documents, sentences and positions are numbered through the
    whole corpus, from 0.
    """
    if width < 0:
        raise DsmError(f"the width of a concordance must be 0 or more tokens, not {width}.")
    corpus, positions, width = uses.corpus, uses.positions, min(width, MAX_SENTENCE)
    sentences = corpus.sentence_of(positions)
    starts = np.maximum(positions - width, corpus.sentence_starts[sentences])
    stops = np.minimum(positions + 1 + width, corpus.sentence_starts[sentences + 1])
    columns = {
        "label": [uses.labels[code] for code in uses.label_codes.tolist()],
        "word": uses.words[np.arange(len(uses))],
        "left": _texts(corpus, starts, positions),
        "target": _forms(corpus, positions),
        "right": _texts(corpus, positions + 1, stops),
        "document": corpus.document_of(sentences),
        "sentence": sentences,
        "position": positions,
        "captures": _captures(uses),
    }
    return pd.DataFrame(columns)


def _forms(corpus: Corpus, positions: IntArray) -> list[str]:
    return corpus.lexicon("form")[corpus.types[positions]]


def _texts(corpus: Corpus, starts: IntArray, stops: IntArray) -> list[str]:
    """Like `corpus.text` for each span, but joined by Arrow, since there may be millions."""
    bounds = np.concatenate([[0], np.cumsum(stops - starts)])
    tokens = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], stops - starts)
    codes, types = pd.factorize(corpus.types[tokens])
    forms = corpus.lexicon("form")[types]
    spellings = pa.array(forms + [f"{form} " for form in forms], pa.large_string())
    pieces = spellings.take(codes + len(forms) * corpus.space[tokens])
    spans = pa.LargeListArray.from_arrays(bounds, pieces)
    return pc.utf8_rtrim(pc.binary_join(spans, pa.scalar("", pa.large_string())), " ").to_pylist()


def _captures(uses: Occurrences) -> list[str]:
    lines = [""] * len(uses)
    for name, tokens in uses.captures.items():
        rows = np.flatnonzero(tokens >= 0)
        for row, form in zip(rows.tolist(), _forms(uses.corpus, tokens[rows]), strict=True):
            lines[row] = f"{lines[row]} {name}={form}".lstrip()
    return lines
