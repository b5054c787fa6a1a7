"""Answers a hook payload of Claude Code or Codex, which share these fields and this form of reply."""

from typing import Any

import msgspec

from kb_distill.agent import DEFAULT_BUDGET, reminders
from kb_distill.agent.reminders import Occasion
from kb_distill.workspace import Workspace

Payload = dict[str, Any]
EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUseFailure", "PostToolUse")


def answer(workspace: Workspace, payload: Payload) -> str:
    """The context to add, which is usually none."""
    event = payload.get("hook_event_name")
    occasion = Occasion(
        place=_text(payload, "cwd") or None,
        session=_text(payload, "session_id"),
        transcript=_text(payload, "transcript_path"),
    )
    if event == "SessionStart":
        from kb_distill.agent.brief import brief

        return brief(workspace, occasion.place, DEFAULT_BUDGET)
    if event == "UserPromptSubmit":
        return reminders.for_prompt(workspace, occasion, _text(payload, "prompt"), DEFAULT_BUDGET)
    command = _text(payload.get("tool_input"), "command")
    response = payload.get("tool_response")
    if not command or payload.get("is_interrupt"):
        return ""
    if event == "PostToolUseFailure":
        return reminders.for_command(workspace, occasion, command, _text(payload, "error"), has_failed=True)
    if isinstance(response, str):  # Codex's, which is the output alone
        return reminders.for_command(workspace, occasion, command, response, has_failed=False)
    if isinstance(response, dict) and response.get("exit_code"):
        output = "\n".join(filter(None, (_text(response, name) for name in ("stderr", "stdout", "output"))))
        return reminders.for_command(workspace, occasion, command, output, has_failed=True)
    return ""


def reply(payload: Payload, context: str) -> str:
    """Plain text would not reach the model after a tool call."""
    output = {"hookEventName": payload["hook_event_name"], "additionalContext": context}
    return msgspec.json.encode({"hookSpecificOutput": output}).decode() + "\n"


def _text(record: object, name: str) -> str:
    value = record.get(name) if isinstance(record, dict) else None
    return value if isinstance(value, str) else ""
