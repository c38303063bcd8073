"""Raw paragraphs to tagged, lemmatised and parsed sentences."""

from dsm.arrays import IntArray
from dsm.corpus.annotation.general import GeneralEngine
from dsm.corpus.annotation.pipeline import dependency_scheme, load_pipeline
from dsm.corpus.shard import Shard


class Annotator:
    """A spaCy model, ready to annotate any amount of text."""

    def __init__(self, model: str) -> None:
        nlp = load_pipeline(model)
        self.scheme = dependency_scheme(nlp)
        self._engine = GeneralEngine(nlp)

    def annotate(self, paragraphs: list[str]) -> tuple[Shard, IntArray]:
        """The paragraphs as one shard, and the index of each one's first sentence."""
        return self._engine.annotate(paragraphs)


def load_annotator(model: str) -> Annotator:
    """An annotator for an installed spaCy model or a model's folder. Nothing is downloaded."""
    return Annotator(model)
