"""`capture` and `context`, which agents run as hooks. Importing typer would take longer than all their work."""

import sys
from pathlib import Path

from kb_distill.cli.output import sentence, show, warn
from kb_distill.settings import load_settings

OPTIONS = {"capture": ("out", "filters"), "context": ("out", "project", "budget")}


def run_quickly(arguments: list[str]) -> bool:
    """Runs a plain call of either command. Help, and any other call, is left to the full command line."""
    command, *rest = arguments or [""]
    if command not in OPTIONS or "--help" in rest:
        return False
    words = [part for word in rest for part in (word.split("=", 1) if word.startswith("--") else [word])]
    given = {name.removeprefix("--"): value for name, value in zip(words[::2], words[1::2], strict=False)}
    plain = len(words) == 2 * len(given) and given.keys() <= set(OPTIONS[command])
    if command == "capture":
        if plain:
            capture(given.get("out"), given.get("filters"))
        else:  # not exit code 2, which tells an agent to block
            warn("Nothing was captured: `capture` takes only --out DIR and --filters PROFILE.")
        return True
    if not plain or not given.get("budget", "0").isdecimal():
        return False
    context(given.get("out"), given.get("project"), int(given["budget"]) if "budget" in given else None, None)
    return True


def capture(out: str | None, filters: str | None) -> None:
    try:
        from kb_distill.agent.capture import capture_payloads

        capture_payloads(
            sys.stdin.buffer.read().decode("utf-8-sig", errors="replace"), load_settings(out=out, filters=filters)
        )
    except Exception as error:  # whatever happens, the agent goes on
        warn(f"Not captured: {sentence(error)}")


def context(out: str | None, project: str | None, budget: int | None, rules: Path | None) -> None:
    from kb_distill.agent.brief import DEFAULT_BUDGET, brief
    from kb_distill.vault.sync import open_current
    from kb_distill.workspace import has_ledger

    settings = load_settings(out=out)
    if not rules and not has_ledger(settings):
        return  # a hook installed before the first run
    with open_current(settings) as workspace:
        text = brief(workspace, project, DEFAULT_BUDGET if budget is None else budget, with_trouble=not rules)
    for problem in workspace.problems:
        warn(problem)
    if rules:
        from kb_distill.agent.rules_file import update_block

        update_block(rules, text)
    else:
        show(text)
