"""Where a server's API key comes from."""

import os
import shlex
import subprocess

from kb_distill.errors import UsageError
from kb_distill.llm.backend import UnavailableError
from kb_distill.settings import Settings, expanded

COMMAND_WAIT = 60  # seconds


def has_key_setting(settings: Settings) -> bool:
    return bool(settings.api_key or settings.api_key_file or settings.api_key_command)


def api_key(settings: Settings, from_environment: bool) -> str:
    """The key, or nothing: a local server needs none."""
    try:
        if settings.api_key:
            key = settings.api_key
        elif settings.api_key_file:
            key = expanded(settings.api_key_file).read_text("utf-8-sig")
        elif settings.api_key_command:
            key = _output_of(settings.api_key_command)
        else:
            key = os.environ.get("OPENAI_API_KEY", "") if from_environment else ""
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        origin = settings.api_key_file or "api_key_command"
        raise UnavailableError(f"Cannot get the API key from {origin} ({type(error).__name__}).") from None
    key = key.strip().partition("\n")[0].strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError("The API key holds characters that no key has.")
    return key


def _output_of(command: str) -> str:
    words: str | list[str] = command  # Windows splits a command line itself, and its paths hold backslashes
    if os.name != "nt":
        words = [os.path.expanduser(word) for word in shlex.split(command)]  # noqa: PTH111
    return subprocess.run(words, capture_output=True, encoding="utf-8", check=True, timeout=COMMAND_WAIT).stdout
