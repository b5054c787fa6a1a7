"""The run: logs → load → classify → extract → reconcile → cluster → synthesize → notes and report.

Each stage takes its work from the ledger, and is imported only on a night that has work for it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from kb_distill.claims.queue import trim_queue
from kb_distill.claims.repository.upkeep import keep_up
from kb_distill.intake.pending import changed_logs, horizon
from kb_distill.intake.settling import settle
from kb_distill.ledger import caches, claims, entries, facts, fixes, marks, routines, statements, totals
from kb_distill.ledger.database import UPGRADING, get_meta, transaction
from kb_distill.ledger.withheld import SWEEP_DUE
from kb_distill.llm import backlog
from kb_distill.llm.consent import has_consent
from kb_distill.logs.sources import Log
from kb_distill.report import LeftNote, RunReport, Tally
from kb_distill.text.dates import DAY
from kb_distill.vault.publish import publish
from kb_distill.vault.queue import read_decisions
from kb_distill.vault.sync import Vanished, read_edits
from kb_distill.workspace import Workspace, only_writer

if TYPE_CHECKING:
    from kb_distill.llm.session import Session

EXTRACTION_SHARE = 0.75  # of a night's budget, so that a backlog leaves enough to write notes of what was read


class Options(NamedTuple):
    reprocess: bool = False
    vanished: Vanished = "refuse"
    since: str | None = None  # as a flag, which outlasts the setting


def run(workspace: Workspace, logs: list[Log], options: Options, llm: "Session | None" = None) -> RunReport:
    tally = Tally()
    with editing(workspace, options.vanished):
        _upgrade(workspace)
    _take_in(workspace, logs, tally, options)
    if llm and has_consent(workspace) and _awaits_llm(workspace):
        _llm_pass(workspace, llm, tally)
    workspace.progress.start("Writing notes")
    tally.kept_deleted += local_pass(workspace)
    _expire_excerpts(workspace)
    if llm:
        _account(workspace, llm, tally)
    return tally.report(workspace)


def _llm_pass(workspace: Workspace, llm: "Session", tally: Tally) -> None:
    """The local drafts come first, so that the LLM's work starts from them and whatever it does not reach stands."""
    from kb_distill import extract, synthesize

    with editing(workspace):
        _sweep(workspace)
        settle(workspace)
        tally.kept_deleted += _reconcile(workspace)
    workspace.progress.start("Reading with the LLM")
    read = llm.ask(extract.jobs(workspace), share=EXTRACTION_SHARE)
    with editing(workspace):
        with transaction(workspace.db):
            for conversations, reply in read:
                if not extract.apply(workspace, conversations, reply):
                    llm.discard(conversations)
        _find_recurring(workspace)
        _cluster(workspace)
    workspace.progress.start("Writing with the LLM")
    written = llm.ask(synthesize.jobs(workspace))
    with editing(workspace), transaction(workspace.db):
        for clusters, reply in written:
            if not synthesize.apply(workspace, clusters, reply):
                llm.discard(clusters)


@contextmanager
def editing(workspace: Workspace, vanished: Vanished = "refuse") -> Iterator[None]:
    """Claims change only under the writer's lock, and after the user's own edits."""
    with only_writer(workspace):
        read_edits(workspace, vanished)
        yield


def local_pass(workspace: Workspace) -> int:
    """Brings claims and notes up to date with the ledger. Returns how often deleted knowledge was kept out."""
    with editing(workspace):
        _sweep(workspace)
        settle(workspace)
        kept_deleted = _reconcile(workspace)
        _find_recurring(workspace)
        keep_up(workspace)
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


def _sweep(workspace: Workspace) -> None:
    """A value that was recognised as a secret tonight leaves what was stored before."""
    if get_meta(workspace.db, SWEEP_DUE):
        from kb_distill.intake.scrubbing import sweep

        sweep(workspace)


def _take_in(workspace: Workspace, logs: list[Log], tally: Tally, options: Options) -> None:
    since, changed = horizon(workspace, options.since), changed_logs(workspace, logs)
    if not (changed or options.reprocess):
        return
    from kb_distill.intake.chunks import Intake, unread_bytes
    from kb_distill.intake.reprocess import judge_again
    from kb_distill.intake.workers import open_executor

    settings = workspace.settings
    needed_later = ["hdbscan", "openai"] if settings.model and not settings.agent else ["hdbscan"]
    with open_executor(settings.scheduler, unread_bytes(workspace.db, changed), needed_later) as (executor, workers):
        if options.reprocess:
            workspace.progress.start("Judging again")
            judge_again(workspace, executor)
            entries.reopen_refused(workspace.db)
        workspace.progress.start("Reading")
        Intake(workspace, executor, tally, since).take_in(changed, workers)


def _reconcile(workspace: Workspace) -> int:
    if caches.embedder(workspace.db) not in (None, workspace.settings.embedding_model):
        from kb_distill.models.vectors import embed_again

        embed_again(workspace)
    if facts.arrivals(workspace.db):
        _meet_arrivals(workspace)
    kept_deleted = 0
    for project in statements.projects_pending(workspace.db):
        from kb_distill.reconcile import reconcile

        with transaction(workspace.db):
            kept_deleted += reconcile(workspace, project)
    return kept_deleted


def _meet_arrivals(workspace: Workspace) -> None:
    """Another machine learned these claims without knowing ours."""
    from kb_distill.claims.arrivals import compare_arrivals
    from kb_distill.models.vectors import embed_again

    embed_again(workspace)
    with transaction(workspace.db):
        for project, arrived in facts.arrivals(workspace.db).items():
            compare_arrivals(workspace, project, arrived)
        facts.clear_arrivals(workspace.db)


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


def _awaits_llm(workspace: Workspace) -> bool:
    db = workspace.db
    if marks.marked(db, marks.TO_FORGET):
        return False  # rows that have turned private are forgotten after this run, and must not be sent meanwhile
    waiting = totals.awaiting_llm(db, workspace.settings.may_send)
    return bool(waiting or statements.projects_pending(db) or routines.awaiting_llm(db))


def _expire_excerpts(workspace: Workspace) -> None:
    days = workspace.settings.excerpt_days
    if days is not None:
        with transaction(workspace.db):
            entries.delete(workspace.db, entries.said_before(workspace.db, workspace.clock() - days * DAY))


def _account(workspace: Workspace, llm: "Session", tally: Tally) -> None:
    llm.finish()
    tally.llm_calls = llm.calls
    tally.llm_tokens = llm.tokens
    tally.llm_refused = workspace.refused_drafts
    tally.needs_consent = not has_consent(workspace)
    tally.backlog_tokens = backlog.backlog_tokens(workspace)
    if workspace.rehearsal and llm.calls:  # no claim was written, so no request for the notes could be counted
        tally.llm_tokens = max(llm.tokens, min(tally.backlog_tokens, workspace.settings.max_tokens))
        tally.backlog_tokens = max(0, tally.backlog_tokens - tally.llm_tokens)
    tally.nights_left = backlog.nights(tally.backlog_tokens, workspace.settings)
    left = claims.by_id(workspace.db, workspace.left_notes).values()
    tally.left_notes = [LeftNote(claim.id, claim.text, workspace.left_notes[claim.id]) for claim in left]
