"""Keeps a value that was once redacted or forgotten out of what is about to be stored."""

from functools import lru_cache

from msgspec.structs import replace

from kb_distill.filters.redact import change_text
from kb_distill.filters.secrets.inbox import left_fingerprints
from kb_distill.filters.secrets.known import Known
from kb_distill.filters.secrets.spans import is_about_secret
from kb_distill.ledger import withheld
from kb_distill.ledger.database import set_meta
from kb_distill.ledger.texts import Change
from kb_distill.records.claims import Judged, Statement
from kb_distill.text.keys import text_key
from kb_distill.workspace import Workspace


def withhold(workspace: Workspace, judged: list[Judged]) -> None:
    """What was stored before a value was recognised is left to `scrubbing.sweep`."""
    db = workspace.db
    found = left_fingerprints(workspace.settings)
    for item in judged:
        found.update(item.observation.secrets)
        item.observation.secrets = ()
    if withheld.add(db, found):
        set_meta(db, withheld.SWEEP_DUE, True)
    if not (fingerprints := withheld.every(db)):
        return
    mask = lru_cache(maxsize=1024)(Known(fingerprints).mask)
    captured = str(workspace.settings.capture_log.resolve())
    for item in judged:
        said = item.observation.content, item.observation.command
        _mask_item(item, mask)
        if item.observation.file == captured and said != (item.observation.content, item.observation.command):
            set_meta(db, withheld.SWEEP_DUE, True)  # the hook could not know, and has logged it


def _mask_item(item: Judged, mask: Change) -> None:
    observation = item.observation
    change_text(observation, mask)
    observation.ref = observation.ref and mask(observation.ref)
    observation.project = observation.project and mask(observation.project)
    item.channel = item.channel and mask(item.channel)
    item.entries = [replace(entry, text=mask(entry.text)) for entry in item.entries]
    item.statements = [kept for statement in item.statements if (kept := masked_statement(statement, mask))]


def masked_statement(statement: Statement, mask: Change) -> Statement | None:
    """None if the secret was its point."""
    text = mask(statement.text)
    if text != statement.text:
        if is_about_secret(text) and not statement.quoted:
            return None
        statement = replace(statement, text=text, key=text_key(text))
    return replace(statement, topic=statement.topic and mask(statement.topic), tags=mask(statement.tags))
