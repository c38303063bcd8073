"""`dsm study`: a paper's experiments on the user's corpus."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import dsm
from dsm.cli import options as o
from dsm.cli.output import print_table

log = logging.getLogger(__name__)

app = Typer(no_args_is_help=True, help="Repeat a paper's experiments on your own corpus.")

Output = Annotated[
    Path, Option("--output", "-o", metavar="DIR", help="Where to write the results.")
]


@app.command()
def coercion(
    corpus: o.CorpusPath,
    output: Output,
    concreteness: Annotated[
        Path | None, Option(metavar="FILE", help="Brysbaert's concreteness norms, .txt or .xlsx.")
    ] = None,
    patterns: Annotated[
        str, Option(help="A set with the labels mass and count. The paper's is mass-count-2014.")
    ] = "mass-count",
    encoder: Annotated[
        Path | None,
        Option(metavar="SPACE", help="A core from `--preset coercion`. [default: build one]"),
    ] = None,
    classes: Annotated[
        Path | None, Option(metavar="FILE", help="Your own shift classes, in TOML.")
    ] = None,
    min_count: Annotated[int, Option(help="Least uses of a noun.", metavar="N")] = 10,
    keep_triggers: o.KeepTriggers = False,
    permutations: o.Permutations = 999,
    seed: o.Seed = 0,
    workers: o.Workers = None,
    force: o.Force = False,
    as_json: o.AsJson = False,
) -> None:
    """Nominal coercion (Hürlimann, Bernardi and Paperno 2014). Prints Table 1.

    \b
    dsm study coercion wiki.corpus --concreteness norms.xlsx -o coercion/
    dsm study coercion wiki.corpus --patterns mass-count-2014 --keep-triggers -o paper/
    """
    from dsm.space.store import load_space
    from dsm.storage import check_replaceable

    check_replaceable(output, "study", force=force)
    study = dsm.coercion_study(
        corpus,
        core=load_space(encoder) if encoder else None,
        patterns=patterns,
        concreteness=concreteness,
        classes=classes,
        min_count=min_count,
        keep_triggers=keep_triggers,
        permutations=permutations,
        seed=seed,
        workers=workers,
    )
    dsm.save_study(study, output, force=force)
    print_table(study.tables["table1"], as_json)
    log.info("Wrote the tables, the figure and results.json to %s.", output)
