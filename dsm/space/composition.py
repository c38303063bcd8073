"""The vector p of a phrase, from the vector u of its first word and v of the rest.

The models are those of Mitchell and Lapata (2010), Guevara (2010) and Baroni and Zamparelli (2010).
"""

from __future__ import annotations

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dsm.errors import DsmError, check_choice
from dsm.space.ridge import ridge
from dsm.space.rows import Rows, dots, reciprocal, scaled, stacked, stored_like
from dsm.space.space import Space

log = logging.getLogger(__name__)

Phrase = str | Sequence[str]


@dataclass(frozen=True)
class Composition:
    """A model that is ready to compose.

    combine: the rows p, from the first words' keys, their rows u, and the rows v.
    basis_id: that of the space in which it was trained, if it was.
    functors: the first words that it can take, if not all.
    """

    name: str
    combine: Callable[[Sequence[str], Rows, Rows], Rows]
    basis_id: str | None = None
    functors: Collection[str] | None = None

    def takes(self, first: str) -> bool:
        """Whether it can compose a phrase that starts with this key."""
        return self.functors is None or first in self.functors

    def __repr__(self) -> str:
        return f"<Composition: {self.name}>"


class Examples(NamedTuple):
    """Observed phrases p, with their first words and the vectors of their parts."""

    words: list[str]
    u: Rows
    v: Rows
    p: Rows


def additive() -> Composition:
    """p = u + v"""
    return Composition("additive", lambda _, u, v: u + v)


def multiplicative() -> Composition:
    """p = u ⊙ v"""
    return Composition("multiplicative", lambda _, u, v: u * v)


def weighted_additive(alpha: float, beta: float) -> Composition:
    """p = αu + βv"""
    name = f"weighted-additive:{alpha:.6g},{beta:.6g}"
    return Composition(name, lambda _, u, v: alpha * u + beta * v)


def dilation(stretch: float) -> Composition:
    """p = (u·u) v + (λ − 1)(u·v) u, which stretches v by λ along u."""

    def combine(_: Sequence[str], u: Rows, v: Rows) -> Rows:
        return scaled(v, dots(u, u)) + scaled(u, (stretch - 1) * dots(u, v))

    return Composition(f"dilation:{stretch:.6g}", combine)


def _fit_weighted_additive(examples: Examples, penalty: float | None) -> Composition:
    return weighted_additive(*_mixture(examples.p, examples.u, examples.v))


def _fit_dilation(examples: Examples, penalty: float | None) -> Composition:
    """Least squares on p = c (v + (λ − 1) w), where w is v's component along u.

    A free c stands for the factor u·u, which changes no cosine. Observed phrases are rare and so
    have short vectors, and without c their length would decide λ.
    """
    _, u, v, p = examples
    c, along = _mixture(p, v, scaled(u, dots(u, v) * reciprocal(dots(u, u))))
    if not c > 0:
        raise DsmError("the observed phrases are unlike their second words, so no dilation fits.")
    return dilation(1 + along / c)


def _mixture(p: Rows, *parts: Rows) -> list[float]:
    """The weights for which the sum of the parts is nearest to p."""
    gram = [[dots(a, b).sum() for b in parts] for a in parts]
    return np.linalg.lstsq(gram, [dots(a, p).sum() for a in parts])[0].tolist()


def _fit_full_additive(examples: Examples, penalty: float | None) -> Composition:
    """p = Au + Bv"""
    predict = ridge(stacked([examples.u, examples.v], side_by_side=True), examples.p, penalty)
    return Composition("full-additive", lambda _, u, v: predict(stacked([u, v], side_by_side=True)))


def _fit_lexical_function(examples: Examples, penalty: float | None) -> Composition:
    """p = Uv, with a matrix U for each first word. It is fitted when it is first needed."""
    groups = _places(examples.words)

    @cache
    def function(word: str) -> Callable[[Rows], Rows]:
        return ridge(examples.v[groups[word]], examples.p[groups[word]], penalty)

    def combine(words: Sequence[str], _: Rows, v: Rows) -> Rows:
        asked = _places(words)
        return _in_order([function(word)(v[at]) for word, at in asked.items()], asked.values())

    return Composition("lexical-function", combine, functors=groups.keys())


#: The models that need no training, with the numbers that their names take.
_GIVEN: dict[str, tuple[Callable[..., Composition], list[str]]] = {
    "additive": (additive, []),
    "multiplicative": (multiplicative, []),
    "weighted-additive": (weighted_additive, ["0.3", "0.7"]),
    "dilation": (dilation, ["2"]),
}
_TRAINED = {
    "weighted-additive": _fit_weighted_additive,
    "dilation": _fit_dilation,
    "full-additive": _fit_full_additive,
    "lexical-function": _fit_lexical_function,
}


