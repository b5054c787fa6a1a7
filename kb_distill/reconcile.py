"""Reconcile: each new statement supports a claim or becomes one, and may retire or flag an older one."""

from kb_distill.claims import status
from kb_distill.claims.book import Book
from kb_distill.claims.comparison import contradiction
from kb_distill.claims.contest import contest, flag, is_later, may_overrule
from kb_distill.claims.evidence import support
from kb_distill.claims.matching import Match, matches
from kb_distill.claims.paraphrase import SAME_WORDS, likeness, only_repeats, paraphrase
from kb_distill.claims.relation import Relation
from kb_distill.claims.replacement import grounds
from kb_distill.ledger import claims, conflicts, marks, observations, statements, wordings
from kb_distill.records.claims import TIERS, WEAK, Claim, Statement
from kb_distill.text.keys import folded, short_id, text_key
from kb_distill.text.wording import tidy
from kb_distill.workspace import Workspace

RESTATED = "it was stated again, later"


def reconcile(workspace: Workspace, project: str | None) -> int:
    """Returns how many statements were held back because the user had deleted what they say."""
    new = statements.pending(workspace.db, project)
    entry = Entry(workspace, project, new)
    for statement, near in zip(new, matches(workspace, project, new), strict=True):
        entry.enter(statement, near)
    entry.save()
    return entry.held_back


