"""How the nightly runs have ended. It is kept outside the notes folder, which a failing run may never reach."""

import os
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from msgspec import Struct

from kb_distill.settings import Settings, user_folder
from kb_distill.text.dates import DAY, day
from kb_distill.text.keys import digest

HOUR = 3
MINUTE = 17
MISSED_AFTER = 3 * DAY  # a machine that is off for a weekend is no news


class Nights(Struct):
    ended: float  # the last run of any kind, or when the schedule was made
    started: float = 0  # the last nightly run
    failures: int = 0  # of nightly runs, in a row
    cause: str = ""


def trouble(settings: Settings, now: float, with_cause: bool = False) -> str | None:
    """One sentence if nights have been failing or missed. The cause may quote a server, so it is not for an agent."""
    nights = load(settings)
    if nights is None:
        return None
    if now - nights.ended > MISSED_AFTER:
        return (
            f"No kb-distill run has finished since {day(nights.ended)}, so the notes may be out of date; "
            "`kb-distill init --apply` renews the schedule, and `--undo` ends it."
        )
    if not nights.failures:
        return None
    which = f"{nights.failures} nightly kb-distill runs" if nights.failures > 1 else "nightly kb-distill run"
    if with_cause:
        return f"The last {which} failed: {nights.cause}"
    return f"The last {which} failed, so the notes may be out of date; `kb-distill report` says why."


def is_due(settings: Settings, now: float) -> bool:
    """Whether the nightly hour has passed since a nightly run last started."""
    nights = load(settings)
    local = datetime.fromtimestamp(now)
    latest = local.replace(hour=HOUR, minute=MINUTE, second=0, microsecond=0)
    if latest > local:
        latest -= timedelta(days=1)
    return nights is None or not latest.timestamp() <= nights.started <= now


def load(settings: Settings) -> Nights | None:
    """None if no nightly run is expected."""
    try:
        return msgspec.json.decode(_path(settings).read_bytes(), type=Nights)
    except (OSError, ValueError):
        return None


def save(settings: Settings, nights: Nights) -> None:
    path = _path(settings)
    with suppress(OSError):  # an account with no writable home can still keep notes
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(msgspec.json.encode(nights))
        draft.replace(path)


def expect_none(settings: Settings) -> None:
    _path(settings).unlink(missing_ok=True)


def _path(settings: Settings) -> Path:
    return user_folder("XDG_STATE_HOME", ".local/state") / "nights" / f"{digest(settings.folder):x}.json"
