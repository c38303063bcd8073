"""How well the mass/count pattern sets tell uncountable nouns from countable ones.

    python evaluation/patterns.py CORPUS GOLD

GOLD is a copy of github.com/djstrong/nouns-with-plurals, which lists Wiktionary's nouns by
countability. A noun's massiness is m / (m + c) over its mass and count uses, and the AUC is the
chance that an uncountable noun has a higher one than a countable noun. A noun with no use of
either kind has no massiness. `auc_smoothed` adds half a use of each kind, and so covers every noun.

The gold nouns are those tagged as a noun 100 times or more. A hash splits them in two: rules are
chosen on the development half, and the other is held out.
"""

import argparse
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from dsm.corpus.corpus import Corpus
from dsm.query.find import find

MIN_FREQUENCY = 100
MIN_USES = 10


def listed(folder: Path, *names: str) -> set[str]:
    """The singulars in some of the gold files."""
    texts = ((folder / f"{name}.csv").read_text(encoding="utf-8") for name in names)
    return {line.partition(",")[0] for text in texts for line in text.splitlines()}


def gold_nouns(folder: Path, uncountable_files: list[str], frequency: pd.Series) -> pd.DataFrame:
    """The frequent nouns that are listed as countable or as uncountable, and not as both."""
    uncountable = listed(folder, *uncountable_files)
    frequent = set(frequency.index[frequency >= MIN_FREQUENCY])
    nouns = sorted((uncountable ^ listed(folder, "noun")) & frequent)
    columns = {
        "uncountable": [noun in uncountable for noun in nouns],
        "held_out": [zlib.crc32(noun.encode()) % 2 == 1 for noun in nouns],
    }
    return pd.DataFrame(columns, index=nouns, dtype=bool)


def uses_by_word(corpus: Corpus, patterns: str) -> pd.DataFrame:
    return (
        find(corpus, patterns).counts("word").pivot(index="word", columns="label", values="count")
    )


def auc(scores: pd.Series, uncountable: pd.Series) -> float:
    high, low = scores[uncountable].dropna(), scores[~uncountable].dropna()
    pairs = len(high) * len(low)
    return mannwhitneyu(high, low).statistic / pairs if pairs else np.nan


def separation(uses: pd.DataFrame, gold: pd.DataFrame) -> dict[str, float]:
    uses = uses.reindex(gold.index, fill_value=0)
    mass, total = uses["mass"], uses["mass"] + uses["count"]
    return {
        "uncountable": gold["uncountable"].sum(),
        "countable": (~gold["uncountable"]).sum(),
        "no_uses": (total == 0).sum(),
        "auc": auc(mass / total, gold["uncountable"]),
        "auc_smoothed": auc((mass + 0.5) / (total + 1), gold["uncountable"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="a parsed English corpus")
    parser.add_argument("gold", type=Path, help="the folder with noun.csv and its companions")
    parser.add_argument("--patterns", nargs="+", default=["mass-count", "mass-count-2014"])
    arguments = parser.parse_args()

    corpus = Corpus(arguments.corpus)
    frequency = uses_by_word(corpus, '[upos="NOUN"]')["match"]
    strict = gold_nouns(arguments.gold, ["noun_uncountable"], frequency)
    wide = gold_nouns(arguments.gold, ["noun_uncountable", "noun_usually_uncountable"], frequency)
    golds = {
        "development half": strict[~strict["held_out"]],
        "held-out half": strict[strict["held_out"]],
        "all": strict,
        "all, with usually uncountable": wide,
    }
    for patterns in arguments.patterns:
        uses = uses_by_word(corpus, patterns)
        print(f"{patterns}: {uses['mass'].sum():,} mass and {uses['count'].sum():,} count uses")
        print(f"{(uses >= MIN_USES).all(axis=1).sum():,} nouns have {MIN_USES} uses of each kind")
        table = pd.DataFrame([separation(uses, gold) for gold in golds.values()], index=list(golds))
        print(table.round(3).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
