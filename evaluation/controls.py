"""Check the controls of `dsm.shift` on real text, with labels whose truth is known.

    python evaluation/controls.py CORPUS SPACE

Placebo: nouns get random labels, so few should be significant and intervals should hold 0.
Planted: two different nouns are taken as two usages of one word, so the shift should be found,
and the interval should hold the mean excess over many samples.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

import dsm

PLANTED_USES, SAMPLES = 30, 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("space")
    parser.add_argument("--words", type=int, default=1000, help="nouns for each placebo")
    parser.add_argument("--pairs", type=int, default=40, help="planted pairs")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random, encoder = (
        np.random.default_rng(arguments.seed),
        dsm.CountEncoder(dsm.load(arguments.space)),
    )
    nouns = dsm.find(arguments.corpus, '[upos="NOUN"]')
    counts = nouns.counts("word").set_index("word")["count"]

    rows = []
    for design in ("document", "sentence"):
        for odds in (1, 20):
            pool = counts.index[counts >= 20 * (odds + 1)]
            words = random.choice(pool, min(arguments.words, len(pool)), replace=False)
            table = dsm.shift(placebo(nouns.only(words=words), design, odds, random), encoder)
            rows.append(summary(f"placebo by {design}, {odds} to 1", table, truth=0))
    pairs = random.choice(counts.index[counts >= 1000], (arguments.pairs, 2), replace=False)
    table = pd.concat(planted(nouns.only(words=pair), encoder) for pair in pairs)
    # Each interval is held against the mean of the other samples of its pair.
    truth = (table.groupby("word")["excess"].transform("sum") - table["excess"]) / (SAMPLES - 1)
    rows.append(summary(f"planted, {PLANTED_USES} uses each", table, truth))
    print(pd.DataFrame(rows).round(3).to_string(index=False))


def placebo(
    uses: dsm.Occurrences, design: str, odds: int, random: np.random.Generator
) -> dsm.Occurrences:
    """Random labels, for whole documents, or for sentences at a rate that varies by document."""
    corpus, share = uses.corpus, 1 / (odds + 1)
    documents = corpus.document_of(np.arange(corpus.info()["sentences"]))
    if design == "document":
        labels = (random.random(documents[-1] + 1) < share)[documents]
    else:
        rates = random.beta(2 * share, 2 * (1 - share), documents[-1] + 1)
        labels = random.random(len(documents)) < rates[documents]
    codes = labels[corpus.sentence_of(uses.positions)].astype(np.int32)
    return replace(uses, label_codes=codes, labels=("a", "b"))


def planted(uses: dsm.Occurrences, encoder: dsm.CountEncoder) -> pd.DataFrame:
    """Shifts in several samples of the uses of two nouns, labelled by noun and under one name."""
    _, codes = np.unique(uses.words.codes, return_inverse=True)
    name = "/".join(sorted(set(uses.counts("word")["word"])))
    uses = replace(uses, label_codes=codes, labels=("a", "b")).named(name)
    return pd.concat(dsm.shift(uses.sample(PLANTED_USES, seed=n), encoder) for n in range(SAMPLES))


def summary(name: str, table: pd.DataFrame, truth: float | pd.Series) -> dict[str, object]:
    covered = ((table["low"] <= truth) & (truth <= table["high"]))[table["low"].notna()]
    return {
        "design": name,
        "tests": table["p"].count(),
        "p < 0.05": (table["p"].dropna() < 0.05).mean(),
        "mean shift": table["shift"].mean(),
        "mean excess": table["excess"].mean(),
        "interval covers": covered.mean(),
        "mean half-width": (table["high"] - table["excess"]).mean(),
    }


if __name__ == "__main__":
    main()
