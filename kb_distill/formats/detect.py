"""Hands each record to the reader that knows its shape. Names tell nothing: unrelated logs share them."""

from collections.abc import Callable, Mapping

from kb_distill.formats import (
    amp_mem,
    claude_history,
    claude_hook,
    claude_mem,
    claude_transcript,
    codex_history,
    codex_rollout,
    ecc,
    engram,
    homemade,
    homunculus,
    mcp_memory,
    mem0,
    native,
)
from kb_distill.formats.exports import is_export
from kb_distill.formats.state import State
from kb_distill.formats.values import Record, fold, text
from kb_distill.records import Observation

Reader = tuple[Callable[[Record], bool], Callable[[Record, State], list[Observation] | None]]
READERS: tuple[Reader, ...] = tuple(
    (reader.matches, reader.read)
    for reader in (
        *(claude_transcript, codex_rollout, claude_hook, claude_history, codex_history, ecc, homunculus),
        *(claude_mem, engram, amp_mem, mcp_memory, mem0),
    )
)


def read_record(record: object, state: State, fields: Mapping[str, str]) -> list[Observation] | None:
    """What one JSON value says: nothing if it is bookkeeping, None if no reader knows its shape.

    Pass the same state for all records of a log, and take `state.release(state)` after the last.
    """
    if type(record) is not dict:
        return None
    folded = fold(record)
    if not state.get("agent") and native.matches(folded):
        return native.read(homemade.mapped(folded, fields) if fields else folded)
    for matches, read in READERS:
        if matches(folded):
            return read(folded, state)
    return _read_unclaimed(folded, state, fields)


def _read_unclaimed(record: Record, state: State, fields: Mapping[str, str]) -> list[Observation] | None:
    if not record:
        return []
    ours = homemade.mapped(record, fields)
    is_native = text(ours.get("source")).lower() in native.SOURCES and ("content" in record or "tool" in record)
    is_mapped = ours.get("content") is not record.get("content")
    if not (is_native or is_mapped):
        if state.get("agent") or ("sessionid" in record and "parentuuid" in record):
            # A new kind of line in an agent's own log is no saved memory, whatever its keys are called.
            return [] if _is_marker(record) else None
        if _is_marker(record):
            return []
        if is_export(record):
            return None
    return homemade.read(ours, "native" if is_native else "homemade")


def _is_marker(record: Record) -> bool:
    """Claude Code gains kinds of line with most releases. A few one-word values about a session lose nothing."""
    words = (type(value) not in (dict, list) and " " not in text(value) for value in record.values())
    return "type" in record and "sessionid" in record and record.keys().isdisjoint(homemade.WHOLE_TEXTS) and all(words)
