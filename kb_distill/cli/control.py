"""`review`, `forget` and `restore`."""

import sys
from collections.abc import Iterable
from typing import Annotated

import typer
from typer import Argument, Option

from kb_distill.cli.opening import changed
from kb_distill.cli.options import AsJson, Out
from kb_distill.cli.output import in_terminal, show, show_json, warn
from kb_distill.errors import UsageError
from kb_distill.records.claims import Claim
from kb_distill.workspace import Workspace, only_run

KEYS = "[y] yes  [n] no  [e] edit  [s] skip  [q] quit "


def review(
    accept: Annotated[list[str] | None, Option(metavar="ID", help="Accept a claim. May be repeated.")] = None,
    reject: Annotated[list[str] | None, Option(metavar="ID", help="Reject a claim. May be repeated.")] = None,
    text: Annotated[str | None, Option(help="The corrected wording of the one claim accepted.")] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Decide on the queued claims: with single keys in a terminal, or by flags."""
    from kb_distill.claims.export import claim_rows
    from kb_distill.claims.queue import queued
    from kb_distill.manage import review as reviewing

    if text is not None and (len(accept or []) != 1 or not text.strip()):
        raise UsageError("--text needs a wording, and exactly one --accept.")
    with changed(out) as workspace:
        if accept or reject:
            reviewing.review(workspace, accept or [], reject or [], text)
        items = queued(workspace.db, workspace.settings.review_limit)
        if as_json:
            show_json([claim_rows(workspace.db, [item.claim for item in items])])
        elif accept or reject or not items:
            show(f"{len(items) or 'Nothing'} waiting.\n")
        else:
            for number, item in enumerate(items, 1):
                show(reviewing.shown_item(workspace, item, number, len(items)))
                if in_terminal() and not _ask(workspace, item.claim.id, item.claim.text):
                    break


def _ask(workspace: Workspace, claim_id: str, text: str) -> bool:
    """Returns whether to go on."""
    from kb_distill.manage import review as reviewing

    show(KEYS)
    while (key := typer.getchar().lower()) not in ("y", "n", "e", "s", "q"):
        pass
    show(f"{key}\n")
    if key == "n":
        reviewing.review(workspace, accept=[], reject=[claim_id])
    elif key in ("y", "e"):
        reviewing.review(workspace, accept=[claim_id], reject=[], corrected=_edited(text) if key == "e" else None)
    return key != "q"


def _edited(text: str) -> str:
    import readline

    readline.set_startup_hook(lambda: readline.insert_text(text))
    return input("> ").strip() or text


def forget(
    targets: Annotated[list[str], Argument(help="Ids, notes' paths, or phrases in quotes.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
    out: Out = None,
) -> None:
    """Preview, then remove knowledge for good."""
    from kb_distill.manage import forget as forgetting

    with changed(out) as workspace, only_run(workspace.settings):
        plan = forgetting.plan(workspace, targets)
        show(_listed(plan.claims))
        extent = f"{len(plan.claims)} claim(s) and the text of {len(plan.observations)} observation(s)"
        if forgetting.is_empty(workspace, plan):
            show("Nothing matches.\n")
        elif yes or (sys.stdin.isatty() and typer.confirm(f"Forget {extent} for good?")):
            forgetting.forget(workspace, plan)
            show(f"Forgot {extent}. Other machines do so at their next run. {forgetting.HISTORY_STAYS}\n")
        else:
            show(f"Nothing was removed. With --yes this forgets {extent}.\n")
            return
        workspace.warnings += forgetting.leftovers(workspace, plan)


def restore(
    names: Annotated[
        list[str] | None, Argument(metavar="[ID]...", help="Claims, or a deleted note's id or path.")
    ] = None,
    missing: Annotated[bool, Option("--missing", help="Write again the notes whose files have vanished.")] = False,
    out: Out = None,
) -> None:
    """Bring back what was deleted, superseded, merged or judged again. With no argument, list it."""
    from kb_distill.manage import review as reviewing

    with changed(out, edits_first=not missing) as workspace:
        if names or missing:
            restored = reviewing.restore(workspace, names or [], missing)
            show(f"Restored {len(restored)} claim(s); wrote {len(workspace.written)} note(s).\n")
        elif gone := reviewing.gone(workspace):
            show(_listed(gone))
            warn("`kb-distill restore ID` brings one back.")
        else:
            show("Nothing to restore.\n")


def _listed(claims: Iterable[Claim]) -> str:
    return "".join(f"{claim.id}  {claim.status:<10}  {claim.text}\n" for claim in claims)
