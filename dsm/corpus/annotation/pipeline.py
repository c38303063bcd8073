"""A spaCy pipeline, loaded with the parts that annotate words and sentences."""

import spacy
from spacy.language import Language
from thinc.api import Model, NumpyOps

from dsm.errors import DsmError

ENTITY_ANNOTATIONS = {"doc.ents", "token.ent_kb_id"}


def load_pipeline(model: str) -> Language:
    """Load an installed model or a folder, with no entity recogniser and some sentence splitter."""
    try:
        nlp = spacy.load(model, exclude=["ner"])
    except OSError as error:
        raise DsmError(
            f"spaCy cannot load '{model}'. Give the name of an installed model, or its folder."
        ) from error
    except (ValueError, ImportError) as error:
        raise DsmError(
            f"spaCy cannot load '{model}', which may need another package or version: {error}"
        ) from error
    for name in nlp.pipe_names:
        if ENTITY_ANNOTATIONS.intersection(nlp.get_pipe_meta(name).assigns):
            nlp.disable_pipe(name)
    if not _assigning(nlp, "token.is_sent_start"):
        if "senter" in nlp.disabled:
            nlp.enable_pipe("senter")
        else:
            nlp.add_pipe("sentencizer", name="dsm_sentencizer", first=True)
    _use_numpy_blas(nlp)
    return nlp


def _assigning(nlp: Language, annotation: str) -> list[str]:
    return [name for name in nlp.pipe_names if annotation in nlp.get_pipe_meta(name).assigns]


def _use_numpy_blas(nlp: Language) -> None:
    """Multiply matrices with numpy's BLAS, which is up to three times as fast as spaCy's BLIS."""
    ops = NumpyOps(use_blis=False)
    for _, component in nlp.pipeline:
        if isinstance(network := getattr(component, "model", None), Model):
            for layer in network.walk():
                if type(layer.ops) is NumpyOps:
                    layer.ops = ops
