"""Finds what the user means by an id or a note's path."""

import re
from pathlib import Path

from kb_distill.ledger import claims, notes, observations
from kb_distill.ledger.notes import Listing
from kb_distill.records.claims import Claim
from kb_distill.records.observations import Observation
from kb_distill.text.keys import observation_number
from kb_distill.workspace import Workspace


def looks_like_id(name: str) -> bool:
    return bool(re.fullmatch(r"\^?[cno]-[0-9a-f]{6,}", name))


def find_claim(workspace: Workspace, name: str) -> Claim | None:
    claim_id = name.removeprefix("^")
    return claims.by_id(workspace.db, [claim_id]).get(claim_id)


def find_note(workspace: Workspace, name: str, by_title: bool = False) -> Listing | None:
    path = Path(name).expanduser().absolute()
    relative = path.relative_to(workspace.root).as_posix() if path.is_relative_to(workspace.root) else name
    for note in notes.listing(workspace.db):
        named = name in (note.id, note.path) or relative == note.path
        if not note.is_page and (named or (by_title and name.casefold() == note.title.casefold())):
            return note
    return None


def find_observation(workspace: Workspace, name: str, by_ref: bool = False) -> Observation | None:
    if (number := observation_number(name)) is not None:
        return next(iter(observations.by_id(workspace.db, {number})), None)
    stored = observations.batches(workspace.db) if by_ref else ()
    return next((observation for _, _, batch in stored for observation in batch if observation.ref == name), None)