def composition_model(model: str | Composition, space: Space) -> Composition:
    """A trained model that suits the space, or one by name: "additive", "dilation:2"."""
    if isinstance(model, Composition):
        if model.basis_id not in (None, space.basis_id):
            raise DsmError("the composition model was trained in another basis. Train it again.")
        return model
    name, _, given = model.partition(":")
    if check_choice("the composition", name, _GIVEN | _TRAINED) not in _GIVEN:
        raise DsmError(f"{name} must be trained: pass --train, or call dsm.train_composition.")
    make, example = _GIVEN[name]
    numbers = pd.to_numeric(given.split(",") if given else [], errors="coerce").tolist()
    if len(numbers) != len(example) or not all(map(math.isfinite, numbers)):
        usage = f"{name}:{','.join(example)}, or train it" if example else name
        raise DsmError(f"cannot compose by '{model}'. Write it like {usage}.")
    return make(*numbers)


def train_composition(
    space: Space, observed: Space, model: str, *, penalty: float | None = None
) -> Composition:
    """Fit a model by least squares, to predict observed phrases from their words in `space`.

    observed: phrases in the same basis, as from `phrase_vectors`. A key is two of the space's
        keys, joined by a space or an underscore.
    model: "weighted-additive", "dilation", "full-additive" or "lexical-function".
    penalty: the ridge penalty of the last two. By default it is chosen by cross-validation.

    >>> observed = dsm.compose(core, ["cold beer", "good wine"], "weighted-additive:2,3")
    >>> dsm.train_composition(core, observed, "weighted-additive")
    <Composition: weighted-additive:2,3>
    """
    fit = _TRAINED[check_choice("a model to train", model, _TRAINED)]
    if penalty is not None and not penalty >= 0:
        raise DsmError(f"the penalty must be 0 or more, not {penalty}.")
    usable = {
        row: [space.row(word) for word in words]
        for row in np.flatnonzero(space.comparable(observed).lengths > 0).tolist()
        if len(words := _parts(observed.keys[row])) == 2
        and all(word in space and space.lengths[space.row(word)] > 0 for word in words)
    }
    if not usable:
        raise DsmError("no observed phrase is two of the space's keys, such as 'cold-j beer-n'.")
    log.info("Training on %s of %s phrases.", f"{len(usable):,}", f"{len(observed):,}")
    firsts, seconds = np.array(list(usable.values())).T
    p = stored_like(observed.matrix[list(usable)], space.matrix)
    parts = (rows.astype(np.float64) for rows in (space.matrix[firsts], space.matrix[seconds], p))
    examples = Examples([space.keys[row] for row in firsts], *parts)
    return replace(fit(examples, penalty), basis_id=space.basis_id)


def compose(
    space: Space, phrases: str | Iterable[Phrase], model: str | Composition = "additive"
) -> Space:
    """A row for each phrase, in the space's basis. Longer phrases nest: very (cold beer).

    phrases: each a string to split or a list, of keys or bare words.
    model: "additive", "multiplicative", "weighted-additive:α,β", "dilation:λ", or the result of
        `train_composition`.

    >>> phrases = dsm.compose(core, ["cold beer", "glass-n wine-n"])
    >>> phrases.keys
    ['cold-j beer-n', 'glass-n wine-n']
    >>> phrases.neighbours("cold-j beer-n", other=core, k=3).shape
    (3, 3)
    """
    model = composition_model(model, space)
    asked = [phrases] if isinstance(phrases, str) else phrases
    split = (phrase.split() if isinstance(phrase, str) else phrase for phrase in asked)
    resolved = (tuple(space.key_for(w) or space.resolve(w) for w in words) for words in split)
    keys = list(dict.fromkeys(resolved))
    if not keys or min(map(len, keys)) < 2:
        raise DsmError('a phrase needs two or more words, such as "cold beer" in quotes.')
    if untrained := {word for words in keys for word in words[:-1] if not model.takes(word)}:
        raise DsmError(f"no training phrase starts with '{min(untrained)}', so it has no function.")
    parts, by_length = [], _places(map(len, keys))
    for places in by_length.values():
        *heads, last = zip(*(keys[place] for place in places), strict=True)
        p = space.matrix[space.rows(last)]
        for words in reversed(heads):
            p = stored_like(model.combine(words, space.matrix[space.rows(words)], p), p)
        parts.append(p.astype(np.float32))
    matrix = _in_order(parts, by_length.values())
    return replace(space, keys=[" ".join(k) for k in keys], matrix=matrix, frequencies=None)


def _parts(phrase: str) -> list[str]:
    return phrase.split(" " if " " in phrase else "_")


def _places(labels: Iterable[object]) -> dict[Any, list[int]]:
    """Where each label occurs."""
    places = defaultdict(list)
    for place, label in enumerate(labels):
        places[label].append(place)
    return dict(places)


def _in_order(parts: list[Rows], places: Iterable[list[int]]) -> Rows:
    """Groups of rows, each put back at its places."""
    return stacked(parts)[np.argsort(np.concatenate(list(places)))]
