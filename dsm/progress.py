"""Progress of long work. The library reports it; the command line decides how to show it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]


@contextmanager
def _silent(description: str, total: float | None) -> Iterator[Advance]:
    yield lambda amount: None


display: ContextVar[Display] = ContextVar("display", default=_silent)


def task(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """A context that yields a function to call with each amount of `total` that is done."""
    return display.get()(description, total)
