"""Which claim a new statement belongs to, and which claims it goes against."""

from kb_distill.claims.book import Book
from kb_distill.claims.comparing.comparison import contradiction
from kb_distill.claims.comparing.paraphrase import SAME_WORDS, Likeness, likeness, only_repeats, paraphrase
from kb_distill.claims.contest import Rival
from kb_distill.claims.matching import Match
from kb_distill.claims.restating import is_echo
from kb_distill.ledger import marks, wordings
from kb_distill.records.claims import Claim, Statement
from kb_distill.text.keys import differ_under_one_key, short_id, text_key
from kb_distill.text.wording import tidy
from kb_distill.workspace import Workspace

Found = tuple[Claim | None, str]  # with the reason


class Recogniser:
    """For one project's new statements. It learns of each claim that they make."""

    def __init__(self, workspace: Workspace, project: str | None, new: list[Statement]) -> None:
        self.workspace = workspace
        self.by_key = wordings.claims_by_key(workspace.db, project, {statement.key for statement in new})
        self.marks = marks.find(workspace.db, [marks.in_project(project, statement.key) for statement in new])
        self.book = Book(workspace.db)
        self.book.load([*self.by_key.values(), *map(_first_id, new)])

    def add(self, claim: Claim) -> None:
        self.book.add(claim)
        self.remember(text_key(claim.text), claim)

    def remember(self, key: int, claim: Claim) -> None:
        self.by_key[key] = claim.id

    def free_id(self, statement: Statement) -> str:
        claim_id = _first_id(statement)
        while self.book.claim(claim_id):  # taken by a claim that now says something else
            claim_id = short_id("c", claim_id)
        return claim_id

    def claim_of(self, statement: Statement, near: list[Match]) -> Found:
        claim = self.book.claim(self.by_key.get(statement.key)) or self.book.claim(_first_id(statement))
        if claim and not differ_under_one_key(claim.text, statement.text):
            return claim, SAME_WORDS
        claim, reason = self._by_meaning(statement, near)
        if claim:
            return claim, reason
        if claim := self.deleted_like(statement, near, "same"):
            return claim, "it says what you deleted, in other words"
        return self._retold(statement, near), "it retells it"

    def rivals(self, statement: Statement, near: list[Match]) -> list[Rival]:
        """The claims that it may not hold beside, each with the strongest relation to it."""
        found: dict[str, Rival] = {}
        for match in near:
            other, relation = self._owner(match), match.relation
            if not other or not relation or relation.kind not in ("replaces", "conflicts"):
                continue
            if other.project != statement.project and other.scope != statement.scope:
                continue  # one project's exception to a rule for all
            if other.worded_by == "user" and match.text != other.text:
                continue  # the user has edited these words away
            if other.id not in found or relation.kind == "replaces":
                found[other.id] = Rival(other, relation, match.is_later)
        return list(found.values())

    def was_deleted(self, statement: Statement) -> bool:
        return self.marks.get(marks.in_project(statement.project, statement.key)) == marks.DELETED

    def deleted_like(self, statement: Statement, near: list[Match], how: Likeness) -> Claim | None:
        if statement.tier == "weak":  # it enters no note or queue in any case
            return None
        for match in near:
            claim = self._owner(match)
            if claim and claim.status == "rejected" and likeness(match.text, statement.text) == how:
                is_opposite = match.text != claim.text and how == "same" and contradiction(claim.text, statement.text)
                return None if is_opposite else claim
        return None

    def was_edited_away(self, statement: Statement, claim: Claim) -> bool:
        """It repeats a source of a claim that the user has since made say something else."""
        is_new = statement.ts is None or claim.ts is None or statement.ts > claim.ts
        if not (claim.pinned and claim.status == "active" and is_new and self.book.evidence(claim)):
            return False
        text = tidy(statement.text, statement.ts)
        return bool(contradiction(claim.text, text)) or likeness(claim.text, text) == "other"

    def _owner(self, match: Match) -> Claim | None:
        return self.book.claim(self.by_key[match.owner.key] if isinstance(match.owner, Statement) else match.owner)

    def _by_meaning(self, statement: Statement, near: list[Match]) -> Found:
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
        return None, ""

    def _retold(self, statement: Statement, near: list[Match]) -> Claim | None:
        """The claim that an agent, having been shown it, tells again in part or in other words."""
        for claim in filter(None, map(self._owner, near)):
            is_shown = statement.primed and is_echo(self.workspace, self.book, statement, claim)
            if is_shown and only_repeats(claim.text, statement.text):
                return claim
        return None


def _first_id(statement: Statement) -> str:
    return short_id("c", statement.project, statement.key)
