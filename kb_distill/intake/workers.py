"""The one executor behind the work that is independent for each log: local threads, or a Dask cluster."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from kb_distill.errors import KbError, UsageError
from kb_distill.models.threads import local_workers

T = TypeVar("T")


@contextmanager
def open_executor(scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """The executor, and how many tasks it runs at once. Threads suffice locally: the models release the GIL."""
    if not scheduler:
        pool = ThreadPoolExecutor(local_workers())
        try:
            yield pool, local_workers()
        finally:
            pool.shutdown(cancel_futures=True)
        return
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
