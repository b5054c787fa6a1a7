"""One run's use of the LLM. A job that it does not answer is simply not returned, and so still awaits the LLM."""

import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Thread
from typing import Generic, Protocol, Self, TypeVar

from kb_distill.errors import UsageError
from kb_distill.llm.backend import (
    Backend,
    LlmError,
    OptionError,
    RefusedError,
    Reply,
    Request,
    TooLongError,
    TryAgainError,
    UnavailableError,
)
from kb_distill.llm.budget import Budget, context_needed, expected_tokens, worst_tokens
from kb_distill.llm.memory import Memory
from kb_distill.settings import LEAST_CONTEXT
from kb_distill.workspace import Workspace

ATTEMPTS = 3
FIRST_WAIT = 0.5  # seconds before a retry; it doubles each time
LONGEST_WAIT = 60  # seconds
MOST_MISSES = 6  # jobs in a row that get no answer; by then the fault is the back end's


class Job(Protocol):
    @property
    def request(self) -> Request: ...

    def halves(self) -> list[Self]:
        """Two smaller jobs, or none if it cannot be split."""


J = TypeVar("J", bound=Job)


class Session:
    def __init__(self, workspace: Workspace, backend: Backend) -> None:
        self.workspace = workspace
        self.backend = backend
        self.memory = Memory(workspace)
        self.budget = Budget(workspace.settings.max_calls, workspace.settings.max_tokens)
        self.context = workspace.settings.context_tokens
        self.unsent: list[Request] = []  # what a rehearsal would have sent
        self.at_once = backend.concurrency
        self.opened = False
        self.answered = False  # until then requests go alone, so that a wrong key or option costs one call
        self.stopped = False
        self.wrong_setting: UsageError | None = None

    @property
    def calls(self) -> int:
        return self.budget.calls

    @property
    def tokens(self) -> int:
        return self.budget.tokens

    def ask(self, jobs: Iterable[J], share: float = 1.0) -> list[tuple[J, Reply]]:
        """The jobs, or parts of them, that were answered within `share` of what is left of the budget, in order."""
        allowance = self.budget.part(share)
        try:
            return _Pass(self, jobs, allowance).run()
        finally:
            self.budget.calls += allowance.calls
            self.budget.tokens += allowance.tokens

    def discard(self, job: Job) -> None:
        self.memory.note_failure(job.request)
        self.workspace.problem("The LLM sent a reply with no usable answer; that work still awaits it.")

    def finish(self) -> None:
        """Call it once the notes are written: a wrong setting is raised only now, so that the local pass completes."""
        self.memory.tidy()
        if self.wrong_setting:
            raise self.wrong_setting

    def stop(self, why: LlmError) -> None:
        if not self.stopped:
            self.workspace.problem(str(why))
        self.stopped = True

    def open(self) -> bool:
        """Whether requests can be sent."""
        if not self.opened:
            self.opened = True
            try:
                self.backend.open()
            except UnavailableError as error:
                self.stop(error)
            except UsageError as error:
                self.wrong_setting = error
                self.stopped = True
        return not self.stopped


@dataclass
class _Ticket(Generic[J]):
    place: tuple[int, ...]  # sorts in the jobs' order: the halves of (3,) are (3, 0) and (3, 1)
    job: J
    request: Request
    attempts: int = 0
    reserved: int = 0
    put_back: bool = False  # it has had its turn at the end of the queue, or is being tried again

    def halves(self) -> list["_Ticket[J]"]:
        return [_Ticket((*self.place, n), half, half.request) for n, half in enumerate(self.job.halves())]


