"""`init`."""

from typing import Annotated

from typer import Option

from kb_distill.cli.options import Out, Since
from kb_distill.cli.output import finish, in_terminal, show
from kb_distill.errors import UsageError
from kb_distill.settings import Settings, load_settings, settings_path
from kb_distill.text.dates import moment


def init(
    out: Out = None,
    since: Since = None,
    apply: Annotated[
        bool, Option("--apply", help="Install the schedule, the brief's hook and the MCP server.")
    ] = False,
    hooks: Annotated[bool, Option("--hooks", help="With --apply: also the prompt and failure hooks.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take back what --apply installed.")] = False,
) -> None:
    """Find this machine's agent logs, write the settings, and set up the nightly run and the agents."""
    from kb_distill.manage.setup import applying

    if apply and undo:
        raise UsageError("Give --apply or --undo, not both.")
    if hooks and not apply:
        raise UsageError("--hooks goes with --apply.")
    settings = load_settings(out=out, since=since)
    if undo:
        finish([], applying.undo(settings, show))
        return
    found = _prepare(settings, since)
    settings = load_settings(out=out, since=since)  # the file has just changed
    if apply:
        finish([], applying.apply(settings, hooks, show))
    elif found and in_terminal():
        from kb_distill.cli.welcome import welcome

        welcome(settings)
    else:
        _show_steps(settings, set(found.values()))


def _prepare(settings: Settings, since: str | None) -> dict[str, str]:
    from kb_distill.logs.places import find_sources
    from kb_distill.manage.setup.settings_file import add_to_settings
    from kb_distill.models.hub import fetch_models
    from kb_distill.text.templating import render

    chosen = {"out": str(settings.folder)}
    if since:
        moment(since)  # refuses a wrong date before it is saved
        chosen["since"] = since
    found = find_sources()
    add_to_settings(settings, chosen, found)
    show(render("init-found.txt", found=found, settings_path=settings_path(), folder=settings.folder))
    fetch_models(settings.embedding_model)
    return found


def _show_steps(settings: Settings, agents: set[str]) -> None:
    from kb_distill.manage.setup import agents as agent_files
    from kb_distill.manage.setup import launcher, schedule
    from kb_distill.manage.setup.additions import TomlServer
    from kb_distill.text.templating import render

    ours = launcher.for_agents()
    server = TomlServer("", ours.program, ours.variables)
    nightly = schedule.by_hand(launcher.for_scheduler(settings))
    codex_hooks = agent_files.codex_hooks()
    show(render("init.txt", agents=agents, nightly=nightly, launcher=ours, server=server, codex_hooks=codex_hooks))
