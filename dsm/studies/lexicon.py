"""What lexical resources say about a noun: its polysemy, its class and its concreteness."""

from collections.abc import Iterable
from functools import cache

import pandas as pd

from dsm.errors import DsmError
from dsm.storage import PathName
from dsm.tables import read_table
from dsm.wordnet import read_senses, read_synsets

# The top synset of each class, as a lemma and the number of its sense. The first takes precedence.
_CLASS_ROOTS = {"physical": ("physical_entity", 1), "abstract": ("abstraction", 6)}


def wordnet_facts(nouns: Iterable[str]) -> pd.DataFrame:
    """One row for each noun, in order, from WordNet 3.0, which is fetched if it is missing.

    `word` is the noun as given. `synsets` counts the noun senses of exactly that lemma, whatever
    its case: "glasses" does not get the senses of "glass", and a noun that WordNet lacks has 0.
    `class` is "physical" if every sense falls under physical_entity.n.01, "abstract" if every
    sense falls under abstraction.n.06, and otherwise missing. A sense under both is physical:
    most are substances, like beer, which WordNet also files under the relation "part".
    """
    senses, entries = read_senses("noun"), read_synsets("noun")
    roots = {senses[lemma][number - 1]: name for name, (lemma, number) in _CLASS_ROOTS.items()}

    @cache
    def class_of(synset: str) -> str | None:
        hypernyms = entries[synset].hypernyms
        above = {roots[synset]} if synset in roots else set(map(class_of, hypernyms))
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
