"""Times whole processes, with their processor time and peak memory."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

MAXRSS_A_MEGABYTE = 1024**2 if sys.platform == "darwin" else 1024


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float | None = None  # with the workers that it waited for
    megabytes: float | None = None  # of its largest process


Timer = Callable[[], Timing]


def once(*command: object, stdin: bytes = b"", environment: dict[str, str] | None = None) -> Timing:
    arguments = [str(part) for part in command]
    started = time.perf_counter()
    process = subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=environment)
    with process.stdin as pipe:
        pipe.write(stdin)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"`{' '.join(arguments)}` exited with {process.returncode}.")
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MAXRSS_A_MEGABYTE)


def side_by_side(*timers: Timer, rounds: int) -> list[Timing]:
    """The middle timing of each. They take turns, so that a busy moment hits all alike."""
    taken = [[timer() for timer in timers] for _ in range(rounds)]
    return [statistics.median_low(timings) for timings in zip(*taken, strict=True)]


HEADER = "| work | time | processor time | peak memory | ratio |\n|---|---|---|---|---|"


def row(work: str, ours: Timing, *ratios: str) -> None:
    cpu = f"{ours.cpu_seconds:.3g} s" if ours.cpu_seconds else ""
    memory = f"{ours.megabytes:.0f} MB" if ours.megabytes else ""
    print(f"| {work} | {ours.seconds:.3g} s | {cpu} | {memory} | {'; '.join(ratios)} |", flush=True)


def times(ours: Timing, other: Timing, name: str) -> str:
    return f"{ours.seconds / other.seconds:.2f} × {name} ({other.seconds:.3g} s)"
