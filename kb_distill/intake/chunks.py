"""Takes logs in: workers load and classify them a chunk at a time, and this thread stores each chunk whole."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from kb_distill import classify, load
from kb_distill.errors import KbError
from kb_distill.filters.cuts import Filters
from kb_distill.intake.judging import Judgement, collect, submit_to_models
from kb_distill.intake.pending import changed_logs
from kb_distill.intake.revisions import follow_erasures, follow_rewinds, new_or_changed
from kb_distill.intake.storing import store
from kb_distill.intake.workers import ahead, open_executor
from kb_distill.ledger.database import Ledger, get_meta, set_meta, transaction
from kb_distill.load import Position, Repeats
from kb_distill.logs.files.read import Chunk
from kb_distill.logs.projects import Projects
from kb_distill.logs.sources import Log, log_at
from kb_distill.records.claims import Judged
from kb_distill.report import Tally
from kb_distill.settings import Settings
from kb_distill.text.keys import digest
from kb_distill.workspace import Workspace

NAMED_BAD_LINES = 5  # warnings name this many lines of one file, and count the rest
LEAD = 4  # chunks under way beyond one for each worker, since logs differ in size and are stored in order
PER_COMMIT = 1_000  # observations; a commit for each short log would take longer than storing it


class Loaded(NamedTuple):
    chunk: Chunk
    judged: list[Judged]
    position: Position
    repeats: Repeats
    dropped: dict[int, str]  # the observations that the log no longer holds, each with its session


class Step(NamedTuple):
    """One chunk of a log, on its way to the ledger."""

    log: Log
    signature: str | None  # set on the last chunk of a log that has nothing left pending
    position: Position
    judged: list[Judged]
    judgements: list[Future[Judgement]]
    present: set[str] | None = None  # as in `Chunk`
    dropped: dict[int, str] | None = None  # as in `Loaded`


def load_chunk(
    log: Log, position: Position, repeats: Repeats, settings: Settings, since: float | None, now: float
) -> Loaded:
    """Runs on a worker."""
    chunk = load.read(log, position.cursor, repeats, settings, now)
    resumed = position.cursor.midway or not position.cursor.from_top
    topics = {session: list(seen) for session, seen in position.topics.items()} if resumed else {}
    recent = [o for o in chunk.observations if since is None or o.ts is None or o.ts >= since]
    judged = classify.rule_pass(recent, Filters(settings, topics))
    held = load.held_in(chunk)
    dropped = {id_: session for session, ids in held.items() for id_ in set(position.held.get(session, ())) - set(ids)}
    is_log = position.is_log or bool(chunk.observations)
    after = replace(position, cursor=chunk.cursor, topics=topics, is_log=is_log, held=position.held | held)
    chunk.observations = []  # `judged` holds them, and a worker process would send them twice
    return Loaded(chunk=chunk, judged=judged, position=after, repeats=repeats, dropped=dropped)


def unread_bytes(db: Ledger, changed: list[tuple[Log, str]]) -> int:
    """Without the largest log, which is read a chunk after another however many workers there are."""
    sizes = []
    for log, _ in changed:
        cursor = load.stored_position(db, log).cursor
        with suppress(OSError):  # reading it will report that
            already_read = 0 if cursor.from_top else cursor.offset
            sizes.append(max(0, Path(log.path).stat().st_size - already_read))
    return sum(sizes) - max(sizes, default=0)


class Intake:
    def __init__(self, workspace: Workspace, executor: Executor, tally: Tally, since: float | None) -> None:
        self.workspace = workspace
        self.executor = executor
        self.tally = tally
        self.since = since
        self.db = workspace.db
        self.settings = workspace.settings.for_workers()
        self.projects = Projects(workspace.db, workspace.settings.projects)

    def take_in(self, changed: list[tuple[Log, str]], workers: int) -> None:
        started = ahead((self._start(log, signature) for log, signature in changed), workers + LEAD)
        ready: list[Step] = []
        for step in ahead(chain.from_iterable(started), workers + LEAD):
            wait(step.judgements)
            ready.append(step)
            if sum(len(each.judged) + 1 for each in ready) >= PER_COMMIT:  # an empty chunk counts as one
                self._store(ready)
                ready = []
        self._store(ready)

    def _store(self, steps: list[Step]) -> None:
        """Their judgements are done, so the ledger is never locked while a worker is awaited."""
        with transaction(self.db):
            for step in steps:
                judged = collect(self.workspace, step.judged, step.judgements)
                self.tally.add(store(self.workspace, judged, self.projects))
                if step.present is not None:
                    follow_erasures(self.db, step.log.name, step.present)
                if step.dropped:
                    follow_rewinds(self.db, step.log.name, step.dropped)
                load.store_position(self.db, step.log, step.signature, step.position)
                self.workspace.progress.advance(len(step.judged))

    def _start(self, log: Log, signature: str) -> Iterator[Step]:
        """The first chunk starts to load at once, before any step is asked for."""
        position = load.stored_position(self.db, log)
        if position.cursor.from_top and position.cursor.midway:  # what its reader remembered was lost with the last run
            position = Position(is_log=True)
        return self._steps(log, signature, position, self._load(log, position, Repeats()))

    def _load(self, log: Log, position: Position, repeats: Repeats) -> Future[Loaded]:
        return self.executor.submit(
            load_chunk, log, position, repeats, self.settings, self.since, self.workspace.clock()
        )

    def _steps(self, log: Log, signature: str, kept: Position, loading: Future[Loaded]) -> Iterator[Step]:
        """`kept` is the position to store: it stays before the first record that no reader knows."""
        unknown = 0
        keys: list[str] = []
        bad_lines: list[tuple[int, str]] = []
        trouble = None
        while True:
            try:
                chunk, judged, position, repeats, dropped = loading.result()
            except KbError as error:
                trouble = str(error)
                break
            if chunk.more:
                loading = self._load(log, position, repeats)
            unknown += chunk.unknown
            keys = keys or chunk.unknown_keys
            self._mention_once(log, chunk.new_kinds)
            bad_lines += chunk.bad_lines
            kept = replace(kept, is_log=position.is_log) if unknown else position
            load.note_turned_private(self.db, judged)
            judged = new_or_changed(self.db, judged)
            finished = signature if not (chunk.more or unknown) else None
            judgements = submit_to_models(self.executor, judged, self.settings)
            yield Step(
                log=log,
                signature=finished,
                position=kept,
                judged=judged,
                judgements=judgements,
                present=chunk.present,
                dropped=dropped,
            )
            if not chunk.more:
                break
        if unknown and not trouble:
            trouble = _unknown_shape(log, unknown, keys)
        is_stray_file = trouble and log.walked and not kept.is_log and os.access(log.path, os.R_OK)
        if not is_stray_file:
            self._report(log, bad_lines, trouble)
            return
        if not kept.mentioned:
            self.workspace.warnings.append(f"{trouble} It will not be mentioned again.")
        yield Step(log=log, signature=signature, position=replace(kept, mentioned=True), judged=[], judgements=[])

    def _mention_once(self, log: Log, kinds: set[str]) -> None:
        for kind in sorted(kinds):
            key = f"new kind {digest(kind)}"
            if not get_meta(self.db, key):
                set_meta(self.db, key, True)
                self.workspace.warnings.append(
                    f"{log.name} has lines of a new kind, {kind!r}, which are skipped. It will not be mentioned again."
                )

    def _report(self, log: Log, bad_lines: list[tuple[int, str]], trouble: str | None) -> None:
        self.tally.bad_lines += len(bad_lines)
        self.workspace.warnings += [f"Skipped {log.name}:{n}: {cause}." for n, cause in bad_lines[:NAMED_BAD_LINES]]
        if len(bad_lines) > NAMED_BAD_LINES:
            self.workspace.warnings.append(f"Skipped {len(bad_lines) - NAMED_BAD_LINES} more bad lines in {log.name}.")
        if trouble:
            self.workspace.problem(trouble)


def take_in_captured(workspace: Workspace) -> Tally:
    """Reads what hooks have logged, without waiting for a run."""
    tally = Tally()
    log = workspace.settings.capture_log
    changed = changed_logs(workspace, [log_at(log.resolve())]) if log.exists() else []
    with open_executor(None) as (executor, workers):
        Intake(workspace, executor, tally, since=None).take_in(changed, workers)
    return tally


def _unknown_shape(log: Log, count: int, keys: list[str]) -> str:
    records = "1 record" if count == 1 else f"{count} records"
    return (
        f"{log.name} has {records} in an unknown format, left pending (keys found: "
        f'{", ".join(keys) or "none"}); to read them, map the text\'s key in the settings: [fields] content = "KEY".'
    )
