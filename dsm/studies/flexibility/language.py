"""A language's lemmas, and how many of them are flexible: the paper's Table 1."""

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dsm.arrays import BoolArray
from dsm.corpus.corpus import Column, Corpus
from dsm.corpus.merging import count_links, merge_lemmas, merged_words
from dsm.corpus.shard import MISSING
from dsm.errors import DsmError, check_choice
from dsm.query.find import find
from dsm.query.occurrences import Occurrences
from dsm.storage import PathName
from dsm.tables import read_table

log = logging.getLogger(__name__)

WORD_CLASSES = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ SYM VERB X".split()  # noqa: SIM905
#: A lemma is flexible if its rarer class has more than this share of its uses.
MINORITY_SHARE = 0.05
#: The paper leaves out a language with fewer tokens, or with less flexibility in either class.
LEAST_TOKENS, LEAST_FLEXIBILITY = 100_000, 0.025


@dataclass(frozen=True)
class Language:
    """The uses of two word classes in one corpus.

    words: for each type of the corpus, its merged lemma. The uses go by these.
    merges: the links and clusters that merged them, if any did.
    """

    name: str
    tokens: int
    uses: Occurrences
    words: Column
    merges: pd.DataFrame | None

    @cached_property
    def lemmas(self) -> pd.DataFrame:
        """Every lemma, most frequent first. A tie is dominant in the first class."""
        counts, labels = self.uses.counts("word"), self.uses.labels
        first, second = counts["count"].to_numpy().reshape(-1, 2).T
        share = np.minimum(first, second) / (first + second)
        columns = {
            "word": counts["word"].iloc[::2].array,
            f"n_{labels[0]}": first,
            f"n_{labels[1]}": second,
            "total": first + second,
            "dominant": np.where(first >= second, *labels),
            "minority_share": share,
            "flexible": share > MINORITY_SHARE,
        }
        return pd.DataFrame(columns)

    def clusters(self, lemmas: Iterable[str]) -> list[str]:
        """The word that each lemma was merged into."""
        pairs = [] if self.merges is None else self.merges[["lemma", "cluster"]].to_numpy()
        cluster_of = dict(pairs)
        return [cluster_of.get(lemma, lemma) for lemma in lemmas]

    def counted(self, min_count: int) -> pd.DataFrame:
        """The lemmas that Table 1 counts."""
        return self.lemmas[self.lemmas["total"] >= min_count]

    def filters(self, min_count: int) -> dict[str, int]:
        """How many lemmas have each thing that a flexible one needs."""
        counted = self.counted(min_count)
        return {
            "a use of either class": len(self.lemmas),
            f"{min_count} uses (--min-count)": len(counted),
            f"over {MINORITY_SHARE:.0%} of its uses in each class": int(counted["flexible"].sum()),
        }

    def flexibility(self, min_count: int) -> dict[str, Any]:
        """A row of Table 1. The note says why the paper would leave the language out."""
        lemmas, sizes, shares, notes = self.counted(min_count), {}, {}, []
        if self.tokens < LEAST_TOKENS:
            notes.append(f"under {LEAST_TOKENS:,} tokens")
        for label in self.uses.labels:
            flexible = lemmas["flexible"][lemmas["dominant"] == label]
            sizes[f"{label}s"] = len(flexible)
            shares[f"{label}_flexibility"] = share = float(flexible.mean())
            if flexible.empty:
                notes.append(f"no {label}-dominant lemma has {min_count} uses (--min-count)")
            elif share < LEAST_FLEXIBILITY:
                notes.append(f"{label} flexibility under {LEAST_FLEXIBILITY:.1%}")
        verdict = {"included": not notes, "note": "; ".join(notes) or None}
        return {"tokens": self.tokens, **sizes, **shares, **verdict}


def read_language(
    name: str,
    corpus: Corpus,
    classes: Sequence[str],
    merge: bool | pd.DataFrame,
    forbid: Collection[str],
    *,
    source: str | None,
    workers: int | None,
) -> Language:
    """Find the uses of the classes, and merge their lemmas anew, by saved merges or not at all."""
    corpus.require("upos", "the study")
    patterns = {tag.lower(): f'[upos="{tag}"]' for tag in classes}
    # The shipped set has the same two queries, and triggers for the count encoder to leave out.
    uses = find(
        corpus, "noun-verb" if [*patterns] == ["noun", "verb"] else patterns, workers=workers
    )
    wanted = _legible(corpus)[corpus.types]
    if source is not None:
        wanted &= _from_source(corpus, source)
    uses = uses.take(wanted[uses.positions])

    if isinstance(merge, pd.DataFrame):
        merges = _merges_for(name, merge)
    else:
        merges = merge_lemmas(count_links(corpus, uses.positions), forbid) if merge else None
    if "lemma" not in corpus.columns and not isinstance(merge, pd.DataFrame):
        log.warning("%s has no lemmas, so each form is a word of its own (see --merges).", name)
    words = corpus.lemmas if merges is None else merged_words(corpus, merges)
    return Language(name, int(wanted.sum()), uses.named(words), words, merges)


def check_classes(classes: Sequence[str]) -> list[str]:
    """Two universal part-of-speech tags, given in any case."""
    tags = [] if isinstance(classes, str) else [tag.upper() for tag in classes]
    if len(tags) != 2 or tags[0] == tags[1]:
        raise DsmError(f"give two different word classes, such as NOUN and ADJ, not {classes}.")
    return [check_choice("a word class", tag, WORD_CLASSES) for tag in tags]


def read_merges(path: PathName) -> pd.DataFrame:
    """The `merges.csv` of an earlier study."""
    saved = read_table(path, ["language", "form", "lemma", "count", "cluster"], numbers=["count"])
    return saved.astype({"count": int})


def uses_of(uses: Occurrences, words: Iterable[str]) -> Occurrences:
    """The uses of exactly these words. Unmerged lemmas keep their case, which `only` ignores."""
    return uses.take(_among(uses.words, set(words)))


def _merges_for(name: str, saved: pd.DataFrame) -> pd.DataFrame:
    languages = saved["language"].unique().tolist()
    if len(languages) > 1:
        saved = saved[saved["language"].str.casefold() == name.casefold()]
    if saved.empty:
        raise DsmError(
            f"the saved merges are for {', '.join(languages) or 'no language'}, and not for "
            f"'{name}'. Name the corpus after its language, or learn merges on that one alone."
        )
    return saved.drop(columns="language")


def _legible(corpus: Corpus) -> BoolArray:
    """For each type, whether it has its form and lemma. Some treebanks withhold their text."""
    columns = {"form", "lemma"} & {"form", *corpus.columns}
    return ~np.any([_among(corpus.lexicon(name), {MISSING}) for name in columns], axis=0)


def _from_source(corpus: Corpus, pattern: str) -> BoolArray:
    """For each token, whether the name of its file matches the glob pattern."""
    sources = corpus.metadata("source", np.arange(len(corpus.sentence_starts) - 1))
    names = {name for name in sources.values if fnmatchcase(name, pattern)}
    if not names:
        raise DsmError(
            f"no file of {corpus.path.name} matches '{pattern}'. "
            f"They have names such as {sources.values[0]}."
        )
    return np.repeat(_among(sources, names), np.diff(corpus.sentence_starts))


def _among(column: Column, values: set[str]) -> BoolArray:
    return np.array([value in values for value in column.values], dtype=bool)[column.codes]
