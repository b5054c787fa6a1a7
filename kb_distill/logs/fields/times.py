"""Reads a time, however it is spelled, as epoch seconds."""

import re
from datetime import UTC, datetime

from kb_distill.logs.fields.values import number
from kb_distill.text.dates import DAY

LATEST = 1e11  # the year 5138 in seconds, and 1973 in milliseconds
LONGEST_SPELLING = 80


def timestamp(value: object) -> float | None:
    """None for what is not a whole, unambiguous date. A time without a zone is UTC."""
    if type(value) is not str or _spells_epoch(value):
        return _from_epoch(number(value))
    seconds: float | None
    try:
        seconds = _seconds(datetime.fromisoformat(value))
    except ValueError:
        seconds = _from_words(value) if 0 < len(value) <= LONGEST_SPELLING else None
    return seconds if seconds and 0 < seconds < LATEST else None


def believable(seconds: float | None, now: float) -> float | None:
    """A time to come is unknown. A number such as 20260314 is a date, since no agent was at work in 1970."""
    if seconds is None:
        return None
    if 19_700_101 <= seconds < 30_000_000:
        seconds = timestamp(str(int(seconds))) or seconds
    return seconds if seconds <= now + DAY else None  # a day allows for a local time that names no zone


def _spells_epoch(value: str) -> bool:
    """Eight digits are a date instead."""
    return len(value) != len("YYYYMMDD") and value.replace(".", "", 1).isdigit()


def _from_epoch(count: float | None) -> float | None:
    if count is None or count <= 0:
        return None
    return next((round(count / unit, 6) for unit in (1, 1e3, 1e6, 1e9) if count / unit < LATEST), None)


def _seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _offset(zone: str | None, offset: int | None) -> int:
    """A zone that is only named, such as PST, counts as UTC."""
    return offset or 0


def _from_words(spelling: str) -> float | None:
    from dateutil.parser import parse

    # dateutil takes GMT+0100 in the POSIX sense, as an hour west; JavaScript means east.
    spelling = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \(.*\)$", "", spelling.strip())
    year_first = spelling[:4].isdigit()
    try:
        # Two readings that differ wherever dateutil has to guess: a missing part, or the order of 01/02.
        one = _seconds(parse(spelling, default=datetime(2000, 1, 1), dayfirst=False, tzinfos=_offset))
        other = _seconds(parse(spelling, default=datetime(2004, 3, 3), dayfirst=not year_first, tzinfos=_offset))
    except (ValueError, ArithmeticError):
        return None
    return one if one == other else None
