"""The recipe of a space: every choice between a corpus and its vectors."""

import re
from dataclasses import dataclass, replace
from typing import Any

from dsm.corpus.shard import MAX_SENTENCE
from dsm.errors import DsmError, check_choice
from dsm.space.weighting import WEIGHTS

KEYS = ("form", "lemma", "form-pos", "lemma-pos", "lemma-pos-number")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to build a space.

    key: what a row stands for: "form" (cats), "lemma" (cat), "form-pos" (cats-n), "lemma-pos"
        (cat-n) or "lemma-pos-number" (cat-n, cat-sg and cat-pl). By default "lemma-pos" where
        the corpus has lemmas and tags, and "form" elsewhere. Contexts have no number.
    keep_case: whether *Cat* and *cat* are two words.
    context: "sentence", or "window:N" for N tokens on each side, within the sentence.
    content_contexts: whether only nouns, verbs, adjectives and adverbs are contexts.
    min_count: the least frequency of a target or a context.
    max_targets, max_contexts: keep only so many of the most frequent.
    weight: "ppmi" or "none".
    dim: the dimensions to keep by truncated SVD, or 0 for one a context.
    """

    key: str | None = None
    keep_case: bool = False
    context: str = "window:5"
    content_contexts: bool = False
    min_count: int = 5
    max_targets: int | None = None
    max_contexts: int | None = None
    weight: str = "ppmi"
    dim: int = 300
    seed: int = 0

    def __post_init__(self) -> None:
        if self.key is not None:
            check_choice("key", self.key, KEYS)
        check_choice("weight", self.weight, WEIGHTS)
        if not re.fullmatch(r"sentence|window:[1-9][0-9]{0,8}", self.context):
            raise DsmError(
                f"context must be 'sentence' or a window such as 'window:5', not '{self.context}'."
            )
        least = {"min_count": 1, "max_targets": 1, "max_contexts": 1, "dim": 0, "seed": 0}
        for name, bound in least.items():
            if (value := getattr(self, name)) is not None and value < bound:
                raise DsmError(f"{name.replace('_', '-')} must be {bound} or more, not {value}.")

    @property
    def radius(self) -> int:
        """How far contexts lie from their target. A sentence is a window wider than any."""
        return MAX_SENTENCE if self.context == "sentence" else int(self.context.partition(":")[2])


PRESETS = {
    # The core space of Hürlimann, Bernardi and Paperno (2014).
    "coercion": Recipe(
        key="lemma-pos-number",
        context="sentence",
        content_contexts=True,
        max_contexts=20_000,
        dim=400,
    ),
}


def make_recipe(preset: str | None = None, **changes: Any) -> Recipe:
    """The default recipe or a preset, with some choices changed.

    >>> make_recipe("coercion", dim=100).context
    'sentence'
    """
    base = Recipe() if preset is None else PRESETS[check_choice("preset", preset, PRESETS)]
    return replace(base, **changes)
