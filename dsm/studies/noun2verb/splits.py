"""Training and test data that have no noun in common."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dsm.errors import DsmError
from dsm.noun2verb.batch import Heard
from dsm.noun2verb.glosses import synonym_uses
from dsm.noun2verb.inputs import Inputs
from dsm.noun2verb.relations import RELATIONS
from dsm.noun2verb.training import Lessons
from dsm.noun2verb.uses import Use, fold_of, targets_of, verbs_of

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Split:
    """Uses to train on and to test, and the inputs that every model in the test shares."""

    inputs: Inputs
    training: list[Use]
    test: list[Use]
    fold: int = 0

    @cached_property
    def lessons(self) -> Lessons:
        return Lessons.of(self.inputs, self.training)

    @cached_property
    def heard(self) -> Heard:
        """The distinct queries of the test."""
        queries = list(dict.fromkeys(use.query for use in self.test))
        return Heard.of(self.inputs, queries).recalling(self.lessons.memories)

    @cached_property
    def meanings(self) -> dict[tuple[int, int], list[int]]:
        """Each (verb, relation) of the test, with the targets that have it, all by number."""
        meanings: dict[tuple[int, int], list[int]] = {}
        for use in self.test:
            for verb in use.verbs if use.relation else ():
                meaning = self.inputs.verbs.index(verb), list(RELATIONS).index(use.relation)
                meanings.setdefault(meaning, []).append(self.heard.targets.index(use.target))
        return meanings


def training_uses(uses: Sequence[Use], test: Sequence[Use], *, synonyms: bool) -> list[Use]:
    """The uses without any test target, even as an object, and with synonyms added.

    No synonym is added that is a test target, or a synonym of one.
    """
    tested = set(targets_of(test))
    kept = [
        replace(use, object="") if use.object in tested else use
        for use in uses
        if use.target not in tested
    ]
    if not any(use.labelled for use in kept):
        raise DsmError("too few targets have labels to leave some for training. Add rows.")
    if not synonyms:
        return kept
    barred = {*tested, *targets_of(synonym_uses(test))}
    return kept + synonym_uses(kept, barred)


def folds(inputs: Inputs, uses: Sequence[Use], *, synonyms: bool) -> Iterator[Split]:
    """Five splits by the hash of the target. Each labelled use is in one test."""
    for fold in range(FOLDS):
        inside = [use for use in uses if fold_of(use.target, FOLDS) == fold]
        if test := [use for use in inside if use.labelled]:
            yield Split(inputs, training_uses(uses, inside, synonyms=synonyms), test, fold)


def held_out(inputs: Inputs, uses: Sequence[Use], test: Sequence[Use], *, synonyms: bool) -> Split:
    """One split for a separate test set, whose verbs join the candidates."""
    inputs = replace(inputs, verbs=verbs_of([*uses, *test]))
    return Split(inputs, training_uses(uses, test, synonyms=synonyms), list(test))
