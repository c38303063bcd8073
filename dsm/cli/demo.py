"""The demo: from nothing to mass/count shifts in real text."""

import logging
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Option

import dsm
from dsm.cli import options as o
from dsm.cli.output import aligned, say

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_SHIFT_COLUMNS = ["word", "n_mass", "n_count", "shift", "expected", "excess", "p", "q"]
_DESTINATION_COLUMNS = [
    "towards",
    "n_mass",
    "n_count",
    "equal_mass",
    "equal_count",
    "difference",
    "p",
]


def demo(
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="Where to keep the corpus and space.")
    ] = Path("dsm-demo"),
    workers: o.Workers = None,
) -> None:
    """Fetch and parse six million words, build a space, and show what it finds.

    It takes a few minutes the first time. A second run takes up what the first one made.

    \b
    dsm demo
    """
    from dsm.space.store import load_space

    corpus_path, core_path = output / "demo.corpus", output / "core.space"
    if not corpus_path.exists():
        _ingest_demo_texts(corpus_path, workers)
    corpus = dsm.Corpus(corpus_path)
    if not core_path.exists():
        log.info("Building a space from %s.", corpus.summary())
        dsm.build(corpus, core_path, preset="coercion", workers=workers)
    core = load_space(core_path)
    uses, encoder = dsm.find(corpus, "mass-count", workers=workers), dsm.CountEncoder(core)
    shifts = dsm.shift(uses, encoder, min_count=20, workers=workers)
    places = dsm.destination(uses, encoder, "paper", k=4)

    say(f"\nThe corpus has {corpus.summary()}. The space has {core.summary()}.")
    _show("Nearest nouns:", core.neighbours(["wine-n", "ship-n", "film-n"], k=4, pos="n"))
    _show(
        f"Of {len(shifts):,} nouns with 20 mass and 20 count uses, these move most beyond chance:",
        shifts[_SHIFT_COLUMNS].head(12),
    )
    _show(
        "Where 'paper' goes as a count noun (a positive difference) and as a mass noun:",
        places[_DESTINATION_COLUMNS],
    )
    corpus_name, core_name = shlex.quote(str(corpus_path)), shlex.quote(str(core_path))
    say(
        "\nSee the sentences behind it:\n\n"
        f"  dsm find {corpus_name} mass-count --word paper --sample 10\n"
        f"  dsm destination {corpus_name} mass-count paper --encoder {core_name} --contexts\n"
        "\nDo the same with your own texts:\n\n"
        "  dsm ingest texts/ -o my.corpus\n"
        "  dsm build my.corpus --preset coercion -o my.space\n"
        "  dsm shift my.corpus mass-count --encoder my.space"
    )


def _ingest_demo_texts(path: Path, workers: int | None) -> None:
    from dsm.corpus.nltk_texts import write_demo_texts

    with TemporaryDirectory(prefix="dsm-") as folder:
        files = write_demo_texts(Path(folder))
        log.info("Parsing %d of NLTK's corpora.", len(files))
        dsm.ingest(files, path, documents="blank-line", wrapped=False, workers=workers)


def _show(heading: str, table: "pd.DataFrame") -> None:
    say(f"\n{heading}\n\n{aligned(table)}")
