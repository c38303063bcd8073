"""Commands on spaces: neighbours and similarity."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dsm
from dsm.cli import options as o
from dsm.cli.output import print_table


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
