"""Reconcile: each new statement supports a claim, replaces one, or becomes one."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from kb_distill.claims import decisions, status
from kb_distill.claims.evidence import support
from kb_distill.ledger import claims, conflicts, marks, observations, statements
from kb_distill.models.pair_features import Utterance
from kb_distill.models.pairs import Relation, relations
from kb_distill.models.vectors import vectors_for
from kb_distill.records.claims import TIERS, Claim, Statement
from kb_distill.text.keys import folded, short_id, text_key
from kb_distill.text.terms import terms
from kb_distill.text.wording import tidy
from kb_distill.workspace import Workspace

SAME, SAME_AS_DELETED = 0.85, 0.25  # chances, from the pair model
AGREED = 0.5
REPLACES, MAY_REPLACE = 0.85, 0.4
TRUST = {"prompt": 2, "manual": 2, "turn": 1, "tool": 0}


class Match(NamedTuple):
    claim: Claim
    same: float
    replaces: float


def reconcile(workspace: Workspace, project: str | None) -> int:
    """Returns how many statements were held back because the user had deleted what they say."""
    new = statements.pending(workspace.db, project)
    book = ProjectClaims(workspace, project)
    book.take(new)
    book.save()
    return book.held_back


class ProjectClaims:
    """One project's claims, while new statements are entered in time order."""

    def __init__(self, workspace: Workspace, project: str | None) -> None:
        self.workspace, self.db, self.project = workspace, workspace.db, project
        standing = claims.in_project(self.db, project, "active", "review", "superseded", "rejected")
        self.claims = {claim.id: claim for claim in standing}
        self.evidence = statements.evidence(self.db, self.claims)
        self.by_key = {s.key: id_ for id_, found in self.evidence.items() for s in found}
        self.by_key |= {text_key(claim.text): claim.id for claim in standing}
        self.changed: dict[str, Claim] = {}
        self.entered: list[Statement] = []
        self.echoes: list[Statement] = []
        self.held_back = 0

    def take(self, new: list[Statement]) -> None:
        known, owners = self._known()
        likely = [statement for statement in new if statement.tier != "weak"]
        said = known + [Utterance(statement.text, statement.source, statement.ts) for statement in likely]
        near = relations(said, vectors_for(self.workspace, [item.text for item in said]), len(known)) if likely else []
        fates = marks.find(self.db, [marks.in_project(self.project, statement.key) for statement in new])
        self.claims |= claims.by_id(self.db, {self._id_for(statement) for statement in new} - self.claims.keys())
        for statement, neighbours in zip(likely, near, strict=True):
            mark = fates.get(marks.in_project(self.project, statement.key))
            owners.append(self._enter(statement, self._matches(neighbours, owners), mark).id)
        for statement in new:
            if statement.tier == "weak":
                self._enter(statement, [], fates.get(marks.in_project(self.project, statement.key)))

    def _known(self) -> tuple[list[Utterance], list[str]]:
        """What new statements are compared with: each claim's sentences, or the user's own wording of it."""
        known, owners = list[Utterance](), list[str]()
        for claim in self.claims.values():
            said = {s.key: Utterance(s.text, s.source, s.ts) for s in self.evidence[claim.id]}
            if claim.pinned or not said:
                own = {text_key(claim.text): Utterance(claim.text, "manual", claim.ts)}
                said = said | own if claim.status == "rejected" else own
            known += said.values()
            owners += [claim.id] * len(said)
        return known, owners

    def _matches(self, neighbours: list[Relation], owners: list[str]) -> list[Match]:
        """Sameness counts all of a claim's near sentences, so that one false likeness cannot chain two facts."""
        by_claim = defaultdict(list)
        for relation in neighbours:
            by_claim[owners[relation.earlier]].append(relation)
        matches = []
        for claim_id, found in by_claim.items():
            sames = [relation.same for relation in found]
            agreed = max(sames) if fmean(sames) >= AGREED else fmean(sames)
            matches.append(Match(self.claims[claim_id], agreed, max(relation.replaces for relation in found)))
        return sorted(matches, key=lambda match: -match.same)

    def _id_for(self, statement: Statement) -> str:
        return short_id("c", self.project, statement.key)

    def _enter(self, statement: Statement, matches: list[Match], mark: str | None) -> Claim:
        known = (self.by_key.get(statement.key), mark, self._id_for(statement))
        claim = next((self.claims[id_] for id_ in known if id_ in self.claims), None)
        claim = claim or next((match.claim for match in matches if _is_same(match)), None)
        if claim and (_is_echo(statement, claim) or _is_read_again(statement, self.evidence[claim.id])):
            self.echoes.append(statement)
            return claim
        if claim:
            self._support(claim, statement)
        else:
            claim = self._create(statement, deleted=mark == marks.DELETED)
        statement.claim = self.by_key[statement.key] = claim.id
        self.held_back += claim.status == "rejected"
        self.evidence[claim.id].append(statement)
        self.entered.append(statement)
        self.changed[claim.id] = claim
        for match in matches:
            if match.replaces >= MAY_REPLACE and match.claim is not claim:
                self._contest(claim, statement, match)
        return claim

    def _create(self, statement: Statement, deleted: bool) -> Claim:
        text, now = tidy(statement.text, statement.ts), self.workspace.opened_at
        claim = Claim(
            id=self._id_for(statement),
            text=text,
            kind=statement.kind,
            project=self.project,
            status=statement.tier,
            score=statement.score,
            ts=statement.ts,
            created_at=now,
            speaker=statement.speaker,
            scope=statement.scope,
            queued_at=now if statement.tier == "review" else None,
        )
        if deleted:
            status.change(self.workspace, claim, "rejected", "you had deleted it", by="user")
        self.claims[claim.id] = claim
        self.by_key[text_key(text)] = claim.id
        return claim

    def _support(self, claim: Claim, statement: Statement) -> None:
        """Only a better statement raises a claim. More of the same does not."""
        if claim.decided_by == "model":
            recovered = (
                claim.pinned and tidy(statement.text, statement.ts) == claim.text
            )  # so it was never the user's wording
            if recovered:
                claim.pinned, claim.score = False, statement.score
            elif claim.status in ("review", "weak") and not claim.pinned and _outranks(statement, claim):
                claim.text, claim.kind = tidy(statement.text, statement.ts), statement.kind
                claim.speaker = statement.speaker
                status.change(self.workspace, claim, statement.tier, "it was stated more firmly")
        claim.score = max(claim.score, statement.score)
        successor = self.claims.get(claim.superseded_by or "")
        if claim.status == "superseded" and successor and not _speaks_for_itself(statement, successor):
            return
        support(self.workspace, claim, statement, "it says the same")
        if successor and claim.status == "superseded":
            self._revive(claim, statement, successor)

    def _revive(self, claim: Claim, statement: Statement, successor: Claim) -> None:
        """An old value is stated again, after the one that replaced it."""
        chain = {claim.id}
        while successor.superseded_by in self.claims and successor.id not in chain:
            chain.add(successor.id)
            successor = self.claims[successor.superseded_by]
        if successor.status == "active" and _speaks_for_itself(statement, successor):
            status.change(self.workspace, claim, "active", "it was stated again")
            self._contest(claim, statement, Match(successor, 0, 1))

    def _contest(self, claim: Claim, statement: Statement, match: Match) -> None:
        """The later of two claims that cannot both hold supersedes the earlier. In doubt both stay, flagged."""
        other = match.claim
        if claim.status not in ("active", "review") or other.status not in ("active", "review", "superseded"):
            return
        if any(s.observation == statement.observation for s in self.evidence[other.id]):
            return  # said in one breath, so both hold
        ordered = claim.ts is not None and other.ts is not None and claim.ts != other.ts
        older, newer = (claim, other) if ordered and (claim.ts or 0) < (other.ts or 0) else (other, claim)
        if older.status == "superseded":
            return
        if other.pinned and other.decided_by == "user":
            older, newer = other, claim
        sure = match.replaces >= REPLACES and (ordered or terms(statement.text).announces_change)
        if older.pinned:
            # A recovered claim with no sources yet may well be the later one, and they are still to come.
            established = older.decided_by == "user" or self.evidence[older.id]
            if established and newer.decided_by == "model" and len(self.evidence[newer.id]) <= 1:
                status.change(self.workspace, newer, "review", f"it contradicts your own {older.id}")
        elif sure and newer.status != "review" and self._may_overrule(newer, older):
            if older.status == "review":
                status.change(
                    self.workspace, older, "weak", f"replaced by {newer.id}"
                )  # it was never in a note, so it is no history
            else:
                decisions.supersede(self.workspace, older, newer, "it gives a later value")
            self.changed |= {older.id: older, newer.id: newer}
            return
        if newer.status != "superseded":
            conflicts.add(self.db, newer.id, older.id)

    def _may_overrule(self, newer: Claim, older: Claim) -> bool:
        """The agent's word replaces the user's only where it reports a change."""
        trust = [max((TRUST[s.source] for s in self.evidence[claim.id]), default=2) for claim in (newer, older)]
        return trust[0] >= trust[1] or terms(newer.text).announces_change

    def save(self) -> None:
        statements.delete(self.db, self.echoes)
        observations.mark_noise(self.db, {statement.observation for statement in self.echoes}, "echo")
        statements.save(self.db, self.entered)
        claims.save(self.db, list(self.changed.values()))
        also = statements.of_observations(self.db, {statement.observation for statement in self.echoes})
        observations.settle_fates(self.db, [statement.claim for statement in also if statement.claim])


