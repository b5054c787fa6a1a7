"""A progress bar on standard error, for a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kb_distill.workspace import Progress, Workspace

if TYPE_CHECKING:
    import rich.progress


class Bar(Progress):
    def __init__(self, display: "rich.progress.Progress") -> None:
        self.display = display

    def start(self, phase: str) -> None:
        for earlier in self.display.tasks:
            self.display.update(earlier.id, total=earlier.completed)
        self.display.add_task(phase, total=None)

    def advance(self, done: int) -> None:
        self.display.advance(self.display.task_ids[-1], done)


@contextmanager
def progress_bar(workspace: Workspace) -> Iterator[None]:
    import rich.progress
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}"), BarColumn(), TextColumn("{task.completed:,.0f}"), TimeElapsedColumn())
    with rich.progress.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        workspace.progress = Bar(display)
        yield
    workspace.progress = Progress()
