"""A request to the LLM, what it is expected to cost, and the caps on a run."""

from threading import Lock
from typing import Any, NamedTuple


def estimate_tokens(text: str) -> int:
    """Four bytes a token in ASCII, and about one token a character in other scripts."""
    return (len(text) + 2 * (len(text.encode()) - len(text))) // 4 + 1


class Request(NamedTuple):
    prompt: str
    schema: dict[str, Any]
    expected_reply: int  # tokens
    reasoning: int = 0  # tokens allowed for it

    @property
    def reply_limit(self) -> int:
        return self.expected_reply * 3 // 2 + 100 + self.reasoning

    @property
    def expected_tokens(self) -> int:
        return estimate_tokens(self.prompt) + self.expected_reply

    @property
    def worst_tokens(self) -> int:
        return estimate_tokens(self.prompt) * 3 // 2 + self.reply_limit  # identifiers tokenise badly


class Budget:
    """Every request counts, retries included. Its worst case is set aside before it is sent."""

    def __init__(self, max_calls: int, max_tokens: int) -> None:
        self.max_calls, self.max_tokens = max_calls, max_tokens
        self.calls = self.tokens = self.reserved = 0
        self.closed = False
        self.lock = Lock()

    def reserve(self, request: Request) -> bool:
        with self.lock:
            spare = self.max_tokens - self.tokens - self.reserved
            if self.closed or self.calls >= self.max_calls or request.worst_tokens > spare:
                return False
            self.calls += 1
            self.reserved += request.worst_tokens
            return True

    def settle(self, request: Request, used: object) -> None:
        with self.lock:
            self.reserved -= request.worst_tokens
            self.tokens += used if isinstance(used, int) and used >= 0 else request.expected_tokens
