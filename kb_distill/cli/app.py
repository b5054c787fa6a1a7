"""The commands. Each imports what it needs when it runs, so that none pays for another's libraries."""

from typing import Annotated

import typer

from kb_distill import __version__
from kb_distill.cli import agent, control, inspect, running, setup

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def about(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Distils AI coding agents' logs into a small folder of markdown notes."""


for command in (
    running.run,
    running.demo,
    setup.init,
    inspect.report,
    inspect.export,
    inspect.why,
    control.review,
    control.forget,
    control.restore,
    agent.context,
    agent.hook,
    agent.mcp,
    agent.capture,
):
    app.command()(command)
app.command("filter")(agent.filter_lines)
app.command(context_settings={"ignore_unknown_options": True})(agent.recall)  # a query may be a flag
