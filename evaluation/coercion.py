"""Print the numbers of coercion studies beside those of Hürlimann, Bernardi and Paperno (2014).

dsm study coercion CORPUS --concreteness NORMS --patterns mass-count-2014 --keep-triggers -o A
dsm study coercion CORPUS --concreteness NORMS -o B
python evaluation/coercion.py A B
"""

import argparse
import json
from pathlib import Path

import pandas as pd

PAPER_NOUNS = {"singular-plural": 3960, "mass-count": 2433}
PAPER_TABLE_1 = {"concreteness": 0.167, "massiness": -0.225, "synsets": -0.266}
PAPER_TABLE_2 = pd.DataFrame(
    {
        "paper_mass": [0.548, 0.478, 0.486, 0.140, 0.177],
        "paper_count": [0.674, 0.559, 0.577, 0.267, 0.470],
    },
    index=["beer", "coffee", "tea", "flour", "wine"],
)
PAPER_TABLE_3 = ["diving dissension", "framework diet", "importance distress", "love fear"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("studies", nargs="+", type=Path, help="folders from `dsm study coercion`")
    for folder in parser.parse_args().studies:
        compare(folder)


def compare(folder: Path) -> None:
    def table(name: str) -> pd.DataFrame:
        frame = pd.read_csv(folder / f"{name}.csv", keep_default_na=False, na_values=[""])
        return frame.dropna(axis="columns", how="all")

    def show(heading: str, frame: pd.DataFrame) -> None:
        print(f"\n{heading}\n{frame.round(3).to_string(index=False)}")

    results = json.loads((folder / "results.json").read_bytes())
    made = results["provenance"]
    print(
        f"\n== {made['patterns']} on {made['corpus']['tokens']:,} tokens (paper: 2.8 billion words)"
    )
    for name, theirs in PAPER_NOUNS.items():
        print(f"{name} nouns: {len(table(name)):,} (paper: {theirs:,})")
    show("Table 1", table("table1").assign(paper=lambda t: t["variable"].map(PAPER_TABLE_1)))
    show("Table 2", table("table2").join(PAPER_TABLE_2, on="word"))
    show("Figure 1 (paper: no strong relation)", pd.DataFrame([results["figure1"]], dtype=float))
    show("Table 3", table("table3").assign(paper=PAPER_TABLE_3 * 2))
    ranks = table("shift-classes")
    if len(ranks):
        first = ranks[ranks["q"] < 0.05].query("gain > 0").groupby("class")["word"]
        leaders = first.agg(nouns="size", first=lambda words: " ".join(words.head(10)))
        show("Shift classes: nouns that gain, with q < 0.05", leaders.reset_index())


if __name__ == "__main__":
    main()
