"""Runs a model on every core. Threads suffice, since the models release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def local_workers() -> int:
    return min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def in_parallel(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """For a model's work outside the executor."""
    with ThreadPoolExecutor(local_workers()) as pool:
        return list(pool.map(work, items))
