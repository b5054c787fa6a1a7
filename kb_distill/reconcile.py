"""Reconcile: each new statement supports a claim or becomes one, and may retire or flag an older one."""

from kb_distill.claims import status
from kb_distill.claims.comparing.relation import Relation
from kb_distill.claims.contest import Rival, challenge
from kb_distill.claims.crowding import crowded_out
from kb_distill.claims.gauges import drop_gauge_readings
from kb_distill.claims.matching import Match, matches
from kb_distill.claims.recognition import Recogniser
from kb_distill.claims.restating import is_echo, restate
from kb_distill.ledger import claims, observations, statements
from kb_distill.records.claims import WEAK, Claim, Statement
from kb_distill.text.wording import tidy
from kb_distill.workspace import Workspace


def reconcile(workspace: Workspace, project: str | None) -> int:
    """Returns how many statements were held back because the user had deleted what they say."""
    new = statements.pending(workspace.db, project)
    entry = Entry(workspace, project, new)
    for statement, near in zip(new, matches(workspace, project, new, entry.crowded_out), strict=True):
        entry.enter(statement, near)
    entry.save()
    drop_gauge_readings(workspace, project, new)
    return entry.held_back


class Entry:
    """Enters one project's new statements, in time order."""

    def __init__(self, workspace: Workspace, project: str | None, new: list[Statement]) -> None:
        self.workspace = workspace
        self.known = Recogniser(workspace, project, new)
        self.book = self.known.book
        self.crowded_out = crowded_out(workspace, project, new)
        self.changed: dict[str, Claim] = {}
        self.entered: list[Statement] = []
        self.echoes: list[Statement] = []
        self.idle: list[Statement] = []  # no knowledge, and kept until now only in case they overturn some
        self.held_back = 0

    def enter(self, statement: Statement, near: list[Match]) -> None:
        rivals = self.known.rivals(statement, near)
        overturns = any(rival.claim.status == "active" for rival in rivals)
        if statement.score < WEAK and not statement.curated and not overturns:
            self.idle.append(statement)
            return
        claim, reason = self.known.claim_of(statement, near)
        if claim and self.known.was_edited_away(statement, claim):
            rivals.append(Rival(claim, Relation("conflicts", "it repeats what you edited away"), is_later=False))
            claim = None
        if claim and is_echo(self.workspace, self.book, statement, claim):
            self.known.remember(statement.key, claim)
            self.echoes.append(statement)
            return
        if claim:
            restate(self.workspace, self.book, statement, claim, reason)
        else:
            claim = self._create(statement, near)
        self._keep(statement, claim)
        for rival in rivals:
            challenge(self.workspace, self.book, statement, claim, rival)

    def save(self) -> None:
        db, echoed = self.workspace.db, {statement.observation for statement in self.echoes}
        statements.delete(db, [*self.echoes, *self.idle])
        observations.mark_noise(db, echoed, "echo")
        statements.save(db, self.entered)
        claims.save(db, list(self.changed.values()))
        observations.settle_fates(db, [s.claim for s in statements.of_observations(db, echoed) if s.claim])

    def _create(self, statement: Statement, near: list[Match]) -> Claim:
        now = self.workspace.opened_at
        claim = Claim(
            id=self.known.free_id(statement),
            text=tidy(statement.text, statement.ts),
            kind=statement.kind,
            project=statement.project,
            status=statement.tier,
            score=statement.score,
            ts=statement.ts,
            created_at=now,
            speaker=statement.speaker,
            scope=statement.scope,
            vouched=statement.vouched or statement.curated,
            queued_at=now if statement.tier == "review" else None,
        )
        self.known.add(claim)
        if self.known.was_deleted(statement):
            status.change(self.workspace, claim, "rejected", "you had deleted it", by="user")
        elif claim.status == "active" and (alike := self.known.deleted_like(statement, near, "unsure")):
            status.change(self.workspace, claim, "review", f"it may say what you deleted in {alike.id}")
        elif claim.status == "review" and statement.key in self.crowded_out:
            status.change(self.workspace, claim, "weak", "became weak: the queue was full")
        return claim

    def _keep(self, statement: Statement, claim: Claim) -> None:
        statement.claim = claim.id
        self.known.remember(statement.key, claim)
        self.book.evidence(claim).append(statement)
        self.entered.append(statement)
        self.changed[claim.id] = claim
        if claim.status == "rejected":
            self.held_back += 1
