"""The run: logs → load → classify → extract → reconcile → cluster → synthesize → notes and report.

Each stage takes its work from the ledger, and is imported only on a night that has work for it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from kb_distill.claims.queue import trim_queue
from kb_distill.intake.pending import changed_logs, horizon
from kb_distill.ledger import caches, claims, fixes, routines, statements
from kb_distill.ledger.database import UPGRADING, get_meta, transaction
from kb_distill.logs.sources import Log
from kb_distill.report import RunReport, Tally
from kb_distill.vault.publish import publish
from kb_distill.vault.queue import read_decisions
from kb_distill.vault.sync import Vanished, read_edits
from kb_distill.workspace import Workspace, only_writer


class Options(NamedTuple):
    reprocess: bool = False
    vanished: Vanished = "refuse"


def run(workspace: Workspace, logs: list[Log], options: Options) -> RunReport:
    tally = Tally()
    with editing(workspace, options.vanished):
        _upgrade(workspace)
    _take_in(workspace, logs, tally, options)
    workspace.progress.start("Writing notes")
    tally.kept_deleted = local_pass(workspace)
    return tally.report(workspace)


@contextmanager
def editing(workspace: Workspace, vanished: Vanished = "refuse") -> Iterator[None]:
    """Claims change only under the writer's lock, and after the user's own edits."""
    with only_writer(workspace):
        read_edits(workspace, vanished)
        yield


def local_pass(workspace: Workspace) -> int:
    """Brings claims and notes up to date with the ledger. Returns how often deleted knowledge was kept out."""
    with editing(workspace):
        kept_deleted = _reconcile(workspace)
        _find_recurring(workspace)
        write_notes(workspace)
    return kept_deleted


def write_notes(workspace: Workspace) -> None:
    """The caller is `editing`."""
    with transaction(workspace.db):
        read_decisions(workspace)  # again, for the claims that a rebuilt ledger has only now
    _cluster(workspace)
    with transaction(workspace.db):
        trim_queue(workspace)
    if not workspace.rehearsal:
        publish(workspace)


def _upgrade(workspace: Workspace) -> None:
    if get_meta(workspace.db, UPGRADING):
        from kb_distill.upgrade.steps import upgrade

        upgrade(workspace)


def _take_in(workspace: Workspace, logs: list[Log], tally: Tally, options: Options) -> None:
    since, changed = horizon(workspace), changed_logs(workspace, logs)
    if not (changed or options.reprocess):
        return
    from kb_distill.intake.chunks import Intake
    from kb_distill.intake.reprocess import judge_again
    from kb_distill.intake.workers import open_executor

    with open_executor(workspace.settings.scheduler) as (executor, workers):
        if options.reprocess:
            workspace.progress.start("Judging again")
            judge_again(workspace, executor)
        workspace.progress.start("Reading")
        Intake(workspace, executor, tally, since).take_in(changed, workers)


def _reconcile(workspace: Workspace) -> int:
    if caches.embedder(workspace.db) not in (None, workspace.settings.embedding_model):
        from kb_distill.models.vectors import embed_again

        embed_again(workspace)
    kept_deleted = 0
    for project in statements.projects_pending(workspace.db):
        from kb_distill.reconcile import reconcile

        with transaction(workspace.db):
            kept_deleted += reconcile(workspace, project)
    return kept_deleted


def _find_recurring(workspace: Workspace) -> None:
    if routines.has_unheard(workspace.db):
        from kb_distill.subjects.routines import note_routines

        note_routines(workspace)
    if fixes.has_work(workspace.db, workspace.clock()):
        from kb_distill.subjects.fixes import note_fixes

        note_fixes(workspace)


def _cluster(workspace: Workspace) -> None:
    if claims.projects_unplaced(workspace.db):
        from kb_distill.cluster import cluster

        cluster(workspace)
