"""`report`, `export` and `why`."""

import sys
import time
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from kb_distill import nights
from kb_distill.cli.opening import queried
from kb_distill.cli.options import AsJson, Out
from kb_distill.cli.output import show, show_json, warn
from kb_distill.errors import UsageError
from kb_distill.settings import load_settings


def report(
    out: Out = None,
    as_json: AsJson = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write the morning page, in one file.")] = None,
) -> None:
    """Show the signal rate, the funnel, the trend and what to tune."""
    from kb_distill.manage.overview import overview
    from kb_distill.text.templating import render

    # First, since the nights may have failed before there was a ledger.
    if trouble := nights.trouble(load_settings(out=out), time.time(), with_cause=True):
        if as_json:
            warn(trouble)
        else:
            show(f"{trouble}\n\n")
    with queried(out) as workspace:
        totals = overview(workspace)
        if html:
            from kb_distill.manage.page import morning_page

            html.expanduser().write_text(morning_page(workspace, totals, trouble), "utf-8")
            warn(f"Wrote the morning page to {html}.")
    if as_json:
        show_json([totals])
    else:
        show(render("report.txt", report=totals, with_llm=workspace.settings.names_llm))


def export(
    what: Annotated[Literal["observations", "claims"], Argument(help="Which records.")],
    out: Out = None,
    form: Annotated[Literal["jsonl", "csv", "parquet"], Option("--format", help="How to write them.")] = "jsonl",
) -> None:
    """Print the observations or the claims as JSON Lines, CSV or Parquet."""
    from kb_distill.claims.export import claim_rows, observation_rows
    from kb_distill.ledger import claims

    if form == "parquet" and sys.stdout.isatty():
        raise UsageError(f"Parquet is not text: send it to a file, as in `> {what}.parquet`.")
    with queried(out) as workspace:
        db = workspace.db
        if what == "observations":
            rows = observation_rows(db)
        else:
            rows = iter(claim_rows(db, claims.with_status(db, "active", "review", "superseded", "rejected")))
        if form == "jsonl":
            show_json(rows)
            return
        from kb_distill.manage.spreadsheet import SCHEMAS, write_csv, write_parquet

        write = write_csv if form == "csv" else write_parquet
        write(rows, SCHEMAS[what], sys.stdout.buffer)
        sys.stdout.flush()


def why(
    name: Annotated[str, Argument(metavar="ID", help="An id, a record's own id, or a note's path.")], out: Out = None
) -> None:
    """Show the trail of a claim, a note or an observation."""
    from kb_distill.manage.why import trail

    with queried(out) as workspace:
        show(trail(workspace, name))
