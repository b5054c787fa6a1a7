"""`forget`: removes knowledge from everything that we wrote, and keeps only hashes to bar its return."""

import os
import re
from collections import defaultdict
from functools import partial
from typing import NamedTuple, get_args

from msgspec.structs import replace

from kb_distill.claims import decisions
from kb_distill.claims.lookup import find_claim, find_note, find_observation, looks_like_id
from kb_distill.errors import UsageError
from kb_distill.filters.redact import blank
from kb_distill.filters.secrets.known import fingerprint
from kb_distill.filters.secrets.spans import Span, masked
from kb_distill.filters.secrets.values import is_ordinary, looks_like_password
from kb_distill.intake.chunks import take_in_captured
from kb_distill.intake.scrubbing import scrub
from kb_distill.ledger import (
    caches,
    claims,
    entries,
    facts,
    fixes,
    forgetting,
    marks,
    observations,
    statements,
    texts,
    withheld,
)
from kb_distill.ledger.database import Ledger, leave_no_trace, set_meta
from kb_distill.manage.review import changing
from kb_distill.records.claims import Claim, Statement, Status
from kb_distill.records.observations import Observation
from kb_distill.text.keys import folded, observation_id, text_key
from kb_distill.vault.files import is_note_name
from kb_distill.vault.sharing import erasing
from kb_distill.workspace import Workspace

HISTORY_STAYS = "Git history, backups, and earlier exports or pages from `report --html` are not changed."
LEAST_PHRASE = 3  # characters; a shorter phrase would match nearly everything
LEAST_SENTENCE = 20  # a shorter sentence may occur in an unrelated observation by chance


class Plan(NamedTuple):
    claims: list[Claim]
    statements: list[Statement]
    observations: set[int]
    phrases: list[str]  # folded: those that the user gave, and the sentences that go
    values: list[str]  # to be masked wherever they turn up later


def plan(workspace: Workspace, targets: list[str]) -> Plan:
    """Each target is an id, a note's path, or words that the knowledge holds."""
    db = workspace.db
    take_in_captured(workspace)
    claim_ids, named, given = _resolve(workspace, targets)
    phrases = list(map(folded, given))
    said = statements.every(db)
    every = claims.with_status(db, *get_args(Status))
    claim_ids |= {s.claim for s in said if s.claim and (s.observation in named or _holds(s.text, phrases))}
    claim_ids |= {claim.id for claim in every if _holds(claim.text, phrases)}
    doomed = [claim for claim in every if claim.id in claim_ids or claim.merged_into in claim_ids]
    claim_ids = {claim.id for claim in doomed}
    evidence = [s for s in said if s.claim in claim_ids or _holds(s.text, phrases)]
    sentences = {claim.text for claim in doomed} | {statement.text for statement in evidence}
    # With no phrase given, any password in what goes may be the reason.
    words = [] if given else [word.strip(".,;:()\"'`") for sentence in sentences for word in sentence.split()]
    values = [*given, *filter(looks_like_password, words)]
    phrases += sorted({folded(text) for text in sentences if len(text) >= LEAST_SENTENCE and not _holds(text, phrases)})
    phrases += sorted(set(map(folded, values)) - set(phrases))
    for _, _, batch in observations.batches(db):
        named |= {observation.id for observation in batch if _holds(_text_of(observation), phrases)}
    named |= {statement.observation for statement in evidence}
    to_mask = [value for value in values if not is_ordinary(value)]
    return Plan(claims=doomed, statements=evidence, observations=named, phrases=phrases, values=to_mask)


def _resolve(workspace: Workspace, targets: list[str]) -> tuple[set[str], set[int], list[str]]:
    """The claims, the observations and the phrases that they name."""
    claim_ids: set[str] = set()
    named: set[int] = set()
    phrases = []
    for target in targets:
        if claim := find_claim(workspace, target):
            claim_ids.add(claim.id)
        elif note := find_note(workspace, target):
            claim_ids |= {claim.id for claim in claims.in_note(workspace.db, note.id)}
        elif observation := find_observation(workspace, target):
            named.add(observation.id)
        elif looks_like_id(target) or len(folded(target)) < LEAST_PHRASE:
            raise UsageError(f"{target!r} is neither a known id nor a phrase of {LEAST_PHRASE} characters or more.")
        else:
            phrases.append(target.strip())
    return claim_ids, named, phrases


def _text_of(observation: Observation) -> str:
    fields = (observation.content, observation.topic, observation.command, observation.fixed_by, *observation.tags)
    return "\n".join(filter(None, fields))


def _holds(text: str, phrases: list[str]) -> bool:
    plain = folded(text)
    return any(phrase in plain for phrase in phrases)


def _occurrences(phrases: list[str], text: str) -> list[Span]:
    """In any case and markup, and with their words joined as in a file name."""
    plain = re.sub("[_-]", " ", folded(text))
    spans = []
    for phrase in phrases:
        if (spaced := re.sub("[_-]", " ", phrase)) in plain:
            pattern = r"[`*\\]*+".join(r"[\s_-]+" if letter == " " else re.escape(letter) for letter in spaced)
            # Folding can change a word's length, as of ß. Then the whole text goes.
            spans += [found.span() for found in re.finditer(pattern, text, re.IGNORECASE)] or [(0, len(text))]
    return spans


