"""What is read of a line in Claude Code's transcripts. Most of its bytes are files, thinking and progress reports.

A line as Claude Code writes it is decoded straight into these, skipping the rest. Any other spelling is converted.
"""

from typing import Any, Literal

from msgspec import Struct
from msgspec.json import Decoder

from kb_distill.logs.fields.values import Record, flag, fold, name, objects, prose, text


class Block(Struct, gc=False):
    type: str
    text: str | None = None
    id: str | None = None  # this and the next two are a call's
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None  # this and the next two are a result's
    is_error: bool = False
    content: "str | list[Block] | None" = None


class Message(Struct, gc=False):
    content: str | list[Block]
    model: str | None = None
    stop_reason: str | None = None


class Details(Struct, gc=False):
    """Of a tool's result."""

    answers: Any = None
    annotations: Any = None
    plan: Any = None


class Line(Struct, gc=False, kw_only=True, rename="camel"):
    type: Literal["user", "assistant", "progress"]  # any line that is no message counts as "progress"
    uuid: str | None
    parent_uuid: str | None
    session_id: str | None
    names_parent: bool = True  # a line that has lost the key is no start of a conversation
    timestamp: Any = None
    cwd: str | None = None
    entrypoint: str = ""
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    origin: Any = None
    message: Message | None = None
    tool_use_result: Details | str | list[Any] | None = None


DECODER = Decoder(Line)


def line_of(record: Record) -> Line:
    details = fold(record.get("tooluseresult"))
    return Line(
        type=record["type"] if record.get("type") in ("user", "assistant") else "progress",
        uuid=name(record.get("uuid")),
        parent_uuid=name(record.get("parentuuid")),
        names_parent="parentuuid" in record,
        session_id=name(record.get("sessionid")),
        timestamp=record.get("timestamp"),
        cwd=name(record.get("cwd")),
        entrypoint=text(record.get("entrypoint")),
        is_sidechain=flag(record.get("issidechain")),
        is_meta=flag(record.get("ismeta")),
        is_compact_summary=flag(record.get("iscompactsummary")),
        origin=record.get("origin"),
        message=_message(fold(record.get("message"))),
        tool_use_result=Details(
            answers=details.get("answers"), annotations=details.get("annotations"), plan=details.get("plan")
        ),
    )


def _message(message: Record) -> Message | None:
    content = message.get("content")
    if not isinstance(content, str | list):
        return None
    return Message(
        content=content if isinstance(content, str) else [_block(block) for block in objects(content)],
        model=text(message.get("model")),
        stop_reason=text(message.get("stopreason")),
    )


def _block(block: Record) -> Block:
    return Block(
        type=text(block.get("type")),
        text=text(block.get("text")),
        id=name(block.get("id")),
        name=text(block.get("name")),
        input=block.get("input"),
        tool_use_id=name(block.get("tooluseid")),
        is_error=flag(block.get("iserror")),
        content=prose(block.get("content")),
    )
