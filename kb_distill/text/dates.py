"""How times are shown. They are stored as epoch seconds and shown in UTC, so notes are the same on every machine."""

import re
import time

from kb_distill.errors import UsageError

DAY = 86_400


def day(ts: float | None) -> str:
    return "" if ts is None else time.strftime("%Y-%m-%d", time.gmtime(ts))


def iso(ts: float | None) -> str | None:
    return None if ts is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(ts))


def moment(text: str) -> float:
    """An ISO date or time, or a span back from now such as 30d or 6w."""
    from datetime import UTC, datetime

    if span := re.fullmatch(r"(\d{1,5}) ?([dw])(?:ays?|eeks?)?", text):
        return time.time() - int(span[1]) * DAY * (7 if span[2] == "w" else 1)
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        raise UsageError(
            f"--since takes a date such as 2026-03-01, or a span such as 30d or 6w, not {text!r}."
        ) from None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
