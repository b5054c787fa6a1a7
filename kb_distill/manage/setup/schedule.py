"""The nightly run, for whichever scheduler this machine has. Each catches up after sleep."""

import os
import plistlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

from kb_distill.errors import KbError
from kb_distill.manage.setup import system
from kb_distill.manage.setup.additions import CRONTAB, NAME, Addition, CronLine, Unit
from kb_distill.manage.setup.launcher import Launcher
from kb_distill.nights import HOUR, MINUTE
from kb_distill.settings import user_folder
from kb_distill.text.templating import render

RUN = ("run", "--quiet")
CRON_RUN = re.compile(rf"(?m)^\s*[^#\s].*{NAME}\S* run\b.*$")


def for_this_machine(launcher: Launcher) -> list[Addition]:
    if shutil.which("launchctl"):
        return _launchd(launcher)
    if _has_systemd():
        return _systemd(launcher)
    if shutil.which("crontab"):
        # cron skips what falls due in sleep, so it asks each hour
        return [CronLine(CRONTAB, f"{MINUTE} * * * * {_for_cron(launcher.line(*RUN, '--if-due'))}")]
    return []


def runs_in_crontab() -> set[str]:
    """The lines that start a run, whoever wrote them."""
    if not shutil.which("crontab"):
        return set()
    try:
        return set(CRON_RUN.findall(system.read(CRONTAB) or ""))
    except (KbError, ValueError):  # an account that may not use cron can still use systemd
        return set()


def by_hand(launcher: Launcher) -> str:
    """What to tell a user who sets it up themselves."""
    if sys.platform == "win32":
        hourly = subprocess.list2cmdline([launcher.program, *RUN, "--if-due"])
        task = ["schtasks", "/Create", "/F", "/TN", NAME, "/SC", "HOURLY", "/TR", hourly]
        return f"To distil every night, run this in the Command Prompt:\n\n{subprocess.list2cmdline(task)}"
    line = f"{MINUTE} {HOUR} * * * {_for_cron(launcher.line(*RUN))}"
    return f"To distil every night, add this line with `crontab -e`:\n\n{line}"


def _for_cron(line: str) -> str:
    return line.replace("%", "\\%")


def _has_systemd() -> bool:
    try:
        system.command("systemctl", "--user", "show-environment")  # containers have the program, but no manager
    except (KbError, ValueError):
        return False
    return True


def _systemd(launcher: Launcher) -> list[Addition]:
    folder = user_folder("XDG_CONFIG_HOME", ".config").with_name("systemd") / "user"
    service = render(
        "systemd.service",
        program=_for_systemd(launcher.program),
        arguments=" ".join(RUN),
        assignments=[_for_systemd(f"{name}={value}") for name, value in launcher.variables.items()],
    )
    systemctl = ("systemctl", "--user")
    timer = Unit(
        str(folder / f"{NAME}.timer"),
        render("systemd.timer", hour=HOUR, minute=MINUTE),
        start=((*systemctl, "daemon-reload"), (*systemctl, "enable", "--now", f"{NAME}.timer")),
        stop=((*systemctl, "disable", "--now", f"{NAME}.timer"),),
    )
    return [Unit(str(folder / f"{NAME}.service"), service, start=((*systemctl, "daemon-reload"),)), timer]


def _for_systemd(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"'


def _launchd(launcher: Launcher) -> list[Addition]:
    path = str(Path.home() / "Library/LaunchAgents" / f"{NAME}.plist")
    job = {
        "Label": NAME,
        "ProgramArguments": [launcher.program, *RUN],
        "EnvironmentVariables": launcher.variables,
        "StartCalendarInterval": {"Hour": HOUR, "Minute": MINUTE},
    }
    domain = f"gui/{os.getuid()}"
    start = ("launchctl", "bootstrap", domain, path)
    stop = ("launchctl", "bootout", domain, path)
    return [Unit(path, plistlib.dumps(job).decode(), start=(start,), stop=(stop,))]
