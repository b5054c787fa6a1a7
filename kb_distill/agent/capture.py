"""`capture`: an agent's hook. It applies the batch run's filters and redaction, and appends what passes."""

import os
import time

import msgspec

from kb_distill.errors import KbError
from kb_distill.filters.cuts import Filters
from kb_distill.filters.redact import clean
from kb_distill.ledger.folder import make_folder
from kb_distill.logs.fields.jsontext import parse_document
from kb_distill.logs.fields.values import fold
from kb_distill.logs.formats import claude_hook, native
from kb_distill.records.observations import Observation
from kb_distill.settings import Settings


def capture_payloads(payloads: str, settings: Settings) -> None:
    """Takes hook payloads, or records in our own format."""
    filters, (values, damage) = Filters(settings), parse_document(payloads)
    for record in map(fold, values):
        found = claude_hook.read(record, {}) if claude_hook.matches(record) else native.read(record)
        for observation in found or ():
            clean(observation)
            if not filters.cuts(filters.reason(observation)):
                append(observation, settings)
    if damage:
        raise KbError("line {} is {}.".format(*damage))


def append(observation: Observation, settings: Settings) -> str:
    """Adds a cleaned observation to the capture log, and returns its id there."""
    fields = ("session", "project", "source", "tool", "command", "topic", "tags", "type", "confidence", "content")
    record = {"id": observation.ref or os.urandom(8).hex(), "ts": observation.ts or round(time.time(), 3)}
    record |= {name: value for name in fields if (value := getattr(observation, name)) not in (None, ())}
    make_folder(settings)
    log = os.open(settings.capture_log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        os.write(log, msgspec.json.encode(record) + b"\n")  # one appending write, so lines never interleave
    finally:
        os.close(log)
    return str(record["id"])
