"""WordNet's database files, which are fetched if they are missing.

NLTK's reader is several times slower, and works only once its global search path is changed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from dsm.catalogue import fetch

_HYPERNYM_POINTERS = ("@", "@i")  # "is a kind of", and "is an instance of" for names like Paris


@dataclass(frozen=True, slots=True)
class Synset:
    """One sense: its lemmas, the synsets above it, and its definition with any examples."""

    lemmas: list[str]
    hypernyms: list[str]
    gloss: str


def read_senses(pos: str) -> dict[str, list[str]]:
    """The synsets of each "noun", "verb", "adj" or "adv", most frequent first."""
    # A line has the lemma, its part of speech and the number of its synsets, and ends with them.
    return {fields[0]: fields[-int(fields[2]) :] for fields, _ in _records(f"index.{pos}")}


def read_synsets(pos: str) -> dict[str, Synset]:
    """Each synset of a part of speech, by the number that `read_senses` gives it."""
    # The fourth field counts the lemmas, each of which has a number after it.
    return {
        fields[0]: Synset(
            fields[4 : 4 + 2 * int(fields[3], 16) : 2],
            [link for symbol, link in pairwise(fields) if symbol in _HYPERNYM_POINTERS],
            gloss.strip(),
        )
        for fields, gloss in _records(f"data.{pos}")
    }


def _records(name: str) -> Iterator[tuple[list[str], str]]:
    """The fields and the gloss of each line of a file, after its licence."""
    with (fetch("wordnet") / name).open(encoding="utf-8") as lines:
        for line in lines:
            if not line.startswith(" "):
                fields, _, gloss = line.partition("|")
                yield fields.split(), gloss
