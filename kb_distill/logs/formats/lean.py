"""Decodes only what a reader uses of an agent's own lines. One that does not fit is decoded whole."""

from typing import Any, Literal, TypedDict

from msgspec.json import Decoder

from kb_distill.logs.formats import claude_lines, claude_transcript, codex_rollout


class CodexAside(TypedDict, total=False):
    type: Literal["reasoning", "agent_reasoning", "token_count"]
    cwd: str


class CodexLine(TypedDict):
    """The kinds that are large or many, and say nothing."""

    type: Literal["turn_context", "compacted", "event_msg", "response_item"]
    timestamp: Any
    payload: CodexAside


DECODERS: dict[str, Decoder[Any]] = {
    claude_transcript.FORMAT: claude_lines.DECODER,
    codex_rollout.FORMAT: Decoder(CodexLine),
}


def lean_record(line: bytes, format: str) -> object:
    try:
        return DECODERS[format].decode(line) if format in DECODERS else None
    except (ValueError, RecursionError):
        return None
