"""Cutting a query at its target, so that it can be matched outwards from there."""

from collections.abc import Iterator

from dsm.errors import DsmError
from dsm.query.syntax import Choice, Pattern, Repeat, Rule, Sequence, Token, is_optional


def rules_of(pattern: Pattern) -> list[Rule]:
    """A rule for each token marked @ or, with no mark, for each token that can end a match."""
    if rules := _marked(pattern):
        return rules
    if is_optional(pattern):
        raise DsmError("everything in the query is optional. Require at least one token.")
    return list(_endings(pattern))


def _marked(pattern: Pattern) -> list[Rule]:
    match pattern:
        case Token():
            return [Rule((), pattern, ())] if pattern.is_target else []
        case Repeat(item):
            if _marked(item):
                raise DsmError("the target cannot be optional or repeated. Put @ on a fixed token.")
            return []
    found = [_marked(item) for item in pattern.items]
    if isinstance(pattern, Choice):
        if any(found) and not all(found):
            raise DsmError("only some alternatives have a target. Put an @ in each of them.")
        return [rule for rules in found for rule in rules]
    if sum(map(bool, found)) > 1:
        raise DsmError("a match has one target. Keep one @, and name other tokens: verb:[...].")
    return [
        Rule(
            (*pattern.items[:i], *rule.before), rule.target, (*rule.after, *pattern.items[i + 1 :])
        )
        for i, rules in enumerate(found)
        for rule in rules
    ]


def _endings(pattern: Pattern, before: tuple[Pattern, ...] = ()) -> Iterator[Rule]:
    match pattern:
        case Token():
            yield Rule(before, pattern, ())
        case Choice(items):
            for item in items:
                yield from _endings(item, before)
        case Repeat(item, least, most):
            earlier = (Repeat(item, max(least - 1, 0), most - 1),) if most > 1 else ()
            yield from _endings(item, before + earlier)
        case Sequence(items):
            for i in reversed(range(len(items))):
                yield from _endings(items[i], before + items[:i])
                if not is_optional(items[i]):
                    break
