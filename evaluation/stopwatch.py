"""Running one side of a benchmark in a process of its own, for its time and peak memory."""

import contextlib
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

_SECONDS_FILE = "seconds.txt"


class Reading(NamedTuple):
    seconds: float
    gigabytes: float


@contextlib.contextmanager
def timed(times: float = 1) -> Iterator[None]:
    """In the measured process: the part that counts. Of several rounds, the best does.

    `times` scales the time of a sample up to the whole of the work.
    """
    start = time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    with Path(_SECONDS_FILE).open("a") as file:
        print(seconds * times, file=file)


def measure(command: list[str], folder: Path) -> Reading:
    """The time of the command's `timed` part, or else of all of it, and its peak resident memory.

    Memory is summed over the process and its children, twenty times a second.
    """
    seconds_file, log, peak = folder / _SECONDS_FILE, folder / "log.txt", 0
    seconds_file.unlink(missing_ok=True)
    start = time.perf_counter()
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        watched = psutil.Process(process.pid)
        while process.returncode is None:
            with contextlib.suppress(psutil.Error):
                family = [watched, *watched.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
    seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{log.read_text()}")
    if seconds_file.exists():
        seconds = min(map(float, seconds_file.read_text().split()))
    return Reading(seconds, peak / 1e9)
