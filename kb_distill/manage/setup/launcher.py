"""How a scheduler or an agent starts kb-distill, with none of the shell's environment."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from kb_distill.settings import Settings, expanded

# What moves the settings, the model cache or our state; schedulers and agents do not inherit them.
LOCATING_VARIABLES = ("KB_DISTILL_CONFIG", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")
AGENT_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME")
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


class Launcher(NamedTuple):
    program: str
    variables: dict[str, str]

    def line(self, *arguments: str) -> str:
        """For a shell."""
        if sys.platform == "win32":  # its variables belong to the user, not to a shell; Git Bash eats backslashes
            return subprocess.list2cmdline([self.program.replace("\\", "/"), *arguments])
        assignments = [f"{name}={value}" for name, value in self.variables.items()]
        words = [self.program, *arguments]
        return shlex.join(["env", *assignments, *words] if assignments else words)


def for_agents() -> Launcher:
    program = shutil.which(sys.argv[0]) or sys.argv[0]  # on Windows, this adds `.exe`
    return Launcher(str(Path(program).absolute()), _paths_set(LOCATING_VARIABLES))


def for_scheduler(settings: Settings) -> Launcher:
    """An agent's CLI must also find its login, and perhaps `node`; a key's command must be found too."""
    program, variables = for_agents()
    needed = []
    if settings.agent:
        variables |= _paths_set(AGENT_HOMES)
        needed += [settings.agent, "node"]
    if settings.api_key_command:
        needed += settings.api_key_command.split()[:1]
    folders = [str(Path(found).absolute().parent) for name in needed if (found := shutil.which(name))]
    if folders:
        variables["PATH"] = os.pathsep.join(dict.fromkeys([*folders, *SYSTEM_PATH]))
    return Launcher(program, variables)


def _paths_set(names: tuple[str, ...]) -> dict[str, str]:
    return {name: str(expanded(os.environ[name]).absolute()) for name in names if os.environ.get(name)}
