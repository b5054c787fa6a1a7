"""Judges stored observations again, under today's filters and model. Edits and decisions stand."""

from concurrent.futures import Executor
from typing import get_args

from msgspec.structs import replace

from kb_distill import classify
from kb_distill.filters.cuts import Filters, RecentTopics
from kb_distill.intake import judging, storing
from kb_distill.intake.lost_evidence import follow_best, release_predecessors
from kb_distill.ledger import claims, entries, marks, observations, statements
from kb_distill.ledger.database import transaction
from kb_distill.records.claims import Claim, Judged
from kb_distill.records.observations import Role
from kb_distill.vault.sync import read_edits
from kb_distill.workspace import Workspace, only_writer


def judge_again(workspace: Workspace, executor: Executor) -> None:
    topics: RecentTopics = {}
    for batch, keep_all, stored in observations.batches(workspace.db):
        settings = replace(workspace.settings.for_workers(), keep_all=keep_all or workspace.settings.keep_all)
        # A private or forgotten observation has no text left to judge.
        judged = classify.rule_pass([o for o in stored if not o.private], Filters(settings, topics))
        judged = judging.collect(workspace, judged, judging.submit_to_models(executor, judged, settings))
        with only_writer(workspace):
            read_edits(workspace)
            with transaction(workspace.db):
                _replace_judgements(workspace, batch, judged)
        workspace.progress.advance(len(stored))


def _replace_judgements(workspace: Workspace, batch: int, judged: list[Judged]) -> None:
    db = workspace.db
    stored = statements.of_observations(db, [item.observation.id for item in judged])
    old = {(s.observation, s.key): s for s in stored if not s.quoted}
    affected = claims.by_id(db, [statement.claim for statement in stored])
    decided = {claim.id for claim in affected.values() if claim.pinned or claim.decided_by == "user"}
    forgotten = marks.marked(db, marks.FORGOTTEN)
    new = {(s.observation, s.key): s for s in storing.statements_of(judged) if s.key not in forgotten}
    for place in old.keys() & new.keys():
        was = old[place]
        new[place] = replace(
            new[place], claim=was.claim, reason=was.reason, merged_from=was.merged_from, repeat=was.repeat
        )
    statements.delete(db, [statement for statement in old.values() if statement.claim not in decided])
    statements.save(db, new.values())
    _replace_excerpts(workspace, judged)
    observations.save_outcomes(db, batch, judged)
    rescored = {s.claim for place, s in old.items() if place not in new or new[place].score != s.score} - decided
    _retier(workspace, [claim for claim in affected.values() if claim.id in rescored])
    observations.settle_fates(db, list(affected))


def _replace_excerpts(workspace: Workspace, judged: list[Judged]) -> None:
    """Only where the filters' verdict has changed, so that an excerpt that has expired does not come back."""
    db = workspace.db
    before = observations.outcomes(db, [item.observation.id for item in judged])
    was_cut = {id_ for id_, outcome in before.items() if outcome.score is None and outcome.reason not in get_args(Role)}
    entries.delete(db, [item.observation.id for item in judged if item.score is None and not item.entries])
    entries.add(db, storing.entries_of([item for item in judged if item.observation.id in was_cut]), workspace.clock())


def _retier(workspace: Workspace, rescored: list[Claim]) -> None:
    db = workspace.db
    evidence = statements.evidence(db, [claim.id for claim in rescored])
    for claim in rescored:
        if evidence[claim.id]:
            follow_best(workspace, claim, evidence[claim.id])
        else:
            release_predecessors(workspace, claim)
            claims.delete(db, [claim.id])
