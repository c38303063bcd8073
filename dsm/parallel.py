"""Spreading work over the cores of this machine."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

from dsm.errors import DsmError

Item = TypeVar("Item")
Result = TypeVar("Result")


def worker_count(workers: int | None = None) -> int:
    """The number asked for, or one worker for each core that this process may use."""
    if workers is not None:
        if workers < 1:
            raise DsmError(f"the number of workers must be 1 or more, not {workers}.")
        return workers
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def ordered_map(
    executor: Executor, function: Callable[[Item], Result], items: Iterable[Item], *, ahead: int
) -> Iterator[Result]:
    """Like `executor.map`, but with at most `ahead` items in memory at a time."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], *, workers: int | None = None
) -> Iterator[Result]:
    """Results in order, from threads. For work that releases the GIL: numpy, `nogil` kernels."""
    count = worker_count(workers)
    with ThreadPoolExecutor(count) as executor:
        yield from ordered_map(executor, function, items, ahead=4 * count)
