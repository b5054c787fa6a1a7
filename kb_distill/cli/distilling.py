"""Opens the folder for a run, starts the pipeline, and prints its report."""

import sys
from contextlib import ExitStack, nullcontext
from typing import TYPE_CHECKING, Literal, NamedTuple

import typer

from kb_distill.cli.output import in_terminal, show, show_json, warn
from kb_distill.errors import UsageError
from kb_distill.settings import Settings
from kb_distill.text.dates import moment

if TYPE_CHECKING:
    from kb_distill.llm.session import Session
    from kb_distill.logs.sources import Log
    from kb_distill.report import RunReport
    from kb_distill.workspace import Workspace

Output = Literal["text", "json", "quiet"]


class Manner(NamedTuple):
    reprocess: bool = False
    confirm_deletions: bool = False
    dry_run: bool = False
    show_prompts: bool = False
    since: str | None = None


def distil(settings: Settings, named: list[str], manner: Manner, output: Output = "text") -> list[str]:
    """Returns the problems that are left for the next run."""
    from kb_distill.llm.consent import give_consent
    from kb_distill.logs.sources import find_logs
    from kb_distill.workspace import has_ledger, only_run, open_workspace, rehearse

    if settings.since:
        moment(settings.since)  # refuses a wrong date before anything is written
    with ExitStack() as stack:
        logs, problems = find_logs(named, settings, stack)
        if not (logs or named or settings.sources or has_ledger(settings)):
            raise UsageError("There is nothing to read: name a log, or run `kb-distill init` to find yours.")
        if not manner.dry_run:
            stack.enter_context(only_run(settings))
        opened = rehearse(settings) if manner.dry_run else open_workspace(settings, create=True)
        workspace = stack.enter_context(opened)
        if manner.show_prompts:
            give_consent(workspace)  # in the rehearsal's copy alone, so that the user can see what they are asked about
        report = _run(workspace, logs, manner, output)
        if report.needs_consent and output == "text" and _agrees(workspace):
            give_consent(workspace)
            _run(workspace, [], Manner(), output)
    return problems + workspace.problems


def _run(workspace: "Workspace", logs: list["Log"], manner: Manner, output: Output) -> "RunReport":
    from kb_distill import pipeline
    from kb_distill.cli.progress import progress_bar
    from kb_distill.ledger import marks
    from kb_distill.ledger.database import get_meta
    from kb_distill.vault.sharing.erasing import FORGOTTEN_ELSEWHERE

    llm = _session(workspace) if workspace.settings.names_llm else None
    options = pipeline.Options(
        reprocess=manner.reprocess, vanished="delete" if manner.confirm_deletions else "refuse", since=manner.since
    )
    try:
        with progress_bar(workspace) if output != "quiet" and sys.stderr.isatty() else nullcontext():
            report = pipeline.run(workspace, logs, options, llm)
        if not manner.dry_run and (turned := marks.marked(workspace.db, marks.TO_FORGET)):
            from kb_distill.manage.forget import forget_turned_private

            forget_turned_private(workspace, turned)
        if not manner.dry_run and get_meta(workspace.db, FORGOTTEN_ELSEWHERE):
            from kb_distill.manage.forget import forget_as_elsewhere

            forget_as_elsewhere(workspace)
    finally:
        for warning in workspace.warnings:
            warn(warning)
        workspace.warnings.clear()
    if llm and manner.show_prompts:
        for number, request in enumerate(llm.unsent, 1):
            show(f"===== Request {number} =====\n{request.instructions}\n{request.material}\n")
    _print(workspace, report, output)
    return report


def _session(workspace: "Workspace") -> "Session":
    from kb_distill.llm.backends import backend_for
    from kb_distill.llm.session import Session

    return Session(workspace, backend_for(workspace.settings))


def _print(workspace: "Workspace", report: "RunReport", output: Output) -> None:
    if output == "json":
        show_json([report])
    elif output == "text":
        from kb_distill.text.templating import render

        show(render("run.txt", report=report, with_llm=workspace.settings.names_llm))
    if report.needs_consent and output != "text" and workspace.settings.send_excerpts is None:
        warn(
            f"The LLM was sent nothing. It now reads redacted excerpts of your conversations, about "
            f"{report.backlog_tokens:,} tokens for what waits; to agree, put `send_excerpts = true` in the settings."
        )


def _agrees(workspace: "Workspace") -> bool:
    may_ask = workspace.settings.send_excerpts is None and not workspace.rehearsal
    return may_ask and in_terminal() and typer.confirm("Send excerpts from now on?")
