"""Times whole processes, with their peak memory."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from typing import NamedTuple

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Timing(NamedTuple):
    seconds: float
    megabytes: float = 0


def once(*command: object, stdin: bytes = b"") -> Timing:
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=ENVIRONMENT
    )
    with process.stdin as pipe:
        pipe.write(stdin)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return Timing(time.perf_counter() - started, usage.ru_maxrss / 1024)


def side_by_side(*timers: Callable[[], Timing], rounds: int) -> list[Timing]:
    """Takes turns, so that a busy moment hits all alike. Medians, after a warm-up if there are several rounds."""
    taken = [[timer() for timer in timers] for _ in range(rounds + (rounds > 1))][-rounds:]
    return [
        Timing(statistics.median(t.seconds for t in runs), max(t.megabytes for t in runs))
        for runs in zip(*taken, strict=True)
    ]


def row(work: str, ours: Timing, against: str = "", other: Timing | None = None) -> None:
    memory = f"{ours.megabytes:.0f} MB" if ours.megabytes else ""
    ratio = f"{ours.seconds / other.seconds:.2f} × {against} ({other.seconds:.3g} s)" if other else ""
    print(f"| {work} | {ours.seconds:.3g} s | {memory} | {ratio} |", flush=True)
