"""Report: what a run did. `manage/overview.py` adds up all runs."""

from collections import Counter
from typing import get_args

import msgspec
from msgspec import Struct, field

from kb_distill.ledger import claims, observations, totals
from kb_distill.records.claims import Judged
from kb_distill.records.observations import Fate
from kb_distill.workspace import Workspace


class Funnel(Struct):
    read: int = 0
    fates: dict[str, int] = {}
    reasons: dict[str, int] = {}
    noise: dict[str, int] = {}  # the reasons of the noise alone
    signal_rate: float = 0.0
    awaiting_llm: int = 0  # conversations and notes
    unread_conversations: int = 0  # that no LLM has read to their end
    held_back: int = 0  # statements that the local models could not settle
    llm_calls: int = 0
    llm_tokens: int = 0

    def count(self, outcomes: Counter[tuple[str, str]]) -> None:
        """Takes the number of observations for each fate and reason."""
        self.read = outcomes.total()
        self.fates = dict.fromkeys(get_args(Fate), 0)
        for (fate, reason), number in sorted(outcomes.items(), key=lambda item: (-item[1], item[0])):
            self.fates[fate] += number
            self.reasons[reason] = number
            if fate == "noise":
                self.noise[reason] = number
        self.signal_rate = self.fates["signal"] / self.read if self.read else 0.0

    def count_backlog(self, workspace: Workspace) -> None:
        db, may_send = workspace.db, workspace.settings.may_send
        self.awaiting_llm = totals.awaiting_llm(db, may_send)
        self.unread_conversations = totals.unread_conversations(db, may_send)
        self.held_back = totals.held_back(db, may_send)


class LeftNote(Struct):
    """A claim that left its note on being judged again."""

    id: str
    text: str
    reason: str


class RunReport(Funnel):
    bad_lines: int = 0
    notes_written: int = 0
    notes: dict[str, str] = {}  # path: "new" or "updated"
    left_notes: list[LeftNote] = []
    in_review: int = 0
    kept_deleted: int = 0  # statements that repeat what the user deleted
    llm_refused: int = 0  # drafts that the verifier refused
    backlog_tokens: int = 0  # an estimate, for what still awaits the LLM
    nights_left: int = 0  # at the present budget
    needs_consent: bool = False  # an upgraded folder sent nothing, since the user has not yet agreed
    dry_run: bool = False
    only_tool_events: bool = False
    out: str = ""


class Tally(Struct):
    """What the stages count during a run."""

    noise: Counter[str] = field(default_factory=Counter)
    undecided: list[int] = []  # observations that a later stage may still make signal
    bad_lines: int = 0
    prose: int = 0
    kept_deleted: int = 0
    left_notes: list[LeftNote] = []
    llm_calls: int = 0
    llm_tokens: int = 0
    llm_refused: int = 0
    backlog_tokens: int = 0
    nights_left: int = 0
    needs_consent: bool = False

    def add(self, judged: list[Judged]) -> None:
        for item in judged:
            if item.statements or item.entries or item.observation.role == "failure":
                self.undecided.append(item.observation.id)
            else:
                self.noise[item.reason] += 1
            if item.observation.source != "tool" or item.statements:
                self.prose += 1

    def report(self, workspace: Workspace) -> RunReport:
        """Also enters it in the ledger."""
        db = workspace.db
        outcomes = Counter({("noise", reason): count for reason, count in self.noise.items()})
        outcomes.update((each.fate, each.reason) for each in observations.outcomes(db, self.undecided).values())
        report = RunReport(
            bad_lines=self.bad_lines,
            notes_written=len(workspace.written),
            in_review=len(claims.in_review(db)),
            kept_deleted=self.kept_deleted,
            llm_calls=self.llm_calls,
            llm_tokens=self.llm_tokens,
            llm_refused=self.llm_refused,
            backlog_tokens=self.backlog_tokens,
            nights_left=self.nights_left,
            needs_consent=self.needs_consent,
            dry_run=workspace.rehearsal,
            only_tool_events=bool(outcomes) and not self.prose,
        )
        report.count(outcomes)
        report.count_backlog(workspace)
        totals.save_run(db, workspace.opened_at, msgspec.json.encode(report).decode())
        # These hold the user's words, which the record of a run must not keep beyond a `forget`.
        report.notes = workspace.written
        report.left_notes = self.left_notes
        report.out = str(workspace.root)
        return report