class _Pass(Generic[J]):
    """One call of `Session.ask`. All of it but `_send` runs in the caller's thread, so nothing needs a lock."""

    def __init__(self, session: Session, jobs: Iterable[J], budget: Budget) -> None:
        self.session = session
        self.budget = budget
        self.fresh = (_Ticket((n,), job, job.request) for n, job in enumerate(jobs))
        self.first: deque[_Ticket[J]] = deque()  # before the fresh jobs
        self.last: deque[_Ticket[J]] = deque()  # after them, since these may well fail
        self.outcomes: SimpleQueue[tuple[_Ticket[J], Reply | Exception]] = SimpleQueue()
        self.answers: dict[tuple[int, ...], tuple[J, Reply]] = {}
        self.in_flight = 0
        self.misses = 0
        self.trouble: LlmError | None = None  # the last failure, unless an answer has come since
        self.resume_at = 0.0

    def run(self) -> list[tuple[J, Reply]]:
        while True:
            while self._has_room() and (ticket := self._next()):
                if not self._start(ticket):
                    self.first.appendleft(ticket)
                    break
            if not self.in_flight:
                break
            self._receive(*self.outcomes.get())
        if self.trouble and not self.session.stopped:
            self.session.workspace.problem(str(self.trouble))
        return [self.answers[place] for place in sorted(self.answers)]

    def _has_room(self) -> bool:
        at_once = self.session.at_once if self.session.answered else 1
        return not self.session.stopped and self.misses < MOST_MISSES and self.in_flight < at_once

    def _next(self) -> _Ticket[J] | None:
        if self.first:
            return self.first.popleft()
        if ticket := next(self.fresh, None):
            return ticket
        return self.last.popleft() if self.last else None

    def _start(self, ticket: _Ticket[J]) -> bool:
        """Answers, splits, puts back or sends a job. False if it must wait for the budget."""
        session, request = self.session, ticket.request
        if reply := session.memory.reply(request):
            self.answers[ticket.place] = (ticket.job, reply)
            return True
        if not self.budget.has_calls():
            return False
        if not ticket.put_back and session.memory.has_failed(request):
            ticket.put_back = True
            self.last.extend(ticket.halves() or [ticket])
            return True
        if context_needed(request) > session.context and self._split(ticket):
            return True
        worst = worst_tokens(request) + session.backend.overhead
        if self.budget.can_pay(worst):
            return self._launch(ticket, worst)
        if self.in_flight:  # their reservations are worst cases, and will mostly come back
            return False
        if self._split(ticket):
            return True
        if worst > self.budget.max_tokens:  # no night could pay for it, so the others must not wait for it
            self.misses += 1
            return True
        return False

    def _split(self, ticket: _Ticket[J]) -> bool:
        halves = ticket.halves()
        self.first.extendleft(reversed(halves))
        return bool(halves)

    def _launch(self, ticket: _Ticket[J], worst: int) -> bool:
        if self.session.workspace.rehearsal:
            self.budget.reserve(worst)
            self.budget.settle(worst, self._expected(ticket))
            self.session.unsent.append(ticket.request)
            return True
        if not self.session.open():
            return False
        self.budget.reserve(worst)
        ticket.reserved = worst
        self.in_flight += 1
        Thread(target=self._send, args=[ticket], daemon=True).start()  # a daemon, so that Ctrl-C waits for no reply
        return True

    def _expected(self, ticket: _Ticket[J]) -> int:
        return expected_tokens(ticket.request) + self.session.backend.overhead // 2

    def _send(self, ticket: _Ticket[J]) -> None:
        time.sleep(max(0, self.resume_at - time.monotonic()))
        try:
            self.outcomes.put((ticket, self.session.backend.ask(ticket.request)))
        except Exception as error:
            self.outcomes.put((ticket, error))

    def _receive(self, ticket: _Ticket[J], outcome: Reply | Exception) -> None:
        if not isinstance(outcome, Reply | LlmError):
            raise outcome
        self.in_flight -= 1
        used = self._expected(ticket) if outcome.tokens is None else outcome.tokens
        self.budget.settle(ticket.reserved, used)
        if isinstance(outcome, Reply):
            self._accept(ticket, outcome)
        elif isinstance(outcome, UnavailableError):
            self.session.stop(outcome)
        else:
            self.session.memory.note_failure(ticket.request)
            ticket.put_back = True
            self.trouble = outcome
            self._recover(ticket, outcome)

    def _accept(self, ticket: _Ticket[J], reply: Reply) -> None:
        self.session.answered = True
        self.misses = 0
        self.trouble = None
        if reply.cut and self._split(ticket):
            self.session.memory.note_failure(ticket.request)
            return
        reply = reply._replace(text=reply.text.encode(errors="replace").decode())  # SQLite takes no lone surrogate
        self.session.memory.save_reply(ticket.request, reply)
        self.answers[ticket.place] = (ticket.job, reply)
        self.session.workspace.progress.advance(1)

    def _recover(self, ticket: _Ticket[J], error: LlmError) -> None:
        match error:
            case OptionError():
                self.first.appendleft(ticket)
            case TryAgainError():
                self._try_again(ticket, error)
            case TooLongError():
                fitting = context_needed(ticket.request) * 2 // 3  # room for its halves
                self.session.context = max(LEAST_CONTEXT, min(self.session.context, fitting, error.context or fitting))
                if not self._split(ticket):
                    self.misses += 1
                    self.session.workspace.problem(str(error))
            case RefusedError():
                self.misses += 1
                halves = ticket.halves()
                self.last.extend(halves)
                if not halves:
                    self.session.workspace.problem(str(error))

    def _try_again(self, ticket: _Ticket[J], error: TryAgainError) -> None:
        ticket.attempts += 1
        wait = FIRST_WAIT * 2 ** (ticket.attempts - 1) if error.wait is None else error.wait
        if ticket.attempts >= ATTEMPTS or wait > LONGEST_WAIT:
            self.session.stop(error)
            return
        self.session.at_once = max(1, self.session.at_once // 2)  # the server may be telling us to slow down
        self.resume_at = max(self.resume_at, time.monotonic() + wait)
        self.first.appendleft(ticket)
