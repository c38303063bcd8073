"""What the commands print: tables on stdout; notes, errors and progress on stderr."""

from __future__ import annotations

import json
import logging
import re
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, Any

from dsm.progress import Advance

if TYPE_CHECKING:
    import pandas as pd
    from rich.progress import Progress

# Corpus text must not steer the terminal, nor turn the rest of a line around.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def print_table(table: pd.DataFrame, as_json: bool = False) -> None:
    """JSON records if asked for, aligned columns on a terminal, and TSV into a pipe."""
    if as_json:
        print_records(table.astype(object).where(table.notna(), None).to_dict("records"))
    elif sys.stdout.isatty():
        say(aligned(table))
    else:
        from dsm.tables import table_text

        say(table_text(table, "\t").removesuffix("\n"))


def print_records(records: list[dict[str, Any]]) -> None:
    # json escapes the ASCII control codes, and `say` spells the others as JSON does.
    say(json.dumps(records, ensure_ascii=False, allow_nan=False))


def print_facts(facts: Mapping[str, Any], as_json: bool) -> None:
    """One record, which a terminal shows a line a field."""
    import pandas as pd

    flat = {
        name: " ".join(fact) if isinstance(fact, list) else fact for name, fact in facts.items()
    }
    if as_json:
        print_records([dict(facts)])
    elif sys.stdout.isatty():
        width = max(map(len, facts))
        say("\n".join(f"{k:{width}}  {_cell(v)}" for k, v in flat.items() if v is not None))
    else:
        print_table(pd.DataFrame([flat]))


def say(text: str) -> None:
    sys.stdout.write(printable(text) + "\n")
    sys.stdout.flush()


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def aligned(table: pd.DataFrame) -> str:
    """A table in columns, numbers and left contexts to the right, without its empty columns."""
    from rich.cells import cell_len

    columns = []
    for name, values in table.items():
        cells = [printable(cell) for cell in [str(name), *map(_cell, values.tolist())]]
        numeric = values.dtype.kind in "iuf"
        if not numeric and len(values) and (values.isna() | (values == "")).all():
            continue
        width = max(map(cell_len, cells))
        padding = [" " * (width - cell_len(cell)) for cell in cells]
        parts = (padding, cells) if numeric or name == "left" else (cells, padding)
        columns.append([first + second for first, second in zip(*parts, strict=True)])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:.1e}" if 0 < value < 5e-4 else f"{value:.3f}"
    return "" if value is None else f"{value:,}" if type(value) is int else str(value)


class Notes(logging.Handler):
    """Shows the library's log on stderr."""

    def emit(self, record: logging.LogRecord) -> None:
        kind = "note" if record.levelno < logging.WARNING else record.levelname.lower()
        sys.stderr.write(f"{kind}: {printable(record.getMessage())}\n")


@contextmanager
def show_progress(description: str, total: float | None) -> Iterator[Advance]:
    """A bar with the time left on a terminal, and elsewhere a line now and then."""
    display = _bar if sys.stderr.isatty() else _lines
    with display(description, total) as advance:
        yield advance


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Advance]:
    bars = _bars()
    bar = bars.add_task(description, total=total)
    bars.start()
    try:
        yield lambda amount: bars.advance(bar, amount)
    finally:
        bars.remove_task(bar)
        if not bars.tasks:
            bars.stop()


@cache
def _bars() -> Progress:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def _lines(description: str, total: float | None, every: float = 20) -> Iterator[Advance]:
    started = shown = time.monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, shown
        done, now = done + amount, time.monotonic()
        if total and done and now - shown > every:
            shown, left = now, timedelta(seconds=round((now - started) * max(total / done - 1, 0)))
            sys.stderr.write(f"{description}: {done / total:.0%}, {left} left\n")

    yield advance
