"""The one executor behind the work that is independent for each log: threads, processes, or a Dask cluster."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from typing import TypeVar

from kb_distill.errors import KbError, UsageError
from kb_distill.models.threads import local_workers

# Threads share the Python work, and run only the models side by side. A process takes half a second to start and load
# them, which it earns back from about this many bytes of real transcripts.
WORTH_PROCESSES = 64_000_000
MOST_PROCESSES = 4  # each holds the models, and the one writer could keep no more busy

T = TypeVar("T")
Workers = tuple[Executor, int]  # the executor, and how many tasks it runs at once


def open_executor(
    scheduler: str | None, unread_bytes: int = 0, needed_later: Sequence[str] = ()
) -> AbstractContextManager[Workers]:
    """While worker processes read, this one has time to import the libraries that are `needed_later`."""
    if scheduler:
        return _cluster(scheduler)
    if unread_bytes >= WORTH_PROCESSES and local_workers() > 1:
        return _processes(min(local_workers(), MOST_PROCESSES), needed_later)
    return _threads(local_workers())


@contextmanager
def _threads(count: int) -> Iterator[Workers]:
    pool = ThreadPoolExecutor(count)
    try:
        yield pool, count
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _processes(count: int, needed_later: Sequence[str]) -> Iterator[Workers]:
    from kb_distill.intake.processes import process_pool

    with ThreadPoolExecutor(1) as background, process_pool(count) as pool:
        for library in needed_later:
            background.submit(import_module, library)  # a failure comes again where it is used
        yield pool, count


@contextmanager
def _cluster(scheduler: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs the `dask` extra: install kb-distill[dask].") from None
    try:
        client = Client(scheduler, timeout=10)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise KbError(f"Cannot use the Dask scheduler at {scheduler}: {error}.") from None
    with client:
        yield client.get_executor(pure=False, retries=2), sum(client.nthreads().values())


def ahead(tasks: Iterable[T], window: int) -> Iterator[T]:
    """The same items in the same order, drawn early so that the futures among them run meanwhile."""
    waiting: deque[T] = deque()
    for task in tasks:
        waiting.append(task)
        if len(waiting) > window:
            yield waiting.popleft()
    yield from waiting
