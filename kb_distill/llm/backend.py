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
    def ask(self, request: Request) -> Reply:
        """Sends one request, or raises one of the failures below."""


class TryAgainError(KbError):
    """A passing failure."""


class TooLongError(KbError):
    """The prompt did not fit, or was cut short."""


class RefusedError(KbError):
    """This request will not be answered, but others may."""


class UnavailableError(KbError):
    """No further request can succeed tonight."""
