"""Which pipelines the fast engine reproduces, and how their weights are found."""

from typing import Any

from spacy.lang.en.lemmatizer import EnglishLemmatizer
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from thinc.api import Model

COMPONENTS = ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer"]

_SHARED_ENCODER = {"@architectures": "spacy.Tok2VecListener.v1"}
# Settings that the kernels take for granted. Widths, depth and labels are free.
SETTINGS: dict[str, Any] = {
    "tok2vec": {
        "factory": "tok2vec",
        "model": {
            "@architectures": "spacy.Tok2Vec.v2",
            "embed": {"@architectures": "spacy.MultiHashEmbed.v2"},
            "encode": {
                "@architectures": "spacy.MaxoutWindowEncoder.v2",
                "window_size": 1,
                "maxout_pieces": 3,
            },
        },
    },
    "tagger": {
        "factory": "tagger",
        "model": {"@architectures": "spacy.Tagger.v2", "tok2vec": _SHARED_ENCODER},
    },
    "parser": {
        "factory": "parser",
        "learn_tokens": False,
        "model": {
            "@architectures": "spacy.TransitionBasedParser.v2",
            "state_type": "parser",
            "extra_state_tokens": False,
            "maxout_pieces": 2,
            "use_upper": True,
            "tok2vec": _SHARED_ENCODER,
        },
    },
    "attribute_ruler": {"factory": "attribute_ruler"},
    "lemmatizer": {"factory": "lemmatizer", "mode": "rule", "overwrite": False},
}


class UnsupportedPipelineError(Exception):
    """The pipeline does something that the fast engine does not, so spaCy must run it."""


def require(condition: object, otherwise: str) -> None:
    """Give up on the fast engine unless the condition holds."""
    if not condition:
        raise UnsupportedPipelineError(otherwise)


def check_architecture(nlp: Language) -> None:
    """Require the design of spaCy's small, medium and large English models."""
    require(nlp.pipe_names == COMPONENTS, f"its components are {', '.join(nlp.pipe_names)}")
    require(type(nlp.tokenizer) is Tokenizer, "it has a tokeniser of its own")
    require(type(nlp.get_pipe("lemmatizer")) is EnglishLemmatizer, "its lemmatiser is not English")
    for name in COMPONENTS:
        require(_includes(nlp.get_pipe_config(name), SETTINGS[name]), f"its {name} differs")


def layers(network: Model, name: str) -> list[Model]:
    """The layers with this name, in the order in which they run."""
    return [layer for layer in network.walk(order="dfs_pre") if layer.name == name]


def _includes(config: Any, settings: Any) -> bool:
    if not isinstance(settings, dict):
        return bool(config == settings)
    return all(key in config and _includes(config[key], value) for key, value in settings.items())