def _is_same(match: Match) -> bool:
    return match.same >= (SAME_AS_DELETED if match.claim.status == "rejected" else SAME) and match.same > match.replaces


def _is_echo(statement: Statement, claim: Claim) -> bool:
    """The agent repeats a claim word for word. A recovered claim's own source is no echo."""
    quoted = (
        statement.source in ("turn", "tool") and not statement.curated and folded(claim.text) in folded(statement.text)
    )
    return quoted and claim.status in ("active", "superseded") and not (claim.pinned and claim.decided_by == "model")


def _is_read_again(statement: Statement, known: list[Statement]) -> bool:
    """A row that was edited is a new observation, but the sentences that it kept are no new evidence."""
    said = (statement.key, statement.ts, statement.source)
    return statement.ts is not None and not statement.curated and said in ((s.key, s.ts, s.source) for s in known)


def _outranks(statement: Statement, claim: Claim) -> bool:
    if claim.status == "weak" and claim.queued_at and statement.tier == "review":
        return False  # it has had its turn in the queue
    return TIERS.index(statement.tier) > TIERS.index(claim.status)


def _speaks_for_itself(statement: Statement, successor: Claim) -> bool:
    """A confident statement later than the successor, and not the agent merely harking back."""
    later = statement.ts is not None and statement.ts > (successor.ts or 0)
    own = TRUST[statement.source] == max(TRUST.values()) or terms(statement.text).announces_change
    return later and own and statement.tier == "active"
