"""The cuts that are worth adding to the settings."""

from fnmatch import fnmatchcase

import polars as pl
from msgspec import Struct

from kb_distill.settings import Cut

LEAST_NOISE = 10  # observations
MOST_ADVISED = 8
COMMAND = "$ "  # how the channel of a shell command starts
UNNAMED = ("Bash", "$ >")  # a shell call with no command, and a bare redirection


class Tuning(Struct):
    setting: str  # "tools" or "commands", under [cut]
    name: str
    noise: int


def worth_cutting(counts: pl.DataFrame, cut: Cut) -> list[Tuning]:
    """The tools and commands that cost something and have never given a claim.

    An event costs something if a model read it, or if `capture` or `filter` would keep it out of its log.
    An agent writes its own transcript whatever we cut.
    """
    costly = pl.col("scored") | ~pl.col("in_conversation") | (pl.col("format") == "claude-hook")
    channels = (
        counts.filter(pl.col("channel").is_not_null(), ~pl.col("channel").is_in(UNNAMED))
        .group_by("channel")
        .agg(noise=pl.col("read").filter(costly).sum(), useful=pl.col("fate").is_in(["signal", "review"]).any())
        .filter(~pl.col("useful"), pl.col("noise") >= LEAST_NOISE)
        .sort(-pl.col("noise"), "channel")
    )
    # A cut applies to every log, and the failures of a command that is cut can no longer become lessons.
    shell_talks = (pl.col("tool") == "Bash") & pl.col("in_conversation")
    may_hide_failures = not counts.filter(shell_talks | (pl.col("role") == "failure")).is_empty()
    advice = []
    for channel, noise in channels.select("channel", "noise").iter_rows():
        if not channel.startswith(COMMAND):
            if not any(fnmatchcase(channel, pattern) for pattern in cut.tools):
                advice.append(Tuning(setting="tools", name=channel, noise=noise))
        elif not may_hide_failures and (command := channel.removeprefix(COMMAND)) not in cut.commands:
            advice.append(Tuning(setting="commands", name=command, noise=noise))
    return advice[:MOST_ADVISED]
