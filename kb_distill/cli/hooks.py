"""`capture`, `context` and `hook`, which agents run as hooks. Importing typer would take longer than all their work."""

import sys
import time
from pathlib import Path
from typing import Any

from kb_distill.agent import DEFAULT_BUDGET
from kb_distill.cli.output import sentence, show, warn
from kb_distill.settings import load_settings

OPTIONS = {"capture": ("out", "filters"), "context": ("out", "project", "budget", "prompt"), "hook": ("out",)}
PAYLOAD_WAIT = 2.0  # seconds
GLANCE = 0.01  # seconds. An agent writes its payload while Python starts, and a script's idle pipe must cost little.


def run_quickly(arguments: list[str]) -> bool:
    """Runs a plain call of these commands. Help, and any other call, is left to the full command line."""
    command, *rest = arguments or [""]
    if command not in OPTIONS or "--help" in rest:
        return False
    given = _options(rest, OPTIONS[command])
    if command == "context":
        if given is None or not given.get("budget", "0").isdecimal():
            return _answer_despite_options(rest)
        budget = int(given.get("budget", DEFAULT_BUDGET))
        context(given.get("out"), given.get("project"), budget, prompt=given.get("prompt"))
    elif given is None:  # not exit code 2, which tells an agent to block
        warn(f"Nothing was done: `{command}` takes only {' and '.join(f'--{name}' for name in OPTIONS[command])}.")
    elif command == "capture":
        capture(given.get("out"), given.get("filters"))
    else:
        hook(given.get("out"))
    return True


def _answer_despite_options(arguments: list[str]) -> bool:
    """A usage error's exit code would block the prompt. In a hook, `--prompt` takes its text from the payload."""
    from kb_distill.cli.payload import read_payload

    payload = None if "--rules" in " ".join(arguments) else read_payload(GLANCE)
    if not payload:
        return False
    given = _options([argument for argument in arguments if argument != "--prompt"], ("out", "project"))
    if given is None:
        warn("No notes were given: see `kb-distill context --help` for its options.")
    else:
        _answer(payload, given.get("out"), given.get("project"), DEFAULT_BUDGET, as_json=True)
    return True


def _options(arguments: list[str], known: tuple[str, ...]) -> dict[str, str] | None:
    """None unless each is one of the known options, with its value."""
    given, rest = {}, iter(arguments)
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

        capture_payloads(
            sys.stdin.buffer.read().decode("utf-8-sig", errors="replace"), load_settings(out=out, filters=filters)
        )
    except Exception as error:  # whatever happens, the agent goes on
        warn(f"Not captured: {sentence(error)}")


def hook(out: str | None) -> None:
    from kb_distill.cli.payload import read_payload

    if payload := read_payload(PAYLOAD_WAIT):
        _answer(payload, out, None, DEFAULT_BUDGET, as_json=True)
    else:
        warn("`hook` found no hook payload on standard input.")


def _answer(payload: dict[str, Any], out: str | None, project: str | None, budget: int, as_json: bool) -> None:
    try:
        from kb_distill.agent.hook import EVENTS, answer, reply
        from kb_distill.vault.sync import open_current
        from kb_distill.workspace import has_ledger

        settings = load_settings(out=out)
        if payload["hook_event_name"] in EVENTS and has_ledger(settings):
            with open_current(settings) as workspace:
                text = answer(workspace, payload, project, budget)
            if text:
                show(reply(payload, text) if as_json else text)
    except Exception as error:  # whatever happens, the agent goes on
        warn(f"No notes were given: {sentence(error)}")


def context(
    out: str | None, project: str | None, budget: int, prompt: str | None = None, rules: Path | None = None
) -> None:
    """Installed as the hook of a prompt or a command, it answers that rather than print the whole brief each time."""
    from kb_distill.cli.payload import read_payload

    payload = None if rules or prompt not in (None, "", "-") else read_payload(GLANCE)
    if payload and payload["hook_event_name"] in ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure"):
        _answer(payload, out, project, budget, as_json=payload["hook_event_name"] != "UserPromptSubmit")
        return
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

            text = for_prompt(workspace, Occasion(project), prompt.encode(errors="replace").decode(), budget)
    for problem in workspace.problems:
        warn(problem)
    if rules:
        from kb_distill.agent.rules_file import update_block

        update_block(rules, text)
    else:
        show(text)