class Entry:
    """Enters one project's new statements, in time order."""

    def __init__(self, workspace: Workspace, project: str | None, new: list[Statement]) -> None:
        self.workspace = workspace
        self.project = project
        self.by_key = wordings.claims_by_key(workspace.db, project, {statement.key for statement in new})
        self.marks = marks.find(workspace.db, [marks.in_project(project, statement.key) for statement in new])
        self.book = Book(workspace.db)
        self.book.load([*self.by_key.values(), *map(self._id_for, new)])
        self.changed: dict[str, Claim] = {}
        self.entered: list[Statement] = []
        self.echoes: list[Statement] = []
        self.idle: list[Statement] = []  # they were kept only in case they overturn a claim
        self.held_back = 0

    def enter(self, statement: Statement, near: list[Match]) -> None:
        mark = self.marks.get(marks.in_project(self.project, statement.key))
        rivals = self._rivals(statement, near)
        if (
            statement.score < WEAK
            and not statement.curated
            and not any(other.status == "active" for other, _, _ in rivals)
        ):
            self.idle.append(statement)
            return
        claim, reason = self._by_words(statement, mark), SAME_WORDS
        if claim is None:
            claim, reason = self._by_meaning(statement, near)
        if claim is None and statement.primed:
            claim = self._repeated(statement, near)
        if claim and self._was_edited_away(statement, claim):
            rivals.append((claim, Relation("conflicts", "it repeats what you edited away"), False))
            claim = None
        if claim and (self._is_echo(statement, claim) or _is_read_again(statement, self.book.evidence(claim))):
            self.echoes.append(statement)
            self.by_key[statement.key] = claim.id
            return
        if claim:
            self._support(claim, statement, reason)
        else:
            claim = self._create(statement, near, deleted=mark == marks.DELETED)
        self._keep(statement, claim)
        for other, relation, other_is_later in rivals:
            self._contest(statement, claim, other, relation, other_is_later)

    def save(self) -> None:
        db, echoed = self.workspace.db, {statement.observation for statement in self.echoes}
        statements.delete(db, [*self.echoes, *self.idle])
        observations.mark_noise(db, echoed, "echo")
        statements.save(db, self.entered)
        claims.save(db, list(self.changed.values()))
        observations.settle_fates(db, [s.claim for s in statements.of_observations(db, echoed) if s.claim])

    def _id_for(self, statement: Statement) -> str:
        return short_id("c", self.project, statement.key)

    def _owner(self, match: Match) -> Claim | None:
        return self.book.claim(self.by_key[match.owner.key] if isinstance(match.owner, Statement) else match.owner)

    def _by_words(self, statement: Statement, mark: str | None) -> Claim | None:
        marked = None if mark in marks.LASTING else mark
        known = (self.by_key.get(statement.key), marked, self._id_for(statement))
        return next(filter(None, map(self.book.claim, known)), None)

    def _by_meaning(self, statement: Statement, near: list[Match]) -> tuple[Claim | None, str]:
        """No wording may differ, and a paraphrase must be one of the claim itself, or likenesses would chain facts."""
        apart = [self._owner(match) for match in near if match.relation and match.relation.kind != "same"]
        for match in near:
            claim = self._owner(match)
            if not claim or not match.relation or match.relation.kind != "same" or claim in apart:
                continue
            if not match.relation.guessed or tidy(match.text, None) == claim.text:
                return claim, match.relation.reason
            if reason := paraphrase(claim.text, tidy(statement.text, None)):
                return claim, reason
        return self._deleted_like(statement, near, "same"), "it says what you deleted, in other words"

    def _repeated(self, statement: Statement, near: list[Match]) -> Claim | None:
        """The claim that an agent who had been shown it is only retelling."""
        known = filter(None, map(self._owner, near))
        return next((c for c in known if self._is_echo(statement, c) and only_repeats(c.text, statement.text)), None)

    def _deleted_like(self, statement: Statement, near: list[Match], how: str) -> Claim | None:
        for match in near if statement.tier != "weak" else ():
            claim = self._owner(match)
            if claim and claim.status == "rejected" and likeness(match.text, statement.text) == how:
                is_opposite = match.text != claim.text and contradiction(claim.text, statement.text)
                return None if is_opposite else claim
        return None

    def _was_edited_away(self, statement: Statement, claim: Claim) -> bool:
        """It repeats a source of a claim that the user has since made say something else."""
        is_edited = claim.pinned and claim.status == "active" and self.book.evidence(claim)
        is_new = statement.ts is None or claim.ts is None or statement.ts > claim.ts
        return bool(is_edited and is_new and likeness(claim.text, tidy(statement.text, statement.ts)) != "same")

    def _is_echo(self, statement: Statement, claim: Claim) -> bool:
        """The agent repeats a claim, word for word or after being shown it."""
        if statement.source not in ("turn", "tool") or statement.curated:
            return False
        if not statement.primed and self._revives(statement, claim):
            return False
        is_recovered = claim.pinned and claim.decided_by == "model"
        is_known = claim.status in ("active", "superseded") and not is_recovered
        may_have_read_it = statement.primed or (not statement.vouched and claim.created_at < self.workspace.opened_at)
        return is_known and (may_have_read_it or folded(claim.text) in folded(statement.text))

    def _revives(self, statement: Statement, claim: Claim) -> Claim | None:
        """The claim that had replaced this one, if the statement takes that back."""
        successor = self.book.successor(claim)
        if not successor or successor.status != "active" or not is_later(statement.ts, successor.ts or 0):
            return None
        return successor if may_overrule(statement, self.book.evidence(successor)) else None

    def _create(self, statement: Statement, near: list[Match], deleted: bool) -> Claim:
        now, claim_id = self.workspace.opened_at, self._id_for(statement)
        while self.book.claim(claim_id):  # the user has edited the claim that these words first made
            claim_id = short_id("c", claim_id)
        claim = Claim(
            id=claim_id,
            text=tidy(statement.text, statement.ts),
            kind=statement.kind,
            project=self.project,
            status=statement.tier,
            score=statement.score,
            ts=statement.ts,
            created_at=now,
            speaker=statement.speaker,
            scope=statement.scope,
            vouched=statement.vouched or statement.curated,
            queued_at=now if statement.tier == "review" else None,
        )
        self.book.add(claim)
        self.by_key[text_key(claim.text)] = claim.id
        if deleted:
            status.change(self.workspace, claim, "rejected", "you had deleted it", by="user")
        elif claim.status == "active" and (alike := self._deleted_like(statement, near, "unsure")):
            status.change(self.workspace, claim, "review", f"it may say what you deleted in {alike.id}")
        return claim

    def _support(self, claim: Claim, statement: Statement, reason: str) -> None:
        last_stated, replaced_by = claim.ts, self._revives(statement, claim)
        is_believed = statement.vouched or statement.curated
        if is_believed:
            self._strengthen(claim, statement)
        support(self.workspace, claim, statement, reason)
        if (claim.vouched and not is_believed) or (claim.status == "superseded" and not replaced_by):
            claim.ts = last_stated  # or a mere mention would make it the later of two
        if replaced_by:
            status.change(self.workspace, claim, "active", RESTATED)
            is_same_thing = grounds(claim.text, replaced_by.text) or grounds(replaced_by.text, claim.text)
            found = Relation("replaces" if is_same_thing else "conflicts", RESTATED)
            contest(self.workspace, self.book, replaced_by, claim, found)
        elif claim.status == "active" and not claim.pinned and is_later(claim.ts, last_stated):
            self._answer_challengers(claim, statement)

    def _strengthen(self, claim: Claim, statement: Statement) -> None:
        """Only a better statement raises a claim. More of the same does not."""
        text = tidy(statement.text, statement.ts)
        if statement.tier == "active":
            claim.vouched = True
            claim.scope = "everywhere" if statement.scope == "everywhere" else claim.scope
        if claim.decided_by != "model":
            return
        if claim.pinned and text == claim.text:  # it was recovered from a note, and was never the user's wording
            claim.pinned, claim.score = False, statement.score
        elif not claim.pinned and _outranks(statement, claim) and not self._opposes_user(claim):
            if claim.worded_by == "model":
                claim.text, claim.kind, claim.speaker = text, statement.kind, statement.speaker
            status.change(self.workspace, claim, statement.tier, "it was stated more firmly")

    def _opposes_user(self, claim: Claim) -> bool:
        challenged = conflicts.challenged_by(self.workspace.db, [claim.id])[claim.id]
        return any(other.pinned for other in filter(None, map(self.book.claim, challenged)))

    def _answer_challengers(self, claim: Claim, statement: Statement) -> None:
        """A flagged claim that is stated again has the last word, so the flag turns round."""
        for challenger in filter(None, map(self.book.claim, conflicts.challengers(self.workspace.db, claim.id))):
            is_answered = is_later(claim.ts, challenger.ts) and may_overrule(statement, self.book.evidence(challenger))
            if is_answered and not challenger.pinned:
                flag(self.workspace, claim, challenger, RESTATED)

    def _keep(self, statement: Statement, claim: Claim) -> None:
        statement.claim = claim.id
        self.by_key[statement.key] = claim.id
        self.book.evidence(claim).append(statement)
        self.entered.append(statement)
        self.changed[claim.id] = claim
        if claim.status == "rejected":
            self.held_back += 1

    def _rivals(self, statement: Statement, near: list[Match]) -> list[tuple[Claim, Relation, bool]]:
        """The claims that it may not hold beside, each with the strongest relation to it."""
        found: dict[str, tuple[Claim, Relation, bool]] = {}
        for match in near:
            other, relation = self._owner(match), match.relation
            if not other or not relation or relation.kind not in ("replaces", "conflicts"):
                continue
            is_local_exception = other.project != self.project and other.scope != statement.scope
            is_former_wording = other.worded_by == "user" and match.text != other.text
            if (
                not is_local_exception
                and not is_former_wording
                and (other.id not in found or relation.kind == "replaces")
            ):
                found[other.id] = (other, relation, match.is_later)
        return list(found.values())

    def _contest(self, statement: Statement, claim: Claim, other: Claim, found: Relation, other_is_later: bool) -> None:
        in_one_breath = any(said.observation == statement.observation for said in self.book.evidence(other))
        if other is claim or in_one_breath or (statement.speaker in ("pasted", "tool") and not statement.vouched):
            return
        is_sure = found.kind == "replaces" and may_overrule(statement, self.book.evidence(other))
        if other.status == "active" and not other_is_later and claim.decided_by == "model":
            self._raise_challenger(claim, other, is_sure)
        if claim.status not in ("active", "review"):
            return
        if not is_sure and not other_is_later:
            found = Relation("conflicts", found.reason)
        older, newer = (claim, other) if other_is_later else (other, claim)
        contest(self.workspace, self.book, older, newer, found)

    def _raise_challenger(self, claim: Claim, other: Claim, is_sure: bool) -> None:
        """What overturns knowledge matters as much as that did, however casually it was said."""
        if is_sure and claim.status in ("weak", "review") and not other.pinned:
            status.change(self.workspace, claim, "active", f"it gives a later value for {other.id}")
        elif claim.status == "weak" and not claim.queued_at:
            status.change(self.workspace, claim, "review", f"it may overturn {other.id}")


def _is_read_again(statement: Statement, known: list[Statement]) -> bool:
    """A row that was edited is a new observation, but the sentences that it kept are no new evidence."""
    said = (statement.key, statement.ts, statement.source)
    return statement.ts is not None and not statement.curated and said in ((s.key, s.ts, s.source) for s in known)


def _outranks(statement: Statement, claim: Claim) -> bool:
    if claim.status not in ("review", "weak"):
        return False
    if claim.status == "weak" and claim.queued_at and statement.tier == "review":
        return False  # it has had its turn in the queue
    return TIERS.index(statement.tier) > TIERS.index(claim.status)
