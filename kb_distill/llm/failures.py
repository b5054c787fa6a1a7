"""What a provider's error means for the night."""

import re

from kb_distill.filters.redact import redact
from kb_distill.llm.backend import LlmError, RefusedError, TooLongError, TryAgainError, UnavailableError
from kb_distill.settings import LEAST_CONTEXT
from kb_distill.text.controls import one_line

# Names of errors, not words from their prose: a limit per minute may well advertise a billing page.
NO_CREDIT = re.compile(r"insufficient_quota|credit.balance|billing_not_active|billing_hard_limit|spend_limit_exceeded")
TOO_LONG = re.compile(
    r"(?i)context.(?:size|length|window)|prompt is too long|input token count|reduce the length|request too large"
)
STATED_CONTEXT = re.compile(r"(?i)(?:\bn_ctx\W+|context length (?:is|of) (?:only )?)(\d{3,9})")
FILTERED = re.compile(r"(?i)content.(?:filter|policy)|moderation|flagged")
STATED_WAIT = re.compile(r"(?i)(?:retryDelay\W+|(?:try again|retry) in )(?:(\d+)h)?(?:(\d+)m)?(\d+(?:\.\d+)?)(m?s)")
RATE_LIMIT_WAIT = 10  # seconds, if the server names none
LONGEST_QUOTE = 200  # characters


def quoted(detail: str) -> str:
    """A back end's own words, made fit for an error message."""
    return one_line(redact(detail))[:LONGEST_QUOTE]


def failure(status: int, detail: str, told: str, retry_after: str = "") -> LlmError:
    """What an error means for the night. `told` is its description for the user, with no secret in it."""
    if status == 402 or NO_CREDIT.search(detail):
        return UnavailableError(f"The LLM account is out of credit ({told}).")
    if status == 413 or TOO_LONG.search(detail):
        stated = STATED_CONTEXT.search(detail)
        return TooLongError(
            f"A prompt did not fit the LLM's context, which must hold at least {LEAST_CONTEXT:,} tokens ({told}).",
            context=int(stated[1]) if stated else None,
        )
    if status in (408, 409, 429) or status >= 500:
        return TryAgainError(f"The LLM did not answer ({told}).", wait=_wait(status, detail, retry_after))
    if status in (400, 422) or FILTERED.search(detail):
        return RefusedError(f"The LLM refused a request ({told}).")
    return UnavailableError(f"The LLM did not answer ({told}).")


def _wait(status: int, detail: str, retry_after: str) -> float | None:
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    if stated := STATED_WAIT.search(detail):
        hours, minutes, amount, unit = stated.groups("0")
        seconds = float(amount) / 1000 if unit == "ms" else float(amount)
        return float(hours) * 3600 + float(minutes) * 60 + seconds
    return RATE_LIMIT_WAIT if status == 429 else None
