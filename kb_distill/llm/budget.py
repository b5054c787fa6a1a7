"""What a request is expected to cost, and the caps on a run."""

from dataclasses import dataclass
from math import ceil

from kb_distill.llm.backend import Request

REASONING_ALLOWANCE = 2_000  # tokens, for a model that cannot be told not to reason


def estimate_tokens(text: str) -> int:
    """Four bytes a token in ASCII, and about one token a character in other scripts."""
    extra_bytes = len(text.encode()) - len(text)
    return (len(text) + 2 * extra_bytes) // 4 + 1


def reply_limit(expected: int) -> int:
    """Far above what is expected, since a list of rules gives a reply that is longer than the list."""
    return 600 + 3 * expected


def prompt_tokens(request: Request) -> int:
    return estimate_tokens(request.instructions) + estimate_tokens(request.material)


def expected_tokens(request: Request) -> int:
    return prompt_tokens(request) + request.expected_reply


def context_needed(request: Request) -> int:
    return prompt_tokens(request) + request.longest_reply


def worst_tokens(request: Request) -> int:
    return prompt_tokens(request) * 3 // 2 + request.longest_reply  # identifiers tokenise badly


@dataclass
class Budget:
    """Every request counts, retries included. Its worst case is set aside before it is sent."""

    max_calls: int
    max_tokens: int
    calls: int = 0
    tokens: int = 0
    reserved: int = 0

    def part(self, share: float) -> "Budget":
        """A share of what is left, rounded up."""
        return Budget(ceil((self.max_calls - self.calls) * share), ceil((self.max_tokens - self.tokens) * share))

    def has_calls(self) -> bool:
        return self.calls < self.max_calls

    def can_pay(self, worst: int) -> bool:
        return self.tokens + self.reserved + worst <= self.max_tokens

    def reserve(self, worst: int) -> None:
        self.calls += 1
        self.reserved += worst

    def settle(self, worst: int, used: int) -> None:
        self.reserved -= worst
        self.tokens += used
