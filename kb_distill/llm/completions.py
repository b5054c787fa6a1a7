"""Reads an OpenAI-compatible server's answer, trusting nothing in it."""

from typing import Any

import msgspec
from msgspec import Struct


class Part(Struct):
    type: str = "text"
    text: str | None = None


class Message(Struct):
    content: str | list[Part] | None = None
    reasoning_content: Any = None
    reasoning: Any = None
    refusal: Any = None

    @property
    def answer(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text or "" for part in self.content if part.type in ("text", "output_text"))
        return self.content or ""

    @property
    def thoughts(self) -> str:
        thoughts = self.reasoning_content or self.reasoning
        return thoughts if isinstance(thoughts, str) else ""


class Choice(Struct):
    message: Message | None = None
    finish_reason: str | None = None
    error: Any = None


class Completion(Struct):
    choices: list[Choice] | None = None
    usage: Any = None
    error: Any = None

    def count(self, name: str) -> int | None:
        """A figure of `usage`, unless it is missing or a placeholder."""
        value = self.usage.get(name) if isinstance(self.usage, dict) else None
        return value if isinstance(value, int) and value > 0 else None


def read_completion(body: Any) -> Completion:
    return msgspec.convert(body, Completion)


def status_within(error: Any) -> int:
    """A gateway that fails midway has already sent status 200, and gives the real one in the body."""
    code = error.get("code") if isinstance(error, dict) else None
    return code if isinstance(code, int) else 502