def is_empty(workspace: Workspace, doomed: Plan) -> bool:
    if doomed.claims or doomed.observations:
        return False

    def mask(text: str) -> str:
        return masked(text, _occurrences(doomed.phrases, text))

    return not (texts.would_change(workspace.db, mask) or erasing.holds_text(workspace, mask))


def forget(workspace: Workspace, doomed: Plan) -> None:
    db = workspace.db
    claim_ids = [claim.id for claim in doomed.claims]
    lost = _lost_by_note(db, doomed)
    with changing(workspace):
        keys = [statement.key for statement in doomed.statements] + [text_key(claim.text) for claim in doomed.claims]
        marks.save(db, [*keys, *doomed.observations], marks.FORGOTTEN)
        withheld.add(db, filter(None, map(fingerprint, doomed.values)))
        decisions.keep_history_retired(db, claim_ids)
        statements.delete(db, doomed.statements)
        claims.delete(db, claim_ids)
        erasing.forget_claims(db, claim_ids)
        forgetting.drop_events_about(db, claim_ids)
        forgetting.clear_channels(db, doomed.observations)
        entries.delete(db, doomed.observations)
        fixes.delete(db, doomed.observations)
        _blank_observations(workspace, doomed)
        caches.drop_unused(db)
    with changing(workspace):
        scrub(workspace, partial(_occurrences, doomed.phrases), lost)
        texts.compact_indexes(db)
    _remove_empty_folders(workspace, doomed.phrases)
    leave_no_trace(db, workspace.settings.private_folder)


def forget_turned_private(workspace: Workspace, turned: set[int]) -> None:
    forget(workspace, plan(workspace, list(map(observation_id, turned))))
    workspace.warnings.append(f"Forgot {len(turned)} observation(s) that their log now marks as private.")


def forget_as_elsewhere(workspace: Workspace) -> None:
    """Another machine has forgotten claims or observations, of which this ledger may have traces."""
    db = workspace.db
    doomed = plan(workspace, list(claims.by_id(db, facts.forgotten(db))))
    read_here = observations.by_id(db, marks.marked(db, marks.FORGOTTEN))
    doomed.observations.update(observation.id for observation in read_here if not observation.private)
    if doomed.claims or doomed.observations:
        forget(workspace, doomed)
        workspace.warnings.append(f"Forgot {len(doomed.claims)} claim(s), as another machine did. {HISTORY_STAYS}")
    set_meta(db, erasing.FORGOTTEN_ELSEWHERE, False)


def leftovers(workspace: Workspace, doomed: Plan) -> list[str]:
    files = (path for path in sorted(workspace.root.rglob("*")) if is_note_name(path.name) and path.is_file())
    holding = (path for path in files if _holds(path.read_text("utf-8", errors="replace"), doomed.phrases))
    return [f"{path} still mentions it, in text that is yours to change." for path in holding]


def _lost_by_note(db: Ledger, doomed: Plan) -> dict[str, str]:
    """All the words from which each note may have got its title and tags."""
    lost: defaultdict[str, list[str]] = defaultdict(list)
    evidence = statements.evidence(db, [claim.id for claim in doomed.claims])
    for claim in doomed.claims:
        if claim.note:
            lost[claim.note].append(claim.text)
            lost[claim.note] += [f"{s.text} {s.topic or ''} {s.tags}" for s in evidence[claim.id]]
    return {note: "\n".join(said) for note, said in lost.items()}


def _blank_observations(workspace: Workspace, doomed: Plan) -> None:
    db = workspace.db
    refs: set[str | None] = set()
    for batch, _, stored in observations.batches(db):
        if hit := [observation for observation in stored if observation.id in doomed.observations]:
            for observation in hit:
                refs.add(observation.ref)
                blank(observation)
            observations.replace_bodies(db, batch, stored)
    observations.mark_noise(db, doomed.observations, marks.FORGOTTEN)
    survivors = statements.of_observations(db, doomed.observations)
    statements.save(db, [replace(statement, topic=None, tags="") for statement in survivors])
    observations.settle_fates(db, [statement.claim for statement in survivors if statement.claim])
    if workspace.settings.capture_log.exists():
        _blank_captured(workspace, refs - {None})


def _blank_captured(workspace: Workspace, refs: set[str | None]) -> None:
    """Lines are overwritten with spaces where they stand, since hooks may be appending."""
    with workspace.settings.capture_log.open("r+b") as log:
        while line := log.readline():
            ref = re.match(r'\{"id":"([^"]*)"', line.decode(errors="replace"))
            if ref and ref[1] in refs:
                log.seek(-len(line), os.SEEK_CUR)
                log.write(b" " * (len(line) - 1) + b"\n")


def _remove_empty_folders(workspace: Workspace, phrases: list[str]) -> None:
    """Removes the folder of a project whose name is forgotten, once its notes have moved out."""
    for path in workspace.root.iterdir():
        if _occurrences(phrases, path.name) and path.is_dir() and not path.is_symlink() and not any(path.iterdir()):
            path.rmdir()
