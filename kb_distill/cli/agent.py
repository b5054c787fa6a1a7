"""`recall`, `context`, `mcp`, `filter` and `capture`: the commands that agents run."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Search the notes by meaning and by exact words."""
    from kb_distill.agent import recall as search

    with queried(out) as workspace:
        text = " ".join(query).encode(errors="replace").decode()
        rows = search.recall(workspace, search.Query(text, most, project, tag, weak))
    if as_json:
        show_json([rows])
    else:
        from kb_distill.text.templating import render

        show(render("recall.txt", rows=rows))


def context(
    project: Project = None,
    budget: Annotated[
        int | None, Option(min=0, metavar="CHARS", help="The most characters.", show_default="4000")
    ] = None,
    rules: Annotated[Path | None, Option(metavar="FILE", help="Keep it as a marked block in this file.")] = None,
    out: Out = None,
) -> None:
    """Print the start-of-session brief."""
    hooks.context(out, project, budget, rules and rules.expanduser())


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
