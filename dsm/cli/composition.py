"""Commands on phrases: observing their vectors in a corpus, and composing them from words."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import dsm
from dsm.cli import options as o
from dsm.cli.conversion import Output, check_output, save
from dsm.cli.output import print_table
from dsm.cli.spaces import Count, Pos, open_space

if TYPE_CHECKING:
    from dsm.space.composition import Composition
    from dsm.space.space import Space

log = logging.getLogger(__name__)

Model = Annotated[
    str,
    Option(
        help="additive, multiplicative, weighted-additive:A,B or dilation:L. With --train: "
        "weighted-additive, dilation, full-additive or lexical-function."
    ),
]
Train = Annotated[
    Path | None, Option(help="Fit the model to phrases from `dsm phrases`.", metavar="SPACE")
]
Penalty = Annotated[
    float | None, Option(help="The ridge penalty of --train. [default: by cross-validation]")
]


def phrases(
    corpus: o.CorpusPath,
    patterns: o.Patterns,
    core: o.SpacePath,
    output: Output,
    min_count: Annotated[int, Option(help="Least frequency of a phrase.", metavar="N")] = 20,
    keep_triggers: o.KeepTriggers = False,
    force: o.Force = False,
) -> None:
    """Give a vector to each frequent phrase: a query's named token and its target.

    \b
    dsm phrases wiki.corpus modified-unmodified core.space -o phrases.space
    """
    check_output(output, force)
    space, uses = open_space(core), dsm.find(corpus, patterns)
    observed = dsm.phrase_vectors(uses, space, min_count=min_count, keep_triggers=keep_triggers)
    save(observed, output, force)


def compose(
    path: o.SpacePath,
    phrases: Annotated[list[str] | None, Argument(metavar="PHRASE...", help="In quotes.")] = None,
    file: Annotated[Path | None, Option(help="More phrases, one a line.")] = None,
    model: Model = "additive",
    train: Train = None,
    penalty: Penalty = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Store the vectors instead.", metavar="SPACE")
    ] = None,
    k: Count = 10,
    pos: Pos = None,
    force: o.Force = False,
    as_json: o.AsJson = False,
) -> None:
    """Compose phrases from their words, and list the words nearest to them.

    \b
    dsm compose core.space "cold beer" --model dilation:2
    dsm compose core.space "cold beer" --model lexical-function --train phrases.space
    """
    from dsm.tables import read_rows

    space = open_space(path)
    listed = [" ".join(cells) for _, cells in read_rows(file)] if file else []
    chosen = choose_model(space, model, train, penalty)
    composed = dsm.compose(space, [*(phrases or ()), *listed], chosen)
    if output:
        save(composed, output, force)
    else:
        print_table(composed.neighbours(composed.keys, k=k, pos=pos, other=space), as_json)


def choose_model(
    space: Space, model: str, train: Path | None, penalty: float | None
) -> str | Composition:
    if train is None:
        if penalty is not None:
            raise dsm.DsmError("--penalty needs --train.")
        return model
    trained = dsm.train_composition(space, open_space(train), model, penalty=penalty)
    log.info("Trained %s.", trained.name)
    return trained
