"""`recall`, `context`, `hook`, `mcp`, `filter` and `capture`: the commands that agents run."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kb_distill.agent import DEFAULT_BUDGET
from kb_distill.cli import hooks
from kb_distill.cli.opening import queried
from kb_distill.cli.options import AsJson, Filters, Out, Project
from kb_distill.cli.output import show, show_json, warn
from kb_distill.errors import UsageError
from kb_distill.settings import load_settings


def recall(
    query: Annotated[list[str], Argument(help="Words, an identifier or a question.")],
    most: Annotated[int, Option("-k", min=1, metavar="N", help="How many claims.")] = 5,
    project: Project = None,
    tag: Annotated[str | None, Option(metavar="TAG", help="Only notes with this tag.")] = None,
    weak: Annotated[bool, Option("--all", help="Also search the weak claims.")] = False,
    logs: Annotated[bool, Option("--logs", help="Also search what was said in the logs, by its words.")] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Search the notes by meaning and by exact words."""
    from kb_distill.agent import answers
    from kb_distill.agent.recall import Query

    text = " ".join(query).encode(errors="replace").decode()
    asked = Query(text, most=most, project=project, tag=tag, weak=weak, logs=logs)
    with queried(out) as workspace:
        if as_json:
            show_json([answers.as_rows(workspace, asked)])
        elif found := answers.as_text(workspace, asked):
            show(found)
        elif sys.stderr.isatty():  # an agent or a script gets no output at all
            warn("Nothing relevant." if logs else "Nothing relevant in the notes; --logs also searches what was said.")


def context(
    project: Project = None,
    budget: Annotated[int, Option(min=0, metavar="CHARS", help="The most characters.")] = DEFAULT_BUDGET,
    prompt: Annotated[str | None, Option(metavar="TEXT", help="Only the few claims that bear on this, if any.")] = None,
    rules: Annotated[Path | None, Option(metavar="FILE", help="Keep it as a marked block in this file.")] = None,
    out: Out = None,
) -> None:
    """Print the start-of-session brief."""
    if rules and prompt is not None:
        raise UsageError("--rules keeps the whole brief, so it does not go with --prompt.")
    hooks.context(out, project, budget, prompt=prompt, rules=rules.expanduser() if rules else None)


def hook(out: Out = None) -> None:
    """As an agent's hook, give the claims that bear on a prompt, or the lesson for a failed command."""
    hooks.hook(out)


def mcp(out: Out = None) -> None:
    """Serve the notes to an agent over MCP, on standard input and output."""
    settings = load_settings(out=out)
    try:
        from kb_distill.agent.mcp_server import make_server
    except ModuleNotFoundError:
        raise UsageError("The MCP server needs the `mcp` extra: install kb-distill[mcp].") from None
    make_server(settings).run()


def filter_lines(filters: Filters = None, out: Out = None) -> None:
    """Pass on, redacted, the JSON lines that the capture filters let through."""
    from kb_distill.agent.pipe import passing_lines

    for line in passing_lines(sys.stdin.buffer, load_settings(out=out, filters=filters), warn):
        sys.stdout.buffer.write(line)
        sys.stdout.flush()


def capture(filters: Filters = None, out: Out = None) -> None:
    """As an agent's hook, log the payload on standard input if it passes the filters."""
    hooks.capture(out, filters)
