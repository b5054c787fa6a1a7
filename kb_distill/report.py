"""Report: what a run did, and how the signal rate stands over all runs."""

from collections import Counter, defaultdict
from typing import get_args

import msgspec
from msgspec import Struct, field

from kb_distill.ledger import claims, observations, totals
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Judged
from kb_distill.records.observations import Fate
from kb_distill.text.dates import DAY, day
from kb_distill.workspace import Workspace

LEAST_NOISE_TO_TUNE = 10  # observations
MOST_TO_TUNE = 8
DAILY_TREND = 21  # days of history; beyond the weekly span, a period is four weeks
WEEKLY_TREND = 182


class Funnel(Struct):
    read: int = 0
    fates: dict[str, int] = {}
    reasons: dict[str, int] = {}
    noise: dict[str, int] = {}  # the reasons of the noise alone
    signal_rate: float = 0.0


class RunReport(Funnel):
    bad_lines: int = 0
    notes_written: int = 0
    notes: dict[str, str] = {}  # path: "new" or "updated"
    in_review: int = 0
    kept_deleted: int = 0  # statements that repeat what the user deleted
    awaiting_llm: int = 0
    llm_calls: int = 0
    llm_tokens: int = 0
    llm_refused: int = 0  # drafts that the verifier refused
    dry_run: bool = False
    only_tool_events: bool = False
    out: str = ""


class Period(Struct):
    start: str
    read: int
    signal: int
    signal_rate: float


class Tuning(Struct):
    setting: str  # "tools" or "commands", under [cut]
    name: str
    noise: int


class Report(Funnel):
    claims: dict[str, int] = {}
    trend: list[Period] = []
    tune: list[Tuning] = []
    runs: int = 0
    awaiting_llm: int = 0
    llm_calls: int = 0
    llm_tokens: int = 0


class Tally(Struct):
    """A run's new observations. Those with statements get their fate later, so only their ids are kept."""

    noise: Counter[str] = field(default_factory=Counter)
    undecided: list[int] = []
    bad_lines: int = 0
    prose: int = 0
    kept_deleted: int = 0
    llm_calls: int = 0
    llm_tokens: int = 0
    llm_refused: int = 0

    def add(self, judged: list[Judged]) -> None:
        self.noise.update(item.reason for item in judged if not item.statements)
        self.undecided += [item.observation.id for item in judged if item.statements]
        self.prose += sum(item.observation.source != "tool" for item in judged)

    def report(self, workspace: Workspace) -> RunReport:
        """Also enters it in the ledger."""
        db = workspace.db
        counts = Counter({("noise", reason): count for reason, count in self.noise.items()})
        counts.update((outcome.fate, outcome.reason) for outcome in observations.outcomes(db, self.undecided).values())
        report = RunReport(
            bad_lines=self.bad_lines,
            notes_written=len(workspace.written),
            in_review=len(claims.in_review(db)),
            kept_deleted=self.kept_deleted,
            awaiting_llm=totals.awaiting_llm(db),
            llm_calls=self.llm_calls,
            llm_tokens=self.llm_tokens,
            llm_refused=self.llm_refused,
            dry_run=workspace.rehearsal,
            only_tool_events=bool(counts) and not self.prose and not self.undecided,
        )
        _fill(report, counts)
        totals.save_run(db, msgspec.json.encode(report).decode())
        report.notes, report.out = workspace.written, str(workspace.root)
        return report


def _fill(funnel: Funnel, counts: Counter[tuple[str, str]]) -> None:
    funnel.read, funnel.fates = counts.total(), dict.fromkeys(get_args(Fate), 0)
    for (fate, reason), count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        funnel.fates[fate] += count
        funnel.reasons[reason] = count
        if fate == "noise":
            funnel.noise[reason] = count
    funnel.signal_rate = funnel.fates["signal"] / funnel.read if funnel.read else 0.0


def overall(db: Ledger) -> Report:
    rows = totals.observations(db)
    runs = [msgspec.json.decode(summary, type=RunReport) for summary in totals.runs(db)]
    report = Report(claims=totals.claims_by_status(db), trend=_trend(rows), tune=_tuning(rows), runs=len(runs))
    report.llm_calls, report.llm_tokens = sum(run.llm_calls for run in runs), sum(run.llm_tokens for run in runs)
    report.awaiting_llm = totals.awaiting_llm(db)
    counts: Counter[tuple[str, str]] = Counter()
    for _, fate, reason, _, count in rows:
        counts[fate, reason] += count
    _fill(report, counts)
    return report


def _trend(rows: list[totals.Tallied]) -> list[Period]:
    dated = [(number, fate, count) for number, fate, _, _, count in rows if number is not None]
    span = max((row[0] for row in dated), default=0) - min((row[0] for row in dated), default=0)
    step = 1 if span < DAILY_TREND else 7 if span < WEEKLY_TREND else 28
    periods: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for number, fate, count in dated:
        periods[number - (number + 3) % step][fate] += count  # day 0 was a Thursday, and weeks start on Monday
    return [
        Period(day(start * DAY), fates.total(), fates["signal"], fates["signal"] / fates.total())
        for start, fates in sorted(periods.items())
    ]


def _tuning(rows: list[totals.Tallied]) -> list[Tuning]:
    """The tools and commands that pass the filters most often and have never given a claim."""
    useful = {channel for _, fate, _, channel, _ in rows if fate in ("signal", "review")}
    noise: Counter[str] = Counter()
    for _, _, _, channel, count in rows:
        if channel and channel not in useful and channel not in ("Bash", "$ >"):
            noise[channel] += count
    return [
        Tuning("commands" if channel.startswith("$ ") else "tools", channel.removeprefix("$ "), count)
        for channel, count in noise.most_common(MOST_TO_TUNE)
        if count >= LEAST_NOISE_TO_TUNE
    ]
