"""The LLM pass: a resumable refinement of the local one. What it does not reach still awaits it."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from kb_distill import synthesize
from kb_distill.errors import KbError
from kb_distill.ledger import caches, claims, conflicts, notes
from kb_distill.ledger.database import transaction
from kb_distill.llm.budget import Budget, Request, estimate_tokens
from kb_distill.refine import gate
from kb_distill.refine.answers import Answers
from kb_distill.report import Tally
from kb_distill.synthesize import Part
from kb_distill.text.keys import digest
from kb_distill.vault.sync import read_edits
from kb_distill.workspace import Workspace, only_writer

if TYPE_CHECKING:
    from kb_distill.llm.server import Client

T = TypeVar("T")
NOTES_A_CALL = 12


class Job(NamedTuple):
    request: Request
    apply: Callable[[str], bool]


def _packed(items: Iterable[T], cost: Callable[[T], int], room: int, most: int) -> Iterator[list[T]]:
    batch: list[T] = []
    for item in items:
        if batch and (len(batch) == most or sum(map(cost, batch)) + cost(item) > room):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


class Refiner:
    def __init__(self, workspace: Workspace, budget: Budget) -> None:
        self.workspace, self.db, self.budget = workspace, workspace.db, budget
        self.answers = Answers(workspace)
        self.client: Client | None = None

    def gate_jobs(self) -> Iterator[Job]:
        pairs = conflicts.unjudged(self.db)
        known = claims.by_id(self.db, [claim_id for pair in pairs for claim_id in pair])
        disputed = [(known[newer], known[older]) for newer, older in pairs]
        room, most = gate.MATERIAL_A_CALL, gate.ITEMS_A_CALL
        doubted = sorted(claims.awaiting_gate(self.db), key=lambda claim: -claim.score)
        for batch in _packed(doubted, lambda claim: estimate_tokens(claim.text), room, most):
            yield Job(gate.claims_request(batch), partial(self.answers.apply_verdicts, batch))
        for some in _packed(disputed, lambda pair: estimate_tokens(pair[0].text + pair[1].text), room, most):
            yield Job(gate.pairs_request(some), partial(self.answers.apply_pair_verdicts, some))

    def rewrite_jobs(self) -> Iterator[Job]:
        for parts in _packed(self._parts(), synthesize.cost, synthesize.MATERIAL_A_CALL, NOTES_A_CALL):
            yield Job(synthesize.rewrite_request(parts), partial(self.answers.apply_rewrites, parts))

    def _parts(self) -> Iterator[Part]:
        for note in notes.unrefined(self.db):
            active = [claim for claim in claims.in_note(self.db, note.id) if claim.status == "active"]
            ours = [claim for claim in active if not claim.pinned]  # the user's own words are not sent or changed
            pieces = list(_packed(ours, synthesize.claim_cost, synthesize.MATERIAL_A_CALL, len(ours)))
            self.answers.unanswered[note.id] = len(pieces)
            yield from (Part(note, piece) for piece in pieces)

    def run(self, jobs: Iterable[Job], progress: Callable[[int], None]) -> bool:
        """Gets the replies, then applies them after any edits made meanwhile. Returns whether there were any."""
        affordable = list(self._affordable(jobs))
        unasked = [job for job in affordable if not caches.reply(self.db, self._key(job))]
        if self.workspace.rehearsal:
            for job in unasked:
                if self.budget.reserve(job.request):
                    self.budget.settle(job.request, None)
            return False
        if unasked:
            self._ask_all(unasked, progress)
        answered = [(job, reply) for job in affordable if (reply := caches.reply(self.db, self._key(job)))]
        if answered:
            self._apply(answered)
        return bool(answered)

    def _ask_all(self, jobs: list[Job], progress: Callable[[int], None]) -> None:
        """Each reply is stored as it comes, so a kill wastes none."""
        from kb_distill.llm.server import Client

        first = [] if self.client else jobs[:1]  # alone, so that a wrong key or option costs one call
        self.client = self.client or Client(self.workspace.settings, self.budget)
        pool = ThreadPoolExecutor(self.workspace.settings.concurrency)
        try:
            for group in (first, jobs[len(first) :]):
                asking = {pool.submit(self.client.ask, job.request): job for job in group}
                for future in as_completed(asking):
                    self._keep(asking[future], future)
                    progress(1)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _keep(self, job: Job, asked: Future[str | None]) -> None:
        try:
            if reply := asked.result():
                caches.save_reply(self.db, self._key(job), reply.encode(errors="replace").decode())
        except KbError as error:
            self.workspace.problem(str(error))

    def _apply(self, answered: list[tuple[Job, str]]) -> None:
        with only_writer(self.workspace):
            read_edits(self.workspace)
            with transaction(self.db):
                for job, reply in answered:
                    if not job.apply(reply):
                        caches.drop_reply(self.db, self._key(job))
                        self.workspace.problem("The LLM sent a reply with no usable answer; that work still awaits it.")

    def _affordable(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """No more prompts are built than the budget could send."""
        left = self.budget.max_calls - self.budget.calls
        for job in jobs:
            left -= not caches.reply(self.db, self._key(job))
            if left < 0 or self.budget.closed:
                return
            yield job

    def _key(self, job: Job) -> int:
        settings = self.workspace.settings
        return digest(settings.base_url, settings.model, job.request.prompt)


def llm_pass(
    workspace: Workspace, tally: Tally, local_pass: Callable[[Workspace], int], progress: Callable[[int], None]
) -> None:
    """The gate first, since what it admits changes the notes that are then rewritten."""
    budget = Budget(workspace.settings.max_calls, workspace.settings.max_tokens)
    refiner = Refiner(workspace, budget)
    try:
        for jobs in (refiner.gate_jobs, refiner.rewrite_jobs):
            if refiner.run(jobs(), progress):
                local_pass(workspace)
    finally:
        tally.llm_calls, tally.llm_tokens, tally.llm_refused = budget.calls, budget.tokens, refiner.answers.refused
