"""`run` and `demo`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kb_distill import nights
from kb_distill.cli.distilling import Manner, Output, distil
from kb_distill.cli.options import AsJson, Filters, Out, Since
from kb_distill.cli.output import finish, show
from kb_distill.cli.recording import recorded
from kb_distill.settings import Settings, load_settings, user_folder

SAMPLE = Path(__file__).parent.parent / "sample"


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
    show_prompts: Annotated[bool, Option("--show-prompts", help="A dry run that prints what would be sent.")] = False,
    if_due: Annotated[bool, Option("--if-due", help="Do nothing if the last night has had its run.")] = False,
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
    manner = Manner(
        since=since,
        reprocess=reprocess,
        confirm_deletions=confirm_deletions,
        dry_run=dry_run or show_prompts,
        show_prompts=show_prompts,
    )
    output: Output = "text"
    if as_json:
        output = "json"
    elif quiet:
        output = "quiet"
    if if_due and not nights.is_due(settings, time.time()):
        return
    if manner.dry_run:
        problems = distil(settings, logs or [], manner, output)
    else:
        with recorded(settings, nightly=quiet or if_due) as problems:
            problems += distil(settings, logs or [], manner, output)
    finish([], problems)


def demo(
    out: Annotated[str | None, Option(metavar="DIR", help="Where to put the sample's notes.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run on the bundled sample, apart from your own notes and settings."""
    settings = Settings(out=out or str(user_folder("XDG_DATA_HOME", ".local/share") / "demo"))
    finish([], distil(settings, [str(SAMPLE)], Manner(), "json" if as_json else "text"))
    if not as_json:
        show(
            f"\nOpen {settings.folder / 'INDEX.md'}, or try:\n"
            f"  kb-distill recall upload limit --out {settings.folder}\n"
        )
