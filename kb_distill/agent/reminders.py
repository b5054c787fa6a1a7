"""What an agent is told in the middle of a conversation: at most three claims, for a prompt or a failed command."""

import os
from pathlib import Path
from typing import NamedTuple

import msgspec

from kb_distill.agent import DEFAULT_BUDGET
from kb_distill.agent.checkout import rulebook_at
from kb_distill.agent.lines import PREAMBLE, Lines, challengers_of, newer_first, wrapped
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
    found = bearing_on(workspace, project, prompt)[:MOST]  # a weaker one does not move up for one that is known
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
    return _told(workspace, project, found, None, DEFAULT_BUDGET)  # again: having it was not enough


def _told(workspace: Workspace, project: str | None, found: list[Claim], transcript: str | None, budget: int) -> str:
    if not found:
        return ""
    db = workspace.db
    newer = [id_ for ids in challengers_of(db, [claim.id for claim in found]).values() for id_ in ids]
    ordered = newer_first(db, found, briefing.served(db, project, newer))[:MOST]
    held = _in_context(transcript)
    lines, body = Lines(db, project, ordered), ""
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
    """As we print it or as it was said, inside a JSON string."""
    wordings = {claim.text.rstrip("."), escaped(claim.text)}
    return any(msgspec.json.encode(wording)[1:-1] in transcript for wording in wordings)
