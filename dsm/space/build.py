"""From a corpus to a space: choose the words, count, weight, reduce."""

import os
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from dsm.corpus.corpus import Column, Corpus
from dsm.corpus.sources import Inputs
from dsm.errors import DsmError
from dsm.space.contexts import Contexts, choose_contexts
from dsm.space.marginals import Marginals
from dsm.space.projection import Projection
from dsm.space.recipe import Recipe, make_recipe
from dsm.space.reduction import fit_basis
from dsm.space.space import Space
from dsm.space.store import write_space
from dsm.space.vocabulary import choose_targets, default_key, word_keys
from dsm.space.word_lists import WordFilter, Words, read_words
from dsm.storage import PathName, read_manifest, writing


def build(
    source: Corpus | Inputs,
    output: PathName | None = None,
    *,
    preset: str | None = None,
    target_words: Words | None = None,
    context_words: Words | None = None,
    stop_words: Words = (),
    workers: int | None = None,
    force: bool = False,
    **options: Any,
) -> Space:
    """Build a space from a corpus or straight from input files, and save it if given an `output`.

    preset: "parsed" to use a corpus's trees, or "coercion" for the core space of the nominal
        coercion paper.
    target_words, context_words: the only words that may be rows, or contexts. Each is a list, or a
        file with a word on each line. `cat` stands for `cat-n` and `cat-v` too.
    stop_words: words that are neither.
    options: the fields of `Recipe`, which override the preset's. With input files, also the
        options of `ingest`.

    >>> core = dsm.build(corpus, context="sentence", min_count=2, dim=20)
    >>> core.dim, "beer-n" in core
    (20, True)
    """
    choices = {
        field.name: options.pop(field.name) for field in fields(Recipe) if field.name in options
    }
    recipe = make_recipe(preset, **choices)
    stopped = read_words(stop_words, recipe)
    rows, columns = (
        WordFilter(None if words is None else read_words(words, recipe), stopped)
        for words in (target_words, context_words)
    )

    def fit(scratch: Path) -> Space:
        return _fit(_corpus_of(source, scratch, workers, options), recipe, rows, columns, workers)

    if output is None:
        with TemporaryDirectory(prefix="dsm-", ignore_cleanup_errors=True) as scratch:
            return fit(Path(scratch))
    with writing(output, "space", force=force) as draft:
        space = fit(draft.scratch)
        write_space(space, draft.output)
    return space


def _corpus_of(
    source: Corpus | Inputs, scratch: Path, workers: int | None, options: dict[str, Any]
) -> Corpus:
    if not isinstance(source, Corpus):
        paths = [source] if isinstance(source, str | os.PathLike) else list(source)
        stored = [path for path in paths if read_manifest(Path(path))]
        if not stored:
            from dsm.corpus.ingest import ingest

            # The parsed shards outlive this corpus, in case the build is stopped or refused.
            options = {**options, "checkpoints": scratch, "workers": workers, "force": True}
            return ingest(paths, scratch / "input", **options)
        if len(paths) > 1:
            raise DsmError(f"{stored[0]} was written by dsm. Build from one corpus, or from files.")
        source = Corpus(stored[0])
    if options:
        raise DsmError(f"'{min(options)}' is not an option for building from a corpus.")
    return source


def _fit(
    corpus: Corpus, recipe: Recipe, rows: WordFilter, columns: WordFilter, workers: int | None
) -> Space:
    recipe = replace(recipe, key=recipe.key or default_key(corpus))
    words = word_keys(corpus, recipe)
    targets = choose_targets(corpus, recipe, words, rows)
    rows.report_missing(targets.keys, recipe)
    passes = columns.passes(words.values, recipe)[words.codes]
    listed = Column(np.where(passes, words.codes, -1), words.values)
    labels = choose_contexts(corpus, recipe, listed, workers=workers)
    counts = Contexts.of(corpus, recipe, words, labels).count(targets, workers=workers)

    marginals = Marginals.fit(counts, targets.fitted, recipe)
    weighted = marginals.weigh(counts, workers=workers)
    del counts
    if not weighted.nnz:
        raise DsmError(
            "no word has a context with any weight. Lower --min-count, or add longer sentences."
        )
    projection = Projection(
        recipe, labels, marginals.totals, sampled_totals=marginals.sampled_totals, idf=marginals.idf
    )
    if recipe.dim:
        core = weighted if targets.fitted.all() else weighted[targets.fitted]
        projection = fit_basis(projection, core, workers)
        del core
    vectors = projection.reduce(weighted, workers=workers)
    if recipe.centre:
        counted = (targets.fitted & vectors.any(axis=1))[:, None]
        mean = vectors.mean(axis=0, where=counted, dtype=np.float64).astype(np.float32)
        projection = replace(projection, mean=mean)
        vectors = projection.centred(vectors)
    vectors = projection.with_contexts(vectors, targets.keys)
    facts = targets.frequencies, projection, projection.fingerprint(), corpus.provenance()
    return Space(targets.keys, vectors, *facts)
