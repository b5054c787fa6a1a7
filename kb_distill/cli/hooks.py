"""`capture`, `context` and `hook`, which agents run as hooks. Importing typer would take longer than all their work."""

import sys
import time
from pathlib import Path

from kb_distill.agent import DEFAULT_BUDGET
from kb_distill.cli.output import sentence, show, warn
from kb_distill.settings import load_settings

OPTIONS = {"capture": ("out", "filters"), "context": ("out", "project", "budget", "prompt"), "hook": ("out",)}


def run_quickly(arguments: list[str]) -> bool:
    """Runs a plain call of these commands. Help, and any other call, is left to the full command line."""
    command, *rest = arguments or [""]
    if command not in OPTIONS or "--help" in rest:
        return False
    given = _options(rest, OPTIONS[command])
    if command == "context":
        if given is None or not given.get("budget", "0").isdecimal():
            return False
        budget = int(given.get("budget", DEFAULT_BUDGET))
        context(given.get("out"), given.get("project"), budget, prompt=given.get("prompt"))
    elif given is None:  # not exit code 2, which tells an agent to block
        warn(f"Nothing was done: `{command}` takes only {' and '.join(f'--{name}' for name in OPTIONS[command])}.")
    elif command == "capture":
        capture(given.get("out"), given.get("filters"))
    else:
        hook(given.get("out"))
    return True


def _options(arguments: list[str], known: tuple[str, ...]) -> dict[str, str] | None:
    """None unless each is one of the known options, with its value."""
    given = {}
    rest = iter(arguments)
    for argument in rest:
        name, equals, attached = argument.removeprefix("--").partition("=")
        value = attached if equals else next(rest, None)
        if not argument.startswith("--") or name not in known or value is None:
            return None
        given[name] = value
    return given


def capture(out: str | None, filters: str | None) -> None:
    try:
        from kb_distill.agent.capture import capture_payloads

        payloads = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
        capture_payloads(payloads, load_settings(out=out, filters=filters))
    except Exception as error:  # whatever happens, the agent goes on
        warn(f"Not captured: {sentence(error)}")


def hook(out: str | None) -> None:
    try:
        from kb_distill.agent.hook import EVENTS, answer, reply
        from kb_distill.cli.payload import read_payload
        from kb_distill.vault.sync import open_current
        from kb_distill.workspace import has_ledger

        payload = read_payload()
        settings = load_settings(out=out)
        if payload is None:
            warn("`hook` found no hook payload on standard input.")
        elif payload["hook_event_name"] in EVENTS and has_ledger(settings):
            with open_current(settings) as workspace:
                text = answer(workspace, payload)
            if text:
                show(reply(payload, text))
    except Exception as error:  # whatever happens, the agent goes on
        warn(f"No notes were given: {sentence(error)}")


def context(
    out: str | None, project: str | None, budget: int, prompt: str | None = None, rules: Path | None = None
) -> None:
    """It never reads standard input, which may belong to a script's loop."""
    from kb_distill.vault.sync import open_current
    from kb_distill.workspace import has_ledger

    settings = load_settings(out=out)
    if not rules and not has_ledger(settings):
        from kb_distill import nights

        if prompt is None and (trouble := nights.trouble(settings, time.time())):  # no night got as far as a ledger
            show(f"{trouble}\n"[:budget])
        return
    with open_current(settings) as workspace:
        if prompt is None:
            from kb_distill.agent.brief import brief

            text = brief(workspace, project, budget, with_trouble=not rules)
        else:
            from kb_distill.agent.reminders import Occasion, for_prompt

            text = for_prompt(workspace, Occasion(place=project), prompt.encode(errors="replace").decode(), budget)
    for problem in workspace.problems:
        warn(problem)
    if rules:
        from kb_distill.agent.rules_file import update_block

        update_block(rules, text)
    else:
        show(text)
