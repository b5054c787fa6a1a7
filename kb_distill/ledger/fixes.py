"""Failed commands, the commands that then worked, and the lessons that they prove."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.records.claims import Judged
from kb_distill.text.commands import bare, error_text, same_error
from kb_distill.text.dates import DAY
from kb_distill.text.keys import digest

LONGEST_COMMAND = 160  # characters; a longer command is written for one occasion
LONGEST_ERROR = 300  # characters
LIFETIME = 90 * DAY  # of a lesson, from when its failure was last read
# The command of the failure `f` has worked since.
WORKED_LATER = (
    "EXISTS (SELECT 1 FROM successes s WHERE s.key = f.key AND s.project = coalesce(f.project, '') AND s.ts > f.ts)"
)


class Failure(Struct, gc=False, kw_only=True):
    observation: int
    project: str | None
    conversation: str
    ts: float | None
    line: int
    command: str
    error: str
    fixed_by: str
    claim: str | None


def known_fix(db: Ledger, project: str | None, command: str, error: str) -> tuple[str, str] | None:
    """The id and the text of the active lesson for a command that has failed in this way."""
    rows = db.execute(
        "SELECT c.id, c.text, f.error FROM failures f JOIN claims own ON own.id = f.claim"
        " JOIN claims c ON c.id = coalesce(own.merged_into, own.id) WHERE c.status = 'active'"
        " AND f.key = ? AND f.project IS ?",
        (digest(bare(command)), project),
    )
    return next(((claim_id, text) for claim_id, text, known in rows if same_error(error, known)), None)


def add(db: Ledger, judged: Iterable[Judged], now: float) -> None:
    """Takes any observations, once their projects are named. A failure that a rule has cut teaches nothing."""
    successes, pairs = [], []
    for item in judged:
        o = item.observation
        if not o.command or len(command := bare(o.command)) > LONGEST_COMMAND:
            continue
        if o.worked and o.ts and "|" not in o.command:  # a pipe hides the exit code
            successes.append((digest(command), o.project or "", o.ts))
        elif item.reason == "failure" and o.fixed_by and len(fix := bare(o.fixed_by)) <= LONGEST_COMMAND:
            key = digest(command)
            error = error_text(o.content)[:LONGEST_ERROR]
            pairs.append((o.id, key, o.project, o.conversation, o.ts, o.line, command, error, fix, now))
    keep_latest = "ON CONFLICT DO UPDATE SET ts = max(ts, excluded.ts)"
    db.executemany(f"INSERT INTO successes VALUES (?, ?, ?) {keep_latest}", successes)
    columns = "observation, key, project, conversation, ts, line, command, error, fixed_by, stored_at, claim, weighed"
    db.executemany(f"INSERT OR IGNORE INTO failures ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 0)", pairs)


def has_work(db: Ledger, now: float) -> bool:
    unweighed = db.execute("SELECT 1 FROM failures WHERE NOT weighed").fetchone()
    return bool(unweighed or expired(db, now) or outgrown(db))


def take_unweighed(db: Ledger) -> list[tuple[int, str | None]]:
    """The key and project of each command that has failed anew."""
    failed = db.execute("SELECT DISTINCT key, project FROM failures WHERE NOT weighed ORDER BY 1, 2").fetchall()
    db.execute("UPDATE failures SET weighed = 1 WHERE NOT weighed")
    return failed


def of_command(db: Ledger, key: int, project: str | None) -> list[Failure]:
    """Its failures since it last worked, oldest first."""
    fields = Failure.__struct_fields__
    rows = db.execute(
        f"SELECT {', '.join(fields)} FROM failures f WHERE key = ? AND project IS ? AND NOT {WORKED_LATER}"
        " ORDER BY ts, line, observation",
        (key, project),
    )
    return [Failure(**dict(zip(fields, row, strict=True))) for row in rows]


def prove(db: Ledger, failures: Collection[Failure], claim_id: str) -> None:
    ids = listed([failure.observation for failure in failures])
    db.execute(f"UPDATE failures SET claim = ? WHERE observation {AMONG}", (claim_id, ids))


def expired(db: Ledger, now: float) -> list[str]:
    return _lessons(db, "max(stored_at) < ?", now - LIFETIME)


def outgrown(db: Ledger) -> list[str]:
    """The lessons whose failing command has since worked."""
    return _lessons(db, f"min({WORKED_LATER})")  # true of all its failures


def _lessons(db: Ledger, having: str, *values: float) -> list[str]:
    """Only active ones that the user has not made their own."""
    rows = db.execute(
        "SELECT claim FROM failures f CROSS JOIN claims c ON c.id = f.claim"
        " WHERE claim IS NOT NULL AND status = 'active' AND decided_by != 'user' AND NOT pinned"
        f" GROUP BY claim HAVING {having}",
        values,
    )
    return [claim_id for (claim_id,) in rows]


def delete(db: Ledger, observation_ids: Collection[int]) -> None:
    db.execute(f"DELETE FROM failures WHERE observation {AMONG}", (listed(observation_ids),))
