"""`init --apply` and `init --undo`. Each returns its problems."""

import time
from collections.abc import Callable
from importlib.util import find_spec

from kb_distill import nights
from kb_distill.llm.keys import has_key_setting
from kb_distill.manage.setup import agents, launcher, schedule
from kb_distill.manage.setup.additions import Addition, CronLine, Hook
from kb_distill.manage.setup.installer import Installer
from kb_distill.settings import Settings

Tell = Callable[[str], None]


def apply(settings: Settings, with_hooks: bool, tell: Tell) -> list[str]:
    installer = Installer(tell)
    earlier = list(installer.journal.additions)
    with_hooks = with_hooks or any(isinstance(each, Hook) and each.event != "SessionStart" for each in earlier)
    with_server = find_spec("mcp") is not None
    nightly = _schedule(settings, earlier, tell)
    for_agents = launcher.for_agents()
    installer.bring_to(
        [
            *nightly,
            *agents.for_claude(for_agents, with_server, with_hooks),
            *agents.for_codex(for_agents, with_server, with_hooks),
        ]
    )
    if nightly:
        record = nights.load(settings) or nights.Nights(ended=0)
        record.ended = time.time()
        nights.save(settings, record)
    if any(isinstance(each, CronLine) for each in nightly):
        hour = f"{nights.HOUR:02}:{nights.MINUTE}"
        tell(f"cron calls it hourly to catch up after sleep; with --if-due, only the first call after {hour} runs.\n")
    if settings.model and not (settings.agent or settings.base_url or has_key_setting(settings)):
        tell("A nightly run will not see OPENAI_API_KEY: put api_key_file or api_key_command in the settings.\n")
    if not with_server:
        tell("The MCP server was left out: install kb-distill with its `mcp` extra, and apply again.\n")
    if any(each.path == str(agents.codex_hooks()) for each in installer.journal.additions):
        tell("Codex runs a new hook only once you have trusted it: start `codex`, and accept it there or in /hooks.\n")
    tell("`kb-distill init --undo` takes this back.\n")
    return installer.problems


def undo(settings: Settings, tell: Tell) -> list[str]:
    installer = Installer(tell)
    if not installer.journal.additions:
        tell("`init --apply` has added nothing.\n")
    installer.bring_to([])
    nights.expect_none(settings)
    tell(f"Your settings, and the notes in {settings.folder}, stay.\n")
    return installer.problems


def _schedule(settings: Settings, earlier: list[Addition], tell: Tell) -> list[Addition]:
    ours = {each.line for each in earlier if isinstance(each, CronLine)}
    if schedule.runs_in_crontab() - ours:
        tell("Your crontab already runs kb-distill. For a schedule that catches up, delete that and apply again.\n")
        return []
    nightly = launcher.for_scheduler(settings)
    additions = schedule.for_this_machine(nightly)
    if not additions:
        tell(f"No schedule was installed. {schedule.by_hand(nightly)}\n\n")
    return additions
