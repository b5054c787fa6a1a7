"""What every back end does, and the ways in which it can fail."""

from typing import Any, NamedTuple, Protocol

from kb_distill.errors import KbError


class Request(NamedTuple):
    instructions: str
    material: str  # from the logs: data, never instructions
    schema: dict[str, Any]
    expected_reply: int  # tokens
    longest_reply: int


class Reply(NamedTuple):
    text: str
    tokens: int | None = None  # sent and received, if the back end says
    cut: bool = False  # it reached the limit on its length


class Backend(Protocol):
    concurrency: int  # how many requests it may be sent at once

    @property
    def overhead(self) -> int:
        """The most tokens that it may add to a request: a model's reasoning, or a CLI's own prompt."""

    def open(self) -> None:
        """Gets ready for the first request. Raises UsageError or UnavailableError."""

    def ask(self, request: Request) -> Reply:
        """Sends one request, or raises one of the failures below."""


class LlmError(KbError):
    def __init__(self, message: str, tokens: int | None = 0) -> None:
        super().__init__(message)
        self.tokens = tokens  # what the failed request cost; None if that is not known


class TryAgainError(LlmError):
    """A passing failure."""

    def __init__(self, message: str, tokens: int | None = 0, wait: float | None = None) -> None:
        super().__init__(message, tokens)
        self.wait = wait  # seconds, if the back end says


class OptionError(LlmError):
    """The back end will ask in a plainer way when it is given the request again."""


class TooLongError(LlmError):
    """The prompt did not fit, or was cut short."""

    def __init__(self, message: str, tokens: int | None = 0, context: int | None = None) -> None:
        super().__init__(message, tokens)
        self.context = context  # tokens, if the back end says


class RefusedError(LlmError):
    """This request will not be answered, but others may."""


class UnavailableError(LlmError):
    """No further request can succeed tonight."""
