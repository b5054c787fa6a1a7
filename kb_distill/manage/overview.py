"""`report`: how the signal rate, the spending and the rules stand over all runs."""

from collections import Counter

from msgspec import Struct

from kb_distill.claims.repository.holding import BrokenRule, Contradiction, broken_rules, contradictions
from kb_distill.ledger import totals
from kb_distill.manage import tables
from kb_distill.manage.tables import Period, Repeats, Share
from kb_distill.manage.tuning import Tuning, worth_cutting
from kb_distill.report import Funnel
from kb_distill.text.dates import day
from kb_distill.workspace import Workspace

MOST_BROKEN = 10


class Spending(Struct):
    day: str
    llm_calls: int
    llm_tokens: int


class Report(Funnel):
    claims: dict[str, int] = {}
    trend: list[Period] = []
    by_project: list[Share] = []
    by_agent: list[Share] = []
    by_week: list[Share] = []
    by_tool: list[Share] = []
    broken_rules: list[BrokenRule] = []
    contradictions: list[Contradiction] = []
    repeats: list[Repeats] = []
    spending: list[Spending] = []
    tune: list[Tuning] = []
    runs: int = 0


def overview(workspace: Workspace) -> Report:
    db = workspace.db
    counts = tables.counted(db)
    runs = totals.spending(db)
    report = Report(
        claims=totals.claims_by_status(db),
        trend=tables.trend(counts),
        by_project=tables.largest_first(counts, "project"),
        by_agent=tables.largest_first(counts, "agent"),
        by_week=tables.by_week(counts),
        by_tool=tables.largest_first(counts.drop_nulls("tool"), "tool"),
        broken_rules=broken_rules(db, MOST_BROKEN),
        contradictions=contradictions(db),
        repeats=tables.repeats_by_week(counts, totals.repeat_times(db)),
        spending=_by_day(runs),
        tune=worth_cutting(counts, workspace.settings.cut),
        runs=len(runs),
        llm_calls=sum(calls for _, calls, _ in runs),
        llm_tokens=sum(tokens for _, _, tokens in runs),
    )
    report.count(totals.outcomes(db))
    report.count_backlog(workspace)
    return report


def _by_day(runs: list[tuple[float | None, int, int]]) -> list[Spending]:
    calls_on: Counter[str] = Counter()
    tokens_on: Counter[str] = Counter()
    for at, calls, tokens in runs:
        if at and calls:
            calls_on[day(at)] += calls
            tokens_on[day(at)] += tokens
    return [Spending(day=date, llm_calls=calls_on[date], llm_tokens=tokens_on[date]) for date in sorted(calls_on)]
