"""Worker processes that never outlive the run."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from threading import Thread

from kb_distill.errors import KbError


@contextmanager
def process_pool(count: int) -> Iterator[Executor]:
    """Spawned on every system: a forked worker would inherit the open ledger and the run's locks."""
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker, (gc.get_threshold(),))
    try:
        yield pool
    except BrokenExecutor:
        raise KbError("A worker process was killed, perhaps for lack of memory; the next run resumes.") from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _start_worker(gc_threshold: tuple[int, int, int]) -> None:
    gc.set_threshold(*gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and is the run's to answer
    Thread(target=_end_with_the_run, daemon=True).start()


def _end_with_the_run() -> None:
    """A run that is killed cannot stop its workers."""
    if run := multiprocessing.parent_process():
        run.join()
        os._exit(1)
