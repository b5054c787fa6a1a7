"""Load: the observations of a log that are still pending, named by their content and cleared of secrets."""

from collections import Counter
from pathlib import Path

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from kb_distill.filters.cuts import RecentTopics
from kb_distill.filters.redact import clean
from kb_distill.ledger import logs, marks, observations
from kb_distill.ledger.database import Ledger
from kb_distill.logs.directories import repository_keeping
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.times import believable
from kb_distill.logs.files.read import Chunk, Cursor, read_chunk
from kb_distill.logs.sources import Log
from kb_distill.logs.surroundings import surroundings
from kb_distill.records.claims import Judged
from kb_distill.records.observations import Observation
from kb_distill.settings import Settings
from kb_distill.text.keys import digest


class Position(Struct):
    """Where the reading of a log stands."""

    cursor: Cursor = field(default_factory=Cursor)
    topics: RecentTopics = {}
    is_log: bool = False  # it has given an observation
    mentioned: bool = False  # the user has been told that it is no log
    held: dict[str, list[int]] = {}  # the observations of each session, in a log that drops a rewound turn's lines


class Repeats(Struct):
    """Tells identical records with no id apart, by their order."""

    ts: float | None = None
    at_ts: Counter[int] = field(default_factory=Counter)
    timeless: Counter[int] = field(default_factory=Counter)

    def count(self, identity: int, ts: float | None) -> int:
        if ts is not None and ts != self.ts:
            self.ts = ts
            self.at_ts = Counter()
        seen = self.timeless if ts is None else self.at_ts
        seen[identity] += 1
        return seen[identity]


def stored_position(db: Ledger, log: Log) -> Position:
    stored = None if log.piped else logs.position(db, log.name)
    return msgspec.msgpack.decode(stored, type=Position) if stored else Position()


def store_position(db: Ledger, log: Log, seen: str | None, position: Position) -> None:
    if log.piped:
        return
    if position.cursor.from_top:  # its reader starts afresh, and may hold text
        position = replace(position, cursor=replace(position.cursor, state=State()))
    logs.save_position(db, log.name, seen, msgspec.msgpack.encode(position))


def read(log: Log, cursor: Cursor, repeats: Repeats, settings: Settings, now: float) -> Chunk:
    chunk = read_chunk(Path(log.path), cursor, settings.fields)
    captured = log.path == str(settings.capture_log.resolve())
    home = None if log.piped else repository_keeping(Path(log.path))
    around = surroundings(Path(log.path), chunk.observations)
    for observation in chunk.observations:
        observation.session = observation.session or around.session
        observation.injected |= around.is_subagent
        observation.id = _identity(observation.as_logged or observation, repeats)
        observation.as_logged = None
        observation.file = log.name
        observation.ts = believable(observation.ts, now)
        if captured and observation.format == "native":  # format 1 did not note what was a hook's payload
            observation.format = "claude-hook"
        observation.project = around.project or observation.project or home
        clean(observation)
    return chunk


def held_in(chunk: Chunk) -> dict[str, list[int]]:
    """For `Position.held`. With damage in the chunk, a line that is missed may not have been dropped."""
    if chunk.bad_lines or chunk.unknown:
        return {}
    held: dict[str, list[int]] = {session: [] for session in chunk.whole_sessions}
    for observation in chunk.observations:
        if observation.session in held:
            held[observation.session].append(observation.id)
    return held


def _identity(said: Observation, repeats: Repeats) -> int:
    # A resumed session copies its lines under a new session id: an id and a time are proof enough of sameness.
    origin = () if said.ref and said.ts else (said.session, said.project)
    identity = digest(said.source, said.ref, said.ts, said.tool, said.command, said.topic, said.content, *origin)
    if said.ref:
        return identity
    nth = repeats.count(identity, said.ts)
    return identity if nth == 1 else digest(identity, nth)


def note_turned_private(db: Ledger, judged: list[Judged]) -> None:
    """Marks for forgetting the rows that their owner has made private since they were read."""
    private = observations.outcomes(db, [item.observation.id for item in judged if item.observation.private])
    turned = [id_ for id_, outcome in private.items() if outcome.reason not in ("private", marks.FORGOTTEN)]
    marks.save(db, turned, marks.TO_FORGET)
