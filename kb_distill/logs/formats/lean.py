"""Decodes only the keys that a reader uses. Most of a transcript's bytes are files, thinking and progress reports.

A line that is spelled in any other way than the agent's own does not fit, and is decoded whole.
"""

from typing import Any, Literal, Required, TypedDict

from msgspec.json import Decoder


class Block(TypedDict, total=False):
    type: Required[str]
    text: str
    id: str
    name: str
    input: Any
    tool_use_id: str
    is_error: bool
    content: "str | list[Block]"


class Message(TypedDict, total=False):
    content: Required[str | list[Block]]
    model: str
    stop_reason: str | None


class ResultDetails(TypedDict, total=False):
    answers: Any
    annotations: Any
    plan: Any


class ClaudeLine(TypedDict, total=False):
    type: Required[Literal["user", "assistant", "progress"]]
    uuid: Required[str]
    parentUuid: Required[str | None]
    sessionId: Required[str]
    timestamp: Any
    cwd: str
    entrypoint: str
    isSidechain: bool
    isMeta: bool
    isCompactSummary: bool
    origin: Any
    message: Message
    toolUseResult: ResultDetails | str | list[Any] | None


class CodexAside(TypedDict, total=False):
    type: Literal["reasoning", "agent_reasoning", "token_count"]
    cwd: str


class CodexLine(TypedDict):
    type: Literal["turn_context", "compacted", "event_msg", "response_item"]
    timestamp: Any
    payload: CodexAside


DECODERS: dict[str, Decoder[Any]] = {"claude-transcript": Decoder(ClaudeLine), "codex-rollout": Decoder(CodexLine)}


def lean_record(line: bytes, format: str) -> object:
    """None if the line does not fit."""
    try:
        return DECODERS[format].decode(line) if format in DECODERS else None
    except (ValueError, RecursionError):
        return None
