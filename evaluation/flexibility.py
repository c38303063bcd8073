"""Our numbers beside those of Li, Thomas, Xu and Rudzicz (2020).

    python evaluation/flexibility.py compare DIR...
    python evaluation/flexibility.py counts CORPUS CORE RATINGS

`compare` reads folders from `dsm study flexibility`. A language that the paper lacks, such as a
corpus called "wiki", is set beside its English Wikipedia rows.

`counts` tries settings of the count encoder against the ratings. The rated words are split in two
by a hash: the setting is chosen on the development half, and only then run on the other.
"""

import argparse
import json
import zlib
from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd

import dsm
from dsm.studies.flexibility.language import uses_of
from dsm.studies.flexibility.probe import agreement, read_ratings, similarities

BERT, MBERT = "google-bert/bert-base-uncased", "google-bert/bert-base-multilingual-cased"
XLM_R = "FacebookAI/xlm-roberta-base"

TABLE_1_COLUMNS = ["nouns", "verbs", "noun_flexibility", "verb_flexibility"]
PAPER_TABLE_1 = {
    "Arabic": [1517, 299, 0.076, 0.221],
    "Chinese": [1325, 634, 0.125, 0.391],
    "Danish": [324, 216, 0.108, 0.269],
    "English": [1700, 600, 0.248, 0.472],
    "French": [1844, 649, 0.062, 0.257],
    "German": [4239, 1706, 0.049, 0.229],
    "Japanese": [1105, 417, 0.178, 0.566],
    "Slovak": [488, 281, 0.006, 0.011],
}
PAIRS = {
    "shift": ["noun_to_verb_shift", "verb_to_noun_shift"],
    "class": ["noun_variation", "verb_variation"],
    "dominance": ["majority_variation", "minority_variation"],
}
# The Wikipedia rows of Table 3, and one of Table 2.
PAPER_METRICS = {
    ("English", BERT): "0.120*** 0.100 9.218*** 8.944 9.118** 9.044",
    ("English", MBERT): "0.175* 0.160 8.035 8.624*** 8.390*** 8.268",
    ("English", XLM_R): "0.004*** 0.003 1.966 1.954 1.946 1.974",
    ("German", MBERT): "0.382 0.355 8.078 9.758*** 9.096*** 8.740",
}

CONTEXTS = ["sentence", "window:10", "window:5"]
EXPONENTS = [1, 0.5, 0]
MAX_USES = [None, 3000, 1000]


def show(heading: str, table: pd.DataFrame) -> None:
    print(f"\n{heading}\n{table.round(3).to_string(index=False)}")


def compare(folders: list[Path]) -> None:
    for folder in folders:
        results = json.loads((folder / "results.json").read_bytes())
        show(f"== {folder.name}: Table 1", table_1(results["languages"]))
        if "metrics" in results:
            show("Tables 2 and 3 (* p < 0.05, ** 0.01, *** 0.001)", table_3(results["metrics"]))
        if "probe" in results:
            show("Figure 1", pd.DataFrame(results["probe"]).drop(columns=["p", "note"]))


def table_1(languages: list[dict]) -> pd.DataFrame:
    rows = []
    for ours in languages:
        name = ours["language"]
        rows.append([name, f"{ours['tokens']:,} tokens", *(ours[key] for key in TABLE_1_COLUMNS)])
        if name in PAPER_TABLE_1:
            rows.append([name, "paper", *PAPER_TABLE_1[name]])
    return pd.DataFrame(rows, columns=["language", "data", *TABLE_1_COLUMNS])


def table_3(metrics: list[dict]) -> pd.DataFrame:
    rows = []
    for ours in metrics:
        name, encoder = ours["language"], ours["encoder"]
        cells = [cell for test in PAIRS for cell in starred(ours, test)]
        rows.append([name, encoder, f"{ours['lemmas']} lemmas", *cells])
        language = name if name in PAPER_TABLE_1 else "English"
        if (language, encoder) in PAPER_METRICS:
            rows.append([language, encoder, "paper", *PAPER_METRICS[language, encoder].split()])
    names = [name.removesuffix("_variation") for pair in PAIRS.values() for name in pair]
    return pd.DataFrame(rows, columns=["language", "encoder", "data", *names])


def starred(row: dict, test: str) -> list[str]:
    """A test's two means, with the paper's asterisks on the greater."""
    means, p = [row[name] for name in PAIRS[test]], row[f"{test}_p"]
    if p is None:
        return ["untested"] * 2
    stars = "*" * sum(p < level for level in (0.05, 0.01, 0.001))
    return [f"{mean:#.4g}{stars * (mean == max(means))}" for mean in means]


def count_encoder(core: dsm.Space, context: str, exponent: float) -> dsm.CountEncoder:
    """The core's encoder with another reach for a use's contexts, and U·Sᵖ in place of U·S."""
    fitted = core.projection
    basis = (fitted.basis * fitted.singular_values ** (exponent - 1)).astype(fitted.basis.dtype)
    projection = replace(fitted, recipe=replace(fitted.recipe, context=context), basis=basis)
    return dsm.CountEncoder(replace(core, projection=projection))


def counts(corpus: Path, core: Path, ratings: Path) -> None:
    space, rated = dsm.load(core), read_ratings(ratings)
    uses = uses_of(dsm.find(corpus, "noun-verb"), rated.index)
    held_out = [zlib.crc32(word.encode()) % 2 == 1 for word in rated.index]
    halves = {"development": rated[[not held for held in held_out]], "held out": rated[held_out]}
    encoders = {key: count_encoder(space, *key) for key in product(CONTEXTS, EXPONENTS)}

    def score(setting: tuple, half: str) -> dict:
        encoder, words = encoders[setting[:2]], halves.get(half, rated)
        encoder.max_uses = setting[2]
        found = agreement(similarities(uses_of(uses, words.index), encoder, seed=0), words)
        row = dict(zip(["context", "exponent", "max_uses"], setting, strict=True))
        return row | {"half": half, **found.loc[0, ["words", "spearman", "low", "high"]]}

    settings = list(product(CONTEXTS, EXPONENTS, MAX_USES))
    tried = pd.DataFrame([score(setting, "development") for setting in settings])
    show("Settings tried", tried)
    preset, best = settings[0], settings[tried["spearman"].idxmax()]
    finals = [(preset, "held out"), (preset, "all"), (best, "held out")]
    show("The preset, and the setting chosen", pd.DataFrame([score(*final) for final in finals]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("compare").add_argument("folders", nargs="+", type=Path)
    tuning = commands.add_parser("counts")
    tuning.add_argument("corpus", type=Path, help="a parsed English corpus")
    tuning.add_argument("core", type=Path, help="its space from `--preset coercion`")
    tuning.add_argument("ratings", type=Path, help="the authors' mturk.csv")
    arguments = vars(parser.parse_args())
    {"compare": compare, "counts": counts}[arguments.pop("command")](**arguments)


if __name__ == "__main__":
    main()
