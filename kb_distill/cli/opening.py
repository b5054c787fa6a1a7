"""Opens the notes folder for a command, and tells what trouble it met."""

from collections.abc import Iterator
from contextlib import contextmanager

from kb_distill.cli.output import finish
from kb_distill.settings import load_settings
from kb_distill.vault.sync import open_current
from kb_distill.workspace import Workspace, open_workspace


@contextmanager
def queried(out: str | None) -> Iterator[Workspace]:
    """A query answers despite trouble in some note, so that is only a warning."""
    with open_current(load_settings(out=out)) as workspace:
        yield workspace
    finish(workspace.warnings + workspace.problems, [])


@contextmanager
def changed(out: str | None, edits_first: bool = True) -> Iterator[Workspace]:
    opener = open_current if edits_first else open_workspace
    with opener(load_settings(out=out)) as workspace:
        yield workspace
    finish(workspace.warnings, workspace.problems)
