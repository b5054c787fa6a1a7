"""A command that fails in several conversations, and is put right in the same way each time, becomes a lesson."""

import re
from itertools import takewhile

from kb_distill.claims import status
from kb_distill.claims.evidence import support
from kb_distill.filters.redact import MASK
from kb_distill.ledger import claims, fixes, marks, statements
from kb_distill.ledger.database import transaction
from kb_distill.ledger.fixes import Failure
from kb_distill.records.claims import Claim, Statement
from kb_distill.records.observations import Speaker
from kb_distill.text.commands import same_error
from kb_distill.text.dates import DAY
from kb_distill.text.keys import short_id, text_key
from kb_distill.workspace import Workspace

LEAST_CONVERSATIONS = 3
SCORE = 0.9
UNQUOTABLE = ("`", "\n", MASK)  # with these, a command could not be copied from the note


def note_fixes(workspace: Workspace) -> None:
    db = workspace.db
    with transaction(db):
        for key, project in fixes.take_unweighed(db):
            _weigh(workspace, fixes.of_command(db, key, project))
        _retire(workspace, fixes.outgrown(db), "the command has since worked")
        _retire(workspace, fixes.expired(db, workspace.clock()), f"not seen for {fixes.LIFETIME // DAY} days")


def _weigh(workspace: Workspace, failures: list[Failure]) -> None:
    """One command's failures, oldest first. Each kind of error may have a fix of its own."""
    while failures:
        latest = failures[-1]
        alike = [failure for failure in failures if same_error(failure.error, latest.error)]
        failures = [failure for failure in failures if failure not in alike]
        streak = _streak(alike)
        earlier = {f.claim for f in alike if f.claim and f.fixed_by != latest.fixed_by}
        _retire(workspace, sorted(earlier), "the same failure has since been put right in another way")
        if len({failure.conversation for failure in streak}) >= LEAST_CONVERSATIONS and _teaches(latest):
            _learn(workspace, streak)


def _streak(failures: list[Failure]) -> list[Failure]:
    """The latest failures that all had the same fix."""
    return list(takewhile(lambda failure: failure.fixed_by == failures[-1].fixed_by, reversed(failures)))[::-1]


def _teaches(failure: Failure) -> bool:
    """A command that works on a second try was put right by something else."""
    both = f"{failure.command} {failure.fixed_by}"
    retried = re.match(rf"{re.escape(failure.command)} *(?:$|[&;|])", failure.fixed_by)
    return not retried and not any(mark in both for mark in UNQUOTABLE)


def _learn(workspace: Workspace, streak: list[Failure]) -> None:
    db = workspace.db
    latest = streak[-1]
    if not (new := [failure for failure in streak if not failure.claim]):
        return
    # The error stays out of the text: it is a tool's output, and the claim will be given to an agent.
    text = f"`{latest.command}` fails in this project; `{latest.fixed_by}` works instead."
    claim_id = next((f.claim for f in streak if f.claim), short_id("c", latest.project, text_key(text)))
    claim = claims.by_id(db, [claim_id]).get(claim_id) or Claim(
        id=claim_id,
        text=text,
        kind="lesson",
        project=latest.project,
        status="weak",
        score=SCORE,
        created_at=workspace.opened_at,
    )
    fixes.prove(db, new, claim.id)
    if claim.merged_into:
        claim = claims.by_id(db, [claim.merged_into]).get(claim.merged_into, claim)
    quotes = [quote for failure in new for quote in _quotes(failure)]
    for quote in quotes:
        support(workspace, claim, quote, "it failed, and was put right in the same way")
    statements.save(db, quotes)
    seen = f"seen in {len({failure.conversation for failure in streak})} conversations"
    if claim.status != "weak" or claim.decided_by != "model":
        status.record(workspace, claim, seen)
    elif marks.DELETED in marks.find(db, [marks.in_project(claim.project, text_key(text))]).values():
        status.change(workspace, claim, "rejected", "you had deleted it", by="user")
    else:
        status.change(workspace, claim, "active", seen)


def _quotes(failure: Failure) -> list[Statement]:
    said: list[tuple[Speaker, str]] = [
        ("agent", failure.command),
        ("tool", failure.error.partition("\n")[0]),
        ("agent", failure.fixed_by),
    ]
    return [
        Statement(
            observation=failure.observation,
            position=position,
            text=text,
            key=text_key(text),
            score=0,
            kind="lesson",
            source="tool",
            speaker=speaker,
            conversation=failure.conversation,
            ts=failure.ts,
            line=failure.line,
            project=failure.project,
            quoted=True,
        )
        for position, (speaker, text) in enumerate(said)
        if text
    ]


def _retire(workspace: Workspace, claim_ids: list[str], why: str) -> None:
    for claim in claims.by_id(workspace.db, claim_ids).values():
        if claim.status == "active" and claim.decided_by != "user" and not claim.pinned:
            status.change(workspace, claim, "weak", f"became weak: {why}", by="model")
