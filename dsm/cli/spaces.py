"""Commands on spaces: build, neighbours and similarity."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dsm
from dsm.cli import options as o
from dsm.cli.output import print_table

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


def neighbours(
    path: Annotated[
        Path, Argument(metavar="SPACE|CORPUS", help="A space or, with --encoder, a corpus.")
    ],
    words: Annotated[list[str], Argument(metavar="WORD...", help="Keys, or bare words.")],
    k: Annotated[int, Option("-k", help="Neighbours for each word.", metavar="N")] = 10,
    pos: Annotated[str | None, Option(help="Only keys with this ending: n, v, j, r...")] = None,
    encoder: Annotated[
        str | None, Option(help="An encoder, as for `dsm shift`.", metavar="SPACE|MODEL")
    ] = None,
    layer: o.Layer = None,
    pooling: o.Pooling = None,
    max_uses: o.MaxUses = None,
    as_json: o.AsJson = False,
) -> None:
    """List the words nearest to some words, by cosine.

    \b
    dsm neighbours core.space beer wine-pl -k 5 --pos n
    dsm neighbours wiki.corpus beer --encoder google-bert/bert-base-uncased
    """
    from dsm.space.store import load_space

    choices = o.given(layer=layer, pooling=pooling, max_uses=max_uses)
    if encoder is not None:
        corpus = dsm.Corpus(path)
        table = dsm.neighbours(corpus, dsm.load_encoder(encoder, **choices), words, k=k, pos=pos)
    elif choices:
        raise dsm.DsmError("--layer, --pooling and --max-uses need a corpus and an --encoder.")
    else:
        space = load_space(path)
        table = space.neighbours([space.resolve(word) for word in words], k=k, pos=pos)
    print_table(table, as_json)


def similarity(
    path: o.SpacePath,
    first: Annotated[str, Argument(metavar="WORD")],
    second: Annotated[str, Argument(metavar="WORD")],
    as_json: o.AsJson = False,
) -> None:
    """Print the cosine of two words.

    \b
    dsm similarity core.space wine-sg wine-pl
    """
    import pandas as pd

    from dsm.space.store import load_space

    space = load_space(path)
    first, second = space.resolve(first), space.resolve(second)
    record = {"first": first, "second": second, "similarity": space.similarity(first, second)}
    print_table(pd.DataFrame([record]), as_json)
