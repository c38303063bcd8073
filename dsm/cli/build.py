"""Commands that make a space: build it from a corpus, or cut it from another."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dsm
from dsm.cli import options as o

log = logging.getLogger(__name__)


def build(
    inputs: Annotated[list[str], Argument(metavar="CORPUS|INPUT...", help="A corpus, or files.")],
    output: Annotated[Path, Option("--output", "-o", metavar="SPACE", help="Where to store it.")],
    preset: Annotated[str | None, Option(help="coercion: the 2014 paper's core space.")] = None,
    key: Annotated[
        str | None,
        Option(
            help="form, lemma, form-pos, lemma-pos or lemma-pos-number. "
            "[default: lemma-pos if tagged, else form]"
        ),
    ] = None,
    keep_case: Annotated[bool | None, Option("--keep-case", help="Tell Cat from cat.")] = None,
    context: Annotated[str | None, Option(help="sentence or window:N. [default: window:5]")] = None,
    content_contexts: Annotated[
        bool | None,
        Option("--content-contexts/--all-contexts", help="Only content words are contexts."),
    ] = None,
    min_count: Annotated[int | None, Option(help="Least frequency of a word. [default: 5]")] = None,
    max_targets: Annotated[int | None, Option(help="Keep the N most frequent rows.")] = None,
    max_contexts: Annotated[int | None, Option(help="Keep the N most frequent contexts.")] = None,
    weight: Annotated[str | None, Option(help="ppmi or none. [default: ppmi]")] = None,
    dim: Annotated[int | None, Option(help="SVD dimensions, 0 for no SVD. [default: 300]")] = None,
    seed: o.Seed = 0,
    format: o.Format = None,
    parser: o.Parser = None,
    documents: o.Documents = None,
    wrapped: o.Wrapped = None,
    encoding: o.Encoding = None,
    workers: o.Workers = None,
    force: o.Force = False,
) -> None:
    """Count contexts, weight them and reduce them to a space.

    \b
    dsm build wiki.corpus --preset coercion -o core.space
    dsm build words.txt --format tokens --context window:2 --dim 100 -o words.space
    """
    choices = o.given(key=key, keep_case=keep_case, context=context, min_count=min_count)
    choices |= o.given(content_contexts=content_contexts, weight=weight, dim=dim, seed=seed)
    choices |= o.given(max_targets=max_targets, max_contexts=max_contexts, documents=documents)
    choices |= o.given(format=format, parser=parser, wrapped=wrapped, encoding=encoding)
    space = dsm.build(inputs, output, preset=preset, workers=workers, force=force, **choices)
    log.info("Wrote %s: %s.", output, space.summary())
