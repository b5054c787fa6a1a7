"""`run` and `demo`."""

import sys
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kb_distill.cli.options import AsJson, Filters, Out, Since
from kb_distill.cli.output import finish, show, show_json, warn
from kb_distill.errors import UsageError
from kb_distill.settings import Settings, load_settings, user_folder
from kb_distill.text.dates import moment

SAMPLE = Path(__file__).parent.parent / "sample.jsonl"


def run(
    logs: Annotated[list[str] | None, Argument(help="Files, folders or `-`; by default, the sources set.")] = None,
    out: Out = None,
    model: Annotated[str | None, Option(metavar="NAME", help="An LLM to read the logs and write the notes.")] = None,
    agent: Annotated[str | None, Option(metavar="NAME", help="`claude` or `codex`: use that CLI as the LLM.")] = None,
    base_url: Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible server.")] = None,
    max_calls: Annotated[int | None, Option(metavar="N", help="The most LLM requests, retries included.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", help="The most LLM tokens.")] = None,
    filters: Filters = None,
    since: Since = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask cluster to work on.")] = None,
    keep_all: Annotated[bool, Option("--keep-all", help="A curated log: all of it is signal.")] = False,
    reprocess: Annotated[bool, Option("--reprocess", help="Judge the stored observations again.")] = False,
    confirm_deletions: Annotated[bool, Option("--confirm-deletions", help="You did delete all those notes.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Change nothing; estimate the cost.")] = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print only trouble.")] = False,
    as_json: AsJson = False,
) -> None:
    """Distil what is pending."""
    settings = load_settings(
        out=out,
        model=model,
        agent=agent,
        base_url=base_url,
        max_calls=max_calls,
        max_tokens=max_tokens,
        filters=filters,
        since=since,
        scheduler=scheduler,
        keep_all=keep_all or None,
    )
    distil(settings, logs or [], reprocess, confirm_deletions, dry_run, "json" if as_json else "" if quiet else "text")


def demo(
    out: Annotated[str | None, Option(metavar="DIR", help="Where to put the sample's notes.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run on the bundled sample, apart from your own notes and settings."""
    settings = Settings(out=out or str(user_folder("XDG_DATA_HOME", ".local/share") / "demo"))
    distil(settings, [str(SAMPLE)], output="json" if as_json else "text")
    if not as_json:
        show(
            f"\nOpen {settings.folder / 'INDEX.md'}, or try:\n"
            f"  kb-distill recall upload limit --out {settings.folder}\n"
        )


def distil(
    settings: Settings,
    named: list[str],
    reprocess: bool = False,
    confirm_deletions: bool = False,
    dry_run: bool = False,
    output: str = "text",
) -> None:
    from kb_distill import pipeline
    from kb_distill.cli.progress import progress_bar
    from kb_distill.ledger import marks
    from kb_distill.logs.sources import find_logs
    from kb_distill.workspace import has_ledger, only_run, open_workspace, rehearse

    if settings.since:
        moment(settings.since)
    with ExitStack() as stack:
        logs, problems = find_logs(named, settings, stack)
        if not (logs or named or settings.sources or has_ledger(settings)):
            raise UsageError("There is nothing to read: name a log, or run `kb-distill init` to find yours.")
        if not dry_run:
            stack.enter_context(only_run(settings))
        workspace = stack.enter_context(rehearse(settings) if dry_run else open_workspace(settings, create=True))
        try:
            with progress_bar(workspace) if output and sys.stderr.isatty() else nullcontext():
                options = pipeline.Options(reprocess, "delete" if confirm_deletions else "refuse")
                report = pipeline.run(workspace, logs, options)
            if not dry_run and (turned := marks.marked(workspace.db, marks.TO_FORGET)):
                from kb_distill.manage.forget import forget_turned_private

                forget_turned_private(workspace, turned)
        finally:
            for warning in workspace.warnings:
                warn(warning)
    if output == "json":
        show_json([report])
    elif output:
        from kb_distill.text.templating import render

        show(render("run.txt", report=report, with_llm=settings.names_llm))
    finish([], problems + workspace.problems)
