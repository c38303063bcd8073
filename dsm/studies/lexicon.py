"""What lexical resources say about a noun: its polysemy, its class and its concreteness."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import pandas as pd

from dsm.catalogue import fetch
from dsm.errors import DsmError
from dsm.storage import PathName
from dsm.tables import read_table

# The top synset of each class, as a lemma and the number of its sense. The first takes precedence.
_CLASS_ROOTS = {"physical": ("physical_entity", 1), "abstract": ("abstraction", 6)}
_HYPERNYM_POINTERS = ("@", "@i")  # "is a kind of", and "is an instance of" for names like Paris


def wordnet_facts(nouns: Iterable[str]) -> pd.DataFrame:
    """One row for each noun, in order, from WordNet 3.0, which is fetched if it is missing.

    `word` is the noun as given. `synsets` counts the noun senses of exactly that lemma, whatever
    its case: "glasses" does not get the senses of "glass", and a noun that WordNet lacks has 0.
    `class` is "physical" if every sense falls under physical_entity.n.01, "abstract" if every
    sense falls under abstraction.n.06, and otherwise missing. A sense under both is physical:
    most are substances, like beer, which WordNet also files under the relation "part".
    """
    folder = fetch("wordnet")
    senses, hypernyms = _read_senses(folder), _read_hypernyms(folder)
    roots = {senses[lemma][number - 1]: name for name, (lemma, number) in _CLASS_ROOTS.items()}

    @cache
    def class_of(synset: str) -> str | None:
        above = {roots[synset]} if synset in roots else set(map(class_of, hypernyms[synset]))
        return next((name for name in _CLASS_ROOTS if name in above), None)

    rows = []
    for noun in nouns:
        synsets = senses.get(noun.lower().replace(" ", "_"), [])
        classes = set(map(class_of, synsets))
        rows.append((noun, len(synsets), classes.pop() if len(classes) == 1 else None))
    return pd.DataFrame(rows, columns=["word", "synsets", "class"]).astype({"synsets": int})


def read_concreteness(path: PathName) -> pd.Series:
    """The norms of Brysbaert, Warriner and Kuperman (2014), from 1 (abstract) to 5 (concrete).

    The index is the word in lower case. Any table with the columns Word and Conc.M (or
    concreteness) will do.
    """
    table = read_table(path, {"word": [], "concreteness": ["Conc.M"]}, numbers=["concreteness"])
    # The published files spell two words TRUE and FALSE, as a spreadsheet left them.
    table["word"] = table["word"].str.lower()
    if table.empty:
        raise DsmError(f"{path} has no ratings below its header.")
    if not (outside := table[~table["concreteness"].between(1, 5)]).empty:
        word, rating = outside.iloc[0]
        raise DsmError(
            f"{path}, line {outside.index[0]}: {word!r} is rated {rating:g}, but concreteness "
            "runs from 1 to 5. Correct it, or rescale the ratings."
        )
    table = table.drop_duplicates()
    if not (repeats := table["word"][table["word"].duplicated()]).empty:
        raise DsmError(
            f"{path}, line {repeats.index[0]}: {repeats.iloc[0]!r} has a different rating on an "
            "earlier line. Keep one of them."
        )
    return table.set_index("word")["concreteness"]


def _records(file: Path) -> Iterator[list[str]]:
    """The fields of each line of a WordNet database file, without its licence and glosses.

    NLTK's reader is several times slower, and works only once its global search path is changed.
    """
    with file.open(encoding="utf-8") as lines:
        yield from (line.partition("|")[0].split() for line in lines if not line.startswith(" "))


def _read_senses(folder: Path) -> dict[str, list[str]]:
    """Each lemma's synsets. A line has the lemma, "n" and their number, and ends with them."""
    return {fields[0]: fields[-int(fields[2]) :] for fields in _records(folder / "index.noun")}


def _read_hypernyms(folder: Path) -> dict[str, list[str]]:
    """Each synset's hypernyms. A line starts with the synset, and a symbol precedes each link."""
    return {
        fields[0]: [link for symbol, link in pairwise(fields) if symbol in _HYPERNYM_POINTERS]
        for fields in _records(folder / "data.noun")
    }
