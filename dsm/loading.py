"""Opening whatever dsm has stored."""

from typing import TYPE_CHECKING

from dsm.storage import PathName, open_folder

if TYPE_CHECKING:
    from dsm.corpus.corpus import Corpus
    from dsm.space.space import Space


def load(path: PathName) -> "Corpus | Space":
    """Open a stored corpus or space, memory-mapped. No code is run from its files."""
    if open_folder(path).manifest["kind"] == "corpus":
        from dsm.corpus.corpus import Corpus

        return Corpus(path)
    from dsm.space.store import load_space

    return load_space(path)
