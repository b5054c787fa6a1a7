"""The run: logs → load → classify → reconcile → cluster → synthesize → verify → notes and report."""

from collections.abc import Callable
from typing import NamedTuple

from kb_distill.intake.pending import changed_logs, horizon
from kb_distill.ledger import caches, claims, statements
from kb_distill.ledger.database import transaction
from kb_distill.logs.sources import Log
from kb_distill.records.claims import Statement
from kb_distill.report import RunReport, Tally
from kb_distill.vault.publish import publish
from kb_distill.vault.queue import read_decisions, trim_queue
from kb_distill.vault.sync import Vanished, read_edits
from kb_distill.workspace import Workspace, only_writer

Progress = Callable[[str], Callable[[int], None]]  # starts a phase, and returns what advances it


class Options(NamedTuple):
    progress: Progress
    reprocess: bool = False
    vanished: Vanished = "refuse"


def run(workspace: Workspace, logs: list[Log], options: Options) -> RunReport:
    settings, tally = workspace.settings, Tally()
    with only_writer(workspace):
        read_edits(workspace, options.vanished)
    _take_in(workspace, logs, tally, options)
    options.progress("Writing notes")
    tally.kept_deleted = local_pass(workspace)
    if settings.model:
        from kb_distill.refine.asking import llm_pass

        llm_pass(workspace, tally, local_pass, options.progress("Asking the LLM"))
    return tally.report(workspace)


def _take_in(workspace: Workspace, logs: list[Log], tally: Tally, options: Options) -> None:
    since, changed = horizon(workspace), changed_logs(workspace, logs)
    if not (changed or options.reprocess):
        return
    from kb_distill.intake import reprocess
    from kb_distill.intake.chunks import Intake
    from kb_distill.intake.workers import open_executor

    with open_executor(workspace.settings.scheduler) as (executor, workers):
        if options.reprocess:
            reprocess.judge_again(workspace, executor, options.progress("Judging again"))
        Intake(workspace, executor, tally, since).take_in(changed, workers, options.progress("Reading"))


def local_pass(workspace: Workspace) -> int:
    """Brings claims and notes up to date with the ledger. Returns how often deleted knowledge was kept out."""
    with only_writer(workspace):
        read_edits(workspace)
        if caches.embedder(workspace.db) not in (None, workspace.settings.embedding_model):
            from kb_distill.models.vectors import embed_again

            embed_again(workspace)
        kept_deleted = _reconcile(workspace)
        write_notes(workspace)
    return kept_deleted


def write_notes(workspace: Workspace) -> None:
    """The caller is the only writer, and has just read the user's edits."""
    db = workspace.db
    with transaction(db):
        read_decisions(workspace)  # again, for the claims that a rebuilt ledger has only now
    if claims.projects_unplaced(db):
        from kb_distill.cluster import cluster
        from kb_distill.subjects.naming import Namer

        namer = Namer(workspace)
        while projects := claims.projects_unplaced(db):
            for project in projects:
                with transaction(db):
                    cluster(workspace, project, namer)
    with transaction(db):
        trim_queue(db, workspace.settings)
    if not workspace.rehearsal:
        publish(workspace)


def _reconcile(workspace: Workspace) -> int:
    kept_deleted = 0
    for project in statements.projects_pending(workspace.db):
        from kb_distill.reconcile import reconcile  # a night with nothing new loads no model

        with transaction(workspace.db):
            kept_deleted += reconcile(workspace, project, _local_wording)
    return kept_deleted


def _local_wording(statement: Statement) -> str:
    from kb_distill import synthesize, verify

    draft = synthesize.local_draft(statement, "source")
    return statement.text if verify.refusal(draft, {"source": statement}, lambda *_: 0.0) else draft.text
