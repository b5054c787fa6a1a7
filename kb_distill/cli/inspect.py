"""`report`, `export` and `why`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from kb_distill.cli.opening import queried
from kb_distill.cli.options import AsJson, Out
from kb_distill.cli.output import show, show_json


def report(
    out: Out = None,
    as_json: AsJson = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write one self-contained page.")] = None,
) -> None:
    """Show the signal rate, the funnel, the trend and what to tune."""
    from kb_distill.report import overall
    from kb_distill.text.templating import render

    with queried(out) as workspace:
        totals = overall(workspace.db)
        if html:
            from kb_distill.manage.charts import html_report

            html.expanduser().write_text(html_report(workspace, totals), "utf-8")
    if as_json:
        show_json([totals])
    else:
        show(render("report.txt", report=totals))


def export(
    what: Annotated[Literal["observations", "claims"], Argument(help="Which records.")], out: Out = None
) -> None:
    """Print the observations or the claims as JSON Lines."""
    from kb_distill.claims.export import claim_rows, observation_rows
    from kb_distill.ledger import claims

    with queried(out) as workspace:
        if what == "observations":
            show_json(observation_rows(workspace.db))
        else:
            show_json(
                claim_rows(workspace.db, claims.with_status(workspace.db, "active", "review", "superseded", "rejected"))
            )


def why(
    name: Annotated[str, Argument(metavar="ID", help="An id, a record's own id, or a note's path.")], out: Out = None
) -> None:
    """Show the trail of a claim, a note or an observation."""
    from kb_distill.manage.why import trail

    with queried(out) as workspace:
        show(trail(workspace, name))
