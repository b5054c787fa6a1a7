"""Synthesize: the LLM judges, joins and files the claims of each changed cluster, and titles and summarises it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from kb_distill import verify
from kb_distill.claims import decisions, status, verdicts
from kb_distill.claims.comparing.comparison import contradiction
from kb_distill.filters.redact import redact
from kb_distill.ledger import claims, conflicts, notes, routines, statements
from kb_distill.llm.backend import Reply
from kb_distill.llm.reading import items_of
from kb_distill.llm.replies import parse_reply
from kb_distill.llm.synthesis import Cluster, Member, SynthesisJob
from kb_distill.records.claims import Claim, Statement
from kb_distill.records.drafts import CitingText, ClaimVerdict, NoteDraft
from kb_distill.subjects.arranging import Outline, arrange
from kb_distill.text.controls import one_line
from kb_distill.text.shortening import clipped
from kb_distill.workspace import Workspace

CLAIMS_A_CALL = 90  # the more of a project that one call sees, the better it groups
MOST_TITLES = 120
MOST_SENTENCES = 3
LEAST_GUARDED = 3  # claims. A smaller note may be junk throughout, so only the reply as a whole is held to "not most".
REASON_LENGTH = 160
WAITING = ("review", "weak")  # a routine, in the queue or crowded out of it


def jobs(workspace: Workspace) -> Iterator[SynthesisJob]:
    db = workspace.db
    changed = notes.by_id(db, claims.notes_unsynthesized(db))
    open_notes = [note for note in changed.values() if not note.closed and note.id not in workspace.held]
    repeated = list(claims.by_id(db, routines.awaiting_llm(db)).values())
    for note in open_notes:
        if note.everywhere and (members := _of_note(workspace, note.id)):
            yield SynthesisJob(None, [Cluster(note, members)], [])
    for project in dict.fromkeys([note.project for note in open_notes] + [claim.project for claim in repeated]):
        own = [note for note in open_notes if note.project == project and not note.everywhere]
        clusters = [Cluster(note, _of_note(workspace, note.id)) for note in own]
        clusters.append(Cluster(None, _members(workspace, [c for c in repeated if c.project == project])))
        yield from _packed(workspace, project, [cluster for cluster in clusters if cluster.members])


def _of_note(workspace: Workspace, note_id: str) -> list[Member]:
    """None if the LLM has seen them all."""
    members = _members(workspace, [c for c in claims.in_note(workspace.db, note_id) if c.status == "active"])
    return [] if all(member.claim.synthesized for member in members) else members


def _members(workspace: Workspace, held: list[Claim]) -> list[Member]:
    shown = [claim for claim in held if workspace.settings.may_send(claim.project)]
    ids = [claim.id for claim in shown]
    evidence, rivals = statements.evidence(workspace.db, ids), conflicts.rivals(workspace.db, ids)
    members = []
    for claim in shown:
        # A rule for every project, or a claim that was moved, may have evidence from a project that stays local.
        sendable = [said for said in evidence[claim.id] if workspace.settings.may_send(said.project)]
        members.append(Member(claim, sendable, rivals[claim.id]))
    return members


def _packed(workspace: Workspace, project: str | None, clusters: list[Cluster]) -> Iterator[SynthesisJob]:
    calls: list[list[Cluster]] = []
    for cluster in clusters:
        if not calls or sum(len(other.members) for other in [*calls[-1], cluster]) > CLAIMS_A_CALL:
            calls.append([])
        calls[-1].append(cluster)
    titled = [note for note in notes.in_project(workspace.db, project) if note.titled_by != "model"] if calls else []
    for call in calls:
        shown = {cluster.note.id for cluster in call if cluster.note}
        others = [note for note in titled if note.id not in shown and not note.closed and not note.everywhere]
        yield SynthesisJob(project, call, others[:MOST_TITLES])


def apply(workspace: Workspace, job: SynthesisJob, answer: Reply) -> bool:
    """Returns whether the reply was an answer at all."""
    reply = parse_reply(answer.text) or {}
    if not isinstance(reply.get("notes"), list):
        return False
    Synthesis(workspace, job).apply(reply)
    return True


class Synthesis:
    """One reply, on its way into the ledger. All of it is verified first, since its faults decide what it may do."""

    def __init__(self, workspace: Workspace, job: SynthesisJob) -> None:
        self.workspace, self.db, self.job = workspace, workspace.db, job
        now = claims.by_id(self.db, [member.claim.id for member in job.members.values()])
        # By number, less those that were changed while the LLM was thinking.
        self.claims = {
            n: now[m.claim.id] for n, m in job.members.items() if _is_unchanged(m.claim, now.get(m.claim.id))
        }
        self.checked = self.refused = 0

    def apply(self, reply: dict[str, Any]) -> None:
        judged = items_of(reply, "verdicts", ClaimVerdict)
        rewrites = [rewrite for rewrite in items_of(reply, "rewrites", CitingText) if self._passes_as_bullet(rewrite)]
        drafts = [self._verified_note(draft) for draft in items_of(reply, "notes", NoteDraft)]
        trusted = self.refused <= verify.TOLERATED * self.checked
        for claim in self.claims.values():
            claim.synthesized = True
        claims.save(self.db, self.claims.values())
        for verdict in judged:
            if verdict.verdict == "replaced":
                self._replace(verdict, trusted)
        self._drop([verdict for verdict in judged if verdict.verdict != "replaced"])
        for rewrite in rewrites:
            if trusted or len(rewrite.claims) == 1:
                self._rewrite(rewrite)
        if trusted:
            self._confirm({number for draft in drafts for number in draft.claims} - {v.claim for v in judged})
        arrange(self.workspace, self.job.project, [self._outline(draft) for draft in drafts], refile=trusted)
        routines.mark_judged(self.db, [member.claim.id for member in self.job.members.values()])

    def _cited(self, numbers: list[int]) -> list[Claim]:
        return [self.claims[number] for number in dict.fromkeys(numbers) if number in self.claims]

    def _quotes(self, numbers: list[int]) -> list[Statement]:
        return [said for number in numbers if number in self.claims for said in self.job.members[number].evidence]

    def _passes(self, text: str, numbers: list[int], reason: str | None) -> bool:
        self.checked += 1
        if reason:
            self.refused += 1
            observations = {statement.observation for statement in self._quotes(numbers)}
            verify.refuse(self.workspace, text, reason, observations)
        return not reason

    def _wording_refusal(self, draft: CitingText) -> str | None:
        draft.text = one_line(draft.text)
        if not self.claims.keys() >= set(draft.claims):
            return "it cites a claim that was not offered, or that has changed"
        spoken = [statement.text for statement in self._quotes(draft.claims) if statement.speaker != "pasted"]
        return verify.rewrite_refusal(draft.text, self._cited(draft.claims), spoken)

    def _passes_as_bullet(self, rewrite: CitingText) -> bool:
        reason = self._wording_refusal(rewrite)
        if not reason and len(joined := self._cited(rewrite.claims)) > 1:
            places = [{statement.conversation for statement in self._quotes([number])} for number in rewrite.claims]
            reason = verify.merge_refusal(rewrite.text, joined, one_conversation=bool(set.intersection(*places)))
        return self._passes(rewrite.text, rewrite.claims, reason)

    def _verified_note(self, draft: NoteDraft) -> NoteDraft:
        """Without the title and the sentences that are refused."""
        title, members = one_line(draft.title), self._cited(draft.claims)
        if title and members and not self._passes(title, draft.claims, verify.title_refusal(title, members)):
            title = ""
        sentences = draft.summary[:MOST_SENTENCES]
        summary = [s for s in sentences if self._passes(s.text, s.claims or draft.claims, self._wording_refusal(s))]
        return NoteDraft(draft.claims, draft.note, title, summary)

    def _replace(self, verdict: ClaimVerdict, trusted: bool) -> None:
        old, new = self.claims.get(verdict.claim), self.claims.get(verdict.by or 0)
        if old and new and old is not new and old.status == new.status == "active":
            is_later = (new.ts or 0) >= (old.ts or 0)
            if verify.is_about_one_matter(old.text, new.text):
                verdicts.contest(self.workspace, new, old, sure=trusted and is_later)

    def _drop(self, judged: list[ClaimVerdict]) -> None:
        """A reply that drops most of a note, or has parts that were refused, drops nothing."""
        reasons = {v.claim: f"{v.verdict}: {clipped(one_line(v.reason), REASON_LENGTH)}" for v in judged}
        doomed = {
            n: claim for n, claim in self.claims.items() if n in reasons and not _is_kept_anyway(self.job.members[n])
        }
        in_notes = [claim for claim in doomed.values() if claim.status == "active"]
        sizes = Counter(claim.note for claim in self.claims.values() if claim.status == "active")
        losses = Counter(claim.note for claim in in_notes)
        is_rash = self.refused > 0 or 2 * losses.total() > sizes.total()
        for number, claim in doomed.items():
            reason = f"the LLM judged it {redact(reasons[number]).rstrip(': ')}"
            guts_note = sizes[claim.note] >= LEAST_GUARDED and 2 * losses[claim.note] > sizes[claim.note]
            if claim.status in WAITING:
                verdicts.demote(self.workspace, claim, "weak", reason)
            elif claim.status == "active" and not (is_rash or guts_note):
                verdicts.demote(self.workspace, claim, "review", reason)
            elif claim.status == "active":
                status.record(self.workspace, claim, f"{reason}; it stays, since that reply was not to be trusted")

    def _rewrite(self, rewrite: CitingText) -> None:
        """The user's words, and then the oldest bullet, are what the others join."""
        standing = [claim for claim in self._cited(rewrite.claims) if claim.status in ("active", *WAITING)]
        if len(standing) < len(set(rewrite.claims)):
            return
        kept, *others = sorted(standing, key=lambda c: (not c.touched, c.status != "active", c.created_at))
        if not kept.touched and kept.text != rewrite.text and (others or not self._was_settled(rewrite.claims[0])):
            before, kept.text, kept.worded_by = kept.text, rewrite.text, "llm"
            status.record(self.workspace, kept, f"the LLM reworded it; it read: {before}")
        for other in others:
            is_left_out = kept.touched and verify.merge_refusal(kept.text, [other], one_conversation=False)
            if not other.touched and not is_left_out:
                decisions.merge(self.workspace, other, kept, "the LLM found that they are one fact")

    def _was_settled(self, number: int) -> bool:
        """An earlier reply has seen its wording, which then stays, so that a small change makes a small diff."""
        return self.job.members[number].claim.synthesized

    def _confirm(self, numbers: set[int]) -> None:
        """Filing a claim says that it lasts, and filing two that were flagged says that both hold."""
        filed = {claim.id: claim for claim in self._cited(sorted(numbers))}
        for number in sorted(numbers & self.claims.keys()):
            claim = self.claims[number]
            is_routine = claim.status in WAITING and claim.status == self.job.members[number].claim.status
            is_worded_routine = is_routine and claim.worded_by == "llm"
            if is_worded_routine or (claim.status == "active" and not claim.vouched):
                status.change(self.workspace, claim, "active", "the LLM judged it worth keeping", by="llm")
            for rival in filter(None, map(filed.get, self.job.members[number].rivals)):
                if not contradiction(claim.text, rival.text):
                    conflicts.drop(self.db, claim.id, rival.id)

    def _outline(self, draft: NoteDraft) -> Outline:
        summary = [notes.sentence(s.text, claims.by_id(self.db, self._ids(s.claims)).values()) for s in draft.summary]
        note = self.job.notes.get(draft.note or 0)
        return Outline(note.id if note else None, draft.title, self._ids(draft.claims), summary)

    def _ids(self, numbers: list[int]) -> list[str]:
        """A claim that was merged stands for the one that took it in."""
        return list(dict.fromkeys(claim.merged_into or claim.id for claim in self._cited(numbers)))


def _is_unchanged(asked: Claim, now: Claim | None) -> bool:
    return now is not None and (now.text, now.status, now.note) == (asked.text, asked.status, asked.note)


def _is_kept_anyway(member: Member) -> bool:
    return member.claim.touched or any(statement.curated for statement in member.evidence)
