"""Lemmas, parts of speech and features, worked out once for each word under each set of rules."""

from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from spacy.language import Language
from spacy.tokens import Doc, MorphAnalysis
from spacy.tokens._retokenize import set_token_attrs

from dsm.arrays import IntArray
from dsm.corpus.annotation.rules import Outcome
from dsm.corpus.annotation.tokeniser import Tokens
from dsm.corpus.shard import MISSING

MAX_ENTRIES = 300_000
MAX_OUTCOMES = 10_000


class Analysis(NamedTuple):
    """What the rules leave on a token. `columns` is the end of its lexicon entry."""

    lemma: str
    pos: str
    morph: MorphAnalysis
    columns: str


class BareToken(NamedTuple):
    """All that the English lemmatiser reads of a token. A real one would grow the vocabulary."""

    text: str
    orth: str
    pos: str
    pos_: str
    morph: MorphAnalysis


class Lexicon:
    """Spells out word types, with spaCy's own rule actions and lemmatiser."""

    def __init__(self, nlp: Language) -> None:
        self._vocab = nlp.vocab
        self._ruler = cast(Any, nlp.get_pipe("attribute_ruler"))
        self._lemmatizer = cast(Any, nlp.get_pipe("lemmatizer"))
        # spaCy keeps its known lemmas in lists, and scans one for every candidate.
        index = self._lemmatizer.lookups.get_table("lemma_index", {})
        for pos, lemmas in list(index.items()):
            index[pos] = frozenset(lemmas)
        self._analysis = lru_cache(MAX_OUTCOMES)(self._analyse)
        self._entry = lru_cache(MAX_ENTRIES)(self._spell_out)

    def __call__(
        self, tokens: Tokens, outcomes: list[Outcome], indices: IntArray
    ) -> tuple[list[str], IntArray]:
        """The distinct entries in order of first occurrence, and each token's index among them."""
        pairs, keys = pd.factorize(tokens.ids * len(outcomes) + indices)
        entries: dict[str, int] = {}
        types = [
            entries.setdefault(self._entry(tokens.words[word][0], outcomes[outcome]), len(entries))
            for word, outcome in zip(
                *(a.tolist() for a in divmod(keys, len(outcomes))), strict=True
            )
        ]
        self._lemmatizer.cache.clear()
        return list(entries), np.array(types, np.int32)[pairs]

    def _spell_out(self, text: str, outcome: Outcome) -> str:
        lemma, pos, morph, columns = self._analysis(outcome)
        lemma = lemma or self._lemmatizer.lemmatize(BareToken(text, text, pos, pos, morph))[0]
        return f"{text}\t{lemma or MISSING}\t{columns}"

    def _analyse(self, outcome: Outcome) -> Analysis:
        tag, rules = outcome
        token = Doc(self._vocab, words=["word"], tags=[tag])[0]
        for rule in rules:
            set_token_attrs(token, self._ruler.attrs[rule])
        columns = "\t".join(v or MISSING for v in (token.pos_, token.tag_, str(token.morph)))
        return Analysis(token.lemma_, token.pos_, token.morph, columns)
