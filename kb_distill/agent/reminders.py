"""What an agent is told in the middle of a conversation: at most three claims, for a prompt or a failed command."""

import os
from pathlib import Path
from typing import NamedTuple

import msgspec

from kb_distill.agent import DEFAULT_BUDGET
from kb_distill.agent.checkout import rulebook_at
from kb_distill.agent.lines import PREAMBLE, Lines, challenger_ids, newer_first, wrapped
from kb_distill.agent.scope import current_project
from kb_distill.ledger import briefing
from kb_distill.records.claims import Claim
from kb_distill.text.markdown import escaped
from kb_distill.workspace import Workspace

MOST = 3
TAIL = 30_000_000  # bytes of a transcript; more than any context window holds
# After these, Claude Code and Codex have only a summary of what went before.
COMPACTIONS = (b'"subtype":"compact_boundary"', b'"type":"compacted"')


class Occasion(NamedTuple):
    place: str | None = None  # a project's name or a directory; by default the working directory
    session: str | None = None
    transcript: str | None = None


def for_prompt(workspace: Workspace, occasion: Occasion, prompt: str, budget: int) -> str:
    from kb_distill.agent.prompted import bearing_on

    db = workspace.db
    project = current_project(db, occasion.place)
    # Cut first, so that a weaker claim does not take the place of one that the agent has already.
    found = bearing_on(workspace, project, prompt)[:MOST]
    if found and (rulebook := rulebook_at(db, project, occasion.place)):
        found = [claim for claim in found if not rulebook.says(claim)]
    if found and occasion.session:
        said_here = briefing.said_in(db, occasion.session, [claim.id for claim in found])
        found = [claim for claim in found if claim.id not in said_here]
    return _told(workspace, project, found, occasion.transcript, budget)


def for_command(workspace: Workspace, occasion: Occasion, command: str, output: str, has_failed: bool) -> str:
    from kb_distill.agent.failures import lessons_for

    project = current_project(workspace.db, occasion.place)
    found = lessons_for(workspace.db, project, command, output, has_failed)[:MOST]
    # The transcript is not consulted: if the agent had the lesson and still failed, it needs it again.
    return _told(workspace, project, found, transcript=None, budget=DEFAULT_BUDGET)


def _told(workspace: Workspace, project: str | None, found: list[Claim], transcript: str | None, budget: int) -> str:
    if not found:
        return ""
    db = workspace.db
    newer = briefing.served(db, project, challenger_ids(db, found))
    ordered = newer_first(db, found, newer)[:MOST]
    held = _in_context(transcript)
    lines = Lines(db, project, ordered)
    body = ""
    for claim in ordered:
        if not _holds(held, claim) and len(wrapped(PREAMBLE + body + lines.line(claim))) <= budget:
            body += lines.line(claim)
    return wrapped(PREAMBLE + body) if body else ""


def _in_context(transcript: str | None) -> bytes:
    """The transcript since its last compaction."""
    if not transcript:
        return b""
    try:
        path = Path(transcript).expanduser()
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL))
            data = file.read(TAIL)
    except (OSError, ValueError, RuntimeError):
        return b""
    return data[max(0, *map(data.rfind, COMPACTIONS)) :]


def _holds(transcript: bytes, claim: Claim) -> bool:
    """Whether a JSON string in the transcript has the claim, as we print it or as it was said."""
    wordings = {claim.text.rstrip("."), escaped(claim.text)}
    return any(msgspec.json.encode(wording)[1:-1] in transcript for wording in wordings)
