"""From a corpus to a space: choose the words, count, weight, reduce."""

import logging
import os
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from dsm.corpus.corpus import Corpus
from dsm.corpus.sources import Inputs
from dsm.errors import DsmError
from dsm.space.counting import count_contexts
from dsm.space.projection import Projection
from dsm.space.recipe import Recipe, make_recipe
from dsm.space.space import Space
from dsm.space.store import write_space
from dsm.space.svd import truncated_svd
from dsm.space.vocabulary import choose_contexts, choose_targets, default_key, word_keys
from dsm.storage import PathName, read_manifest, writing

log = logging.getLogger(__name__)


def build(
    source: Corpus | Inputs,
    output: PathName | None = None,
    *,
    preset: str | None = None,
    workers: int | None = None,
    force: bool = False,
    **options: Any,
) -> Space:
    """Build a space from a corpus or straight from input files, and save it if given an `output`.

    preset: "coercion" for the core space of the nominal coercion paper.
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
    if output is None:
        with TemporaryDirectory(prefix="dsm-", ignore_cleanup_errors=True) as scratch:
            return _fit(_corpus_of(source, Path(scratch), workers, options), recipe, workers)
    with writing(output, "space", force=force) as draft:
        space = _fit(_corpus_of(source, draft.scratch, workers, options), recipe, workers)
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


def _fit(corpus: Corpus, recipe: Recipe, workers: int | None) -> Space:
    recipe = replace(recipe, key=recipe.key or default_key(corpus))
    words = word_keys(corpus, recipe)
    targets = choose_targets(corpus, recipe, words)
    contexts = choose_contexts(corpus, recipe, words)
    counts = count_contexts(
        corpus, targets, contexts.codes, len(contexts.values), recipe.radius, workers=workers
    )
    projection = Projection(recipe, contexts.values, targets.fitted.astype(np.int64) @ counts)
    weighted = projection.weigh(counts, workers=workers)
    del counts
    if not weighted.nnz:
        raise DsmError(
            "no word has a context with any weight. Lower --min-count, or add longer sentences."
        )
    if recipe.dim:
        core = weighted if targets.fitted.all() else weighted[targets.fitted]
        svd = truncated_svd(core, recipe.dim, seed=recipe.seed, workers=workers)
        del core
        projection = replace(projection, basis=svd.basis, singular_values=svd.singular_values)
        if projection.dim < recipe.dim:
            log.warning(
                "Keeping %d dimensions, not %d: that is the rank of so small a matrix.",
                *(projection.dim, recipe.dim),
            )
    return Space(
        targets.keys,
        projection.reduce(weighted, workers=workers),
        targets.frequencies,
        projection,
        projection.fingerprint(),
        corpus.provenance(),
    )
