"""The report's tables, made by polars from one count of the observations."""

from typing import Literal

import msgspec
import polars as pl
from msgspec import Struct

from kb_distill.ledger import observations, totals
from kb_distill.ledger.database import Ledger
from kb_distill.records.observations import Observation
from kb_distill.text.dates import DAY

# Days of history up to which the trend is by day or by week, so that it fits a screen. Beyond, it is by four weeks.
DAILY_TREND = 21
WEEKLY_TREND = 182
ROWS_AT_ONCE = 20_000  # observations in memory
AGENTS = {  # any other log goes by the name of its format
    "claude-transcript": "Claude Code",
    "claude-history": "Claude Code",
    "claude-hook": "Claude Code",
    "claude-memory": "Claude Code",
    "codex-rollout": "Codex",
    "codex-history": "Codex",
    "copilot": "Copilot",
    "copilot-chat": "Copilot",
    "cursor": "Cursor",
    "opencode": "OpenCode",
    "antigravity": "Antigravity",
    "gemini": "Gemini CLI",
    "pi": "Pi",
}

OBSERVED = {
    "id": pl.Int64,
    "ts": pl.Float64,
    "project": pl.String,
    "source": pl.String,
    "conversation": pl.String,
    "format": pl.String,
    "tool": pl.String,
    "role": pl.String,
    "in_conversation": pl.Boolean,
}
JUDGED = {"id": pl.Int64, "fate": pl.String, "score": pl.Float64, "channel": pl.String}
DATE = (pl.col("ts") // DAY).cast(pl.Int32).cast(pl.Date)


class Share(Struct):
    """A row of a table: a project, an agent, a week or a tool."""

    name: str | None
    read: int
    signal: int
    signal_rate: float


class Period(Struct):
    start: str
    read: int
    signal: int
    signal_rate: float


class Repeats(Struct):
    """How often, in one week, the person said again what was already in the notes."""

    start: str
    conversations: int
    repeats: int
    per_conversation: float


def counted(db: Ledger) -> pl.DataFrame:
    """How many observations were `read`, for each combination of what the tables ask about."""
    parts = []
    waiting: list[Observation] = []
    for _, _, batch in observations.batches(db):
        waiting += batch
        if len(waiting) >= ROWS_AT_ONCE:
            parts.append(_count(db, waiting))
            waiting = []
    return pl.concat([*parts, _count(db, waiting)])


def _count(db: Ledger, batch: list[Observation]) -> pl.DataFrame:
    observed = pl.DataFrame({name: [getattr(o, name) for o in batch] for name in OBSERVED}, OBSERVED)
    judged = pl.DataFrame(totals.passed_filters(db, observed["id"].to_list()), JUDGED, orient="row")
    return (
        observed.join(judged, on="id", how="left")
        .group_by(
            "project",
            "format",
            "tool",
            "channel",
            "role",
            "in_conversation",
            day=DATE,
            prompted_in=pl.when(pl.col("source") == "prompt").then("conversation"),
            agent=pl.col("format").replace(AGENTS),
            fate=pl.col("fate").fill_null("noise"),
            scored=pl.col("score").fill_null(0) > 0,
        )
        .agg(read=pl.len().cast(pl.Int64))
    )


def largest_first(counts: pl.DataFrame, column: Literal["project", "agent", "tool"]) -> list[Share]:
    table = _rates(counts, pl.col(column).alias("name")).sort(-pl.col("read"), "name")
    return msgspec.convert(table.to_dicts(), list[Share])


def by_week(counts: pl.DataFrame) -> list[Share]:
    """Each is named after its Monday."""
    table = _rates(counts.drop_nulls("day"), _start_of("1w").alias("name")).sort("name")
    return msgspec.convert(table.to_dicts(), list[Share])


def trend(counts: pl.DataFrame) -> list[Period]:
    dated = counts.drop_nulls("day")
    span = dated.select((pl.max("day") - pl.min("day")).dt.total_days()).item() or 0
    if span < DAILY_TREND:
        period = "1d"
    elif span < WEEKLY_TREND:
        period = "1w"
    else:
        period = "4w"
    return msgspec.convert(_rates(dated, _start_of(period).alias("start")).sort("start").to_dicts(), list[Period])


def repeats_by_week(counts: pl.DataFrame, times: list[float]) -> list[Repeats]:
    """From the week of the first repeat on."""
    week = _start_of("1w").alias("start")
    said = pl.DataFrame({"ts": times}, {"ts": pl.Float64}).with_columns(day=DATE).group_by(week).agg(repeats=pl.len())
    table = (
        counts.drop_nulls(["day", "prompted_in"])
        .group_by(week)
        .agg(conversations=pl.n_unique("prompted_in"))
        .join(said, on="start", how="left")
        .sort("start")
        .with_columns(pl.col("repeats").fill_null(0))
        .filter(pl.col("repeats").cum_sum() > 0)
        .with_columns(per_conversation=pl.col("repeats") / pl.col("conversations"))
    )
    return msgspec.convert(table.to_dicts(), list[Repeats])


def _start_of(period: str) -> pl.Expr:
    return pl.col("day").dt.truncate(period).dt.to_string("%Y-%m-%d")


def _rates(counts: pl.DataFrame, key: pl.Expr) -> pl.DataFrame:
    signal = pl.col("read").filter(pl.col("fate") == "signal").sum()
    table = counts.group_by(key).agg(read=pl.sum("read"), signal=signal)
    return table.with_columns(signal_rate=pl.col("signal") / pl.col("read"))
