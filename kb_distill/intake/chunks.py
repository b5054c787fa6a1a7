"""Takes logs in: workers load and classify them a chunk at a time, and this thread stores each chunk whole."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from kb_distill import classify, load
from kb_distill.errors import KbError
from kb_distill.filters.cuts import Filters
from kb_distill.filters.redact import blank
from kb_distill.intake.pending import changed_logs
from kb_distill.intake.workers import ahead, open_executor
from kb_distill.ledger import caches, logs, marks, observations, statements
from kb_distill.ledger.database import Ledger, transaction
from kb_distill.load import Position, Repeats
from kb_distill.logs.files.read import Chunk
from kb_distill.logs.projects import project_name
from kb_distill.logs.sources import Log, log_at
from kb_distill.records.claims import REVIEW, Judged, Statement
from kb_distill.report import Tally
from kb_distill.settings import Settings
from kb_distill.workspace import Workspace

TASK_SIZE = 100  # observations for the models
NAMED_BAD_LINES = 5  # a file
Judgement = tuple[list[Judged], dict[int, bytes]]  # and their statements' vectors


class Loaded(NamedTuple):
    chunk: Chunk
    judged: list[Judged]
    position: Position
    repeats: Repeats


class Step(NamedTuple):
    """One chunk of a log, on its way to the ledger."""

    log: Log
    signature: str | None  # set on the last chunk of a log that has nothing left pending
    position: Position
    judged: list[Judged]
    judgements: list[Future[Judgement]]


def load_chunk(log: Log, position: Position, repeats: Repeats, settings: Settings, since: float | None) -> Loaded:
    """Runs on a worker."""
    chunk = load.read(log, position.cursor, repeats, settings)
    resumed = position.cursor.midway or not position.cursor.anonymous
    topics = {session: list(seen) for session, seen in position.topics.items()} if resumed else {}
    recent = [o for o in chunk.observations if since is None or o.ts is None or o.ts >= since]
    judged = classify.rule_pass(recent, Filters(settings, topics))
    after = Position(chunk.cursor, topics, position.is_log or bool(chunk.observations), position.mentioned)
    chunk.observations = []
    return Loaded(chunk, judged, after, repeats)


def judge(judged: list[Judged], settings: Settings) -> Judgement:
    """Runs on a worker."""
    from kb_distill.models.embedder import embedder

    judged = classify.model_pass(judged, settings)
    likely = {s.key: s.text for item in judged for s in item.statements if s.score >= REVIEW}
    return judged, {key: embedder(settings.embedding_model)(text) for key, text in likely.items()}


def submit_to_models(executor: Executor, judged: list[Judged], settings: Settings) -> list[Future[Judgement]]:
    prose = [item for item in judged if classify.needs_model(item, settings)]
    return [executor.submit(judge, prose[n : n + TASK_SIZE], settings) for n in range(0, len(prose), TASK_SIZE)]


def collect(workspace: Workspace, judged: list[Judged], futures: list[Future[Judgement]]) -> list[Judged]:
    results = [future.result() for future in futures]
    if vectors := {key: vector for _, by_key in results for key, vector in by_key.items()}:
        caches.save_vectors(workspace.db, workspace.settings.embedding_model, vectors)
    scored = {item.observation.id: item for item in chain.from_iterable(items for items, _ in results)}
    return [scored.get(item.observation.id, item) for item in judged]


class Intake:
    def __init__(self, workspace: Workspace, executor: Executor, tally: Tally, since: float | None) -> None:
        self.workspace, self.executor, self.tally, self.since = workspace, executor, tally, since
        self.db, self.settings = workspace.db, workspace.settings.for_workers()

    def take_in(self, changed: list[tuple[Log, str]], workers: int, progress: Callable[[int], None]) -> None:
        started = ahead(((log, now, *self._start(log)) for log, now in changed), workers)
        for step in ahead(chain.from_iterable(self._steps(*log) for log in started), workers):
            judged = collect(self.workspace, step.judged, step.judgements)
            with transaction(self.db):
                self.tally.add(store(self.db, judged, self.settings.keep_all))
                load.store_position(self.db, step.log, step.signature, step.position)
            progress(len(step.judged))

    def _start(self, log: Log) -> tuple[Position, Future[Loaded]]:
        position = load.stored_position(self.db, log)
        if position.cursor.anonymous and position.cursor.midway:  # the count of repeats was lost with the last run
            position = Position(is_log=True)
        return position, self._load(log, position, Repeats())

    def _load(self, log: Log, position: Position, repeats: Repeats) -> Future[Loaded]:
        return self.executor.submit(load_chunk, log, position, repeats, self.settings, self.since)

    def _steps(self, log: Log, signature: str, kept: Position, loading: Future[Loaded]) -> Iterator[Step]:
        """`kept` is the position to store: it stays before the first record that no reader knows."""
        unknown, keys, bad_lines, trouble = 0, list[str](), list[tuple[int, str]](), None
        while True:
            try:
                chunk, judged, position, repeats = loading.result()
            except KbError as error:
                trouble = str(error)
                break
            if chunk.more:
                loading = self._load(log, position, repeats)
            unknown, keys = unknown + chunk.unknown, keys or chunk.unknown_keys
            bad_lines += chunk.bad_lines
            kept = replace(kept, is_log=position.is_log) if unknown else position
            load.note_turned_private(self.db, judged)
            judged = load.unseen(self.db, judged)
            finished = signature if not (chunk.more or unknown) else None
            yield Step(log, finished, kept, judged, submit_to_models(self.executor, judged, self.settings))
            if not chunk.more:
                break
        if unknown and not trouble:
            trouble = _unknown_shape(log, unknown, keys)
        if not (trouble and log.walked and not kept.is_log and os.access(log.path, os.R_OK)):
            self._report(log, bad_lines, trouble)
            return
        if not kept.mentioned:
            self.workspace.warnings.append(f"{trouble} It will not be mentioned again.")
        yield Step(log, signature, replace(kept, mentioned=True), [], [])

    def _report(self, log: Log, bad_lines: list[tuple[int, str]], trouble: str | None) -> None:
        self.tally.bad_lines += len(bad_lines)
        self.workspace.warnings += [f"Skipped {log.name}:{n}: {cause}." for n, cause in bad_lines[:NAMED_BAD_LINES]]
        if len(bad_lines) > NAMED_BAD_LINES:
            self.workspace.warnings.append(f"Skipped {len(bad_lines) - NAMED_BAD_LINES} more bad lines in {log.name}.")
        if trouble:
            self.workspace.problem(trouble)


def take_in_captured(workspace: Workspace) -> Tally:
    """Reads what hooks have logged, without waiting for a run."""
    tally, log = Tally(), workspace.settings.capture_log
    changed = changed_logs(workspace, [log_at(log.resolve())] * log.exists())
    with open_executor(None) as (executor, workers):
        Intake(workspace, executor, tally, None).take_in(changed, workers, lambda _: None)
    return tally


def _unknown_shape(log: Log, count: int, keys: list[str]) -> str:
    return (
        f"{log.name} has {count} record{'s' * (count > 1)} in an unknown format, left pending (keys found: "
        f'{", ".join(keys) or "none"}); to read them, map the text\'s key in the settings: [fields] content = "KEY".'
    )


def store(db: Ledger, judged: list[Judged], keep_all: bool) -> list[Judged]:
    """Stores the observations that are new, and returns them."""
    judged = load.without_twins(db, load.unseen(db, judged))
    if judged:
        _name_projects(db, judged)
        drop_forgotten(db, judged)
        observations.add_batch(db, judged, keep_all)
        statements.save(db, statements_of(judged))
    return judged


def statements_of(judged: list[Judged]) -> list[Statement]:
    return [replace(s, project=item.observation.project) for item in judged for s in item.statements]


def _name_projects(db: Ledger, judged: list[Judged]) -> None:
    roots, given = logs.project_names(db), {item.observation.project or "" for item in judged}
    names = {project: project_name(project, roots) for project in sorted(given, key=lambda text: (len(text), text))}
    for item in judged:
        item.observation.project = names[item.observation.project or ""]
    logs.save_project_names(db, roots)


def drop_forgotten(db: Ledger, judged: list[Judged]) -> None:
    if not (forgotten := marks.marked(db, marks.FORGOTTEN)):
        return
    for item in judged:
        kept = [statement for statement in item.statements if statement.key not in forgotten]
        if item.observation.id in forgotten or len(kept) < len(item.statements):
            blank(item.observation)
            item.statements, item.reason = kept, marks.FORGOTTEN
