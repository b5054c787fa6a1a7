"""`capture`: an agent's hook. It applies the batch run's filters and redaction, and appends what passes."""

import os
import sys
import time
from contextlib import AbstractContextManager, nullcontext

import msgspec

from kb_distill.errors import KbError
from kb_distill.filters.cuts import Filters
from kb_distill.filters.redact import clean
from kb_distill.filters.secrets.inbox import leave_fingerprints
from kb_distill.ledger.folder import make_folder
from kb_distill.logs.fields.jsontext import parse_document
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, fold
from kb_distill.logs.formats import captured, claude_hook, native
from kb_distill.logs.repositories import remote_at
from kb_distill.records.observations import Observation
from kb_distill.settings import Settings

LOCK_WAIT = 5  # seconds


def capture_payloads(payloads: str, settings: Settings) -> None:
    """Takes hook payloads, or records in our own format."""
    filters = Filters(settings)
    values, damage = parse_document(payloads)
    for value in values:
        for observation in passing(_read(fold(value)), filters):
            append(observation, settings)
    if damage:
        line, cause = damage
        raise KbError(f"line {line} is {cause}.")


def _read(record: Record) -> list[Observation]:
    if not claude_hook.matches(record):
        return native.read(record)
    if os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli":  # `claude -p`: a script wrote the prompt
        return []
    return claude_hook.read(record, State())


def passing(found: list[Observation], filters: Filters) -> list[Observation]:
    """Cleans the observations, and returns those that the filters let through."""
    for observation in found:
        clean(observation)
    return [observation for observation in found if not filters.cuts(filters.reason(observation))]


def append(observation: Observation, settings: Settings) -> str:
    """Adds a cleaned observation to the capture log, and returns its id there."""
    ref = observation.ref or os.urandom(8).hex()
    observation.remote = remote_at(observation.project or "")  # a worktree may be gone by night
    line = msgspec.json.encode(captured.line(observation, ref, observation.ts or round(time.time(), 3)))
    make_folder(settings)
    leave_fingerprints(settings, observation.secrets)
    with _only_appender(settings), open(settings.capture_log, "ab", buffering=0, opener=_private) as log:
        log.write(line + b"\n")  # one appending write, so lines never interleave
    return ref


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _only_appender(settings: Settings) -> AbstractContextManager[object]:
    """Windows appends by a seek and then a write, between which another hook may write."""
    if sys.platform == "win32":
        from filelock import FileLock

        return FileLock(settings.private_folder / "capture.lock", timeout=LOCK_WAIT)
    return nullcontext()
