"""The LLMs that are at hand on this machine."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from kb_distill.errors import KbError
from kb_distill.llm.agents.program import find_program
from kb_distill.manage.setup import system
from kb_distill.manage.setup.settings_file import add_to_settings
from kb_distill.settings import Settings, settings_path

AGENTS = {"claude": ("Claude Code", "Anthropic"), "codex": ("Codex", "OpenAI")}
OPENAI_MODEL = "gpt-6-luna"
OLLAMA_PORT = 11434
MOST_LOCAL_MODELS = 3  # Ollama lists the newest first


class Offer(NamedTuple):
    label: str
    settings: dict[str, str]


def offers() -> list[Offer]:
    found = []
    for agent, (name, vendor) in AGENTS.items():
        if program := find_program(agent):
            label = f"{name} ({program}): goes to {vendor} or your provider, on your own quota and their terms"
            found.append(Offer(label, {"agent": agent, "agent_path": program}))
    if os.environ.get("OPENAI_API_KEY") and not os.environ.get("OPENAI_BASE_URL"):
        label = f"OpenAI's {OPENAI_MODEL}: billed to OPENAI_API_KEY, which is copied to {_key_file()} for nightly runs"
        found.append(Offer(label, {"model": OPENAI_MODEL, "api_key_file": str(_key_file())}))
    return found + _ollama()


def accept(offer: Offer, settings: Settings) -> None:
    if "api_key_file" in offer.settings:
        system.write(offer.settings["api_key_file"], os.environ["OPENAI_API_KEY"])
    add_to_settings(settings, {**offer.settings, "send_excerpts": True})


def _key_file() -> Path:
    return settings_path().with_name("openai.key")


def _ollama() -> list[Offer]:
    """Its own CLI is asked, so that no port is probed."""
    if not shutil.which("ollama"):
        return []
    try:
        rows = system.command("ollama", "list").splitlines()[1:]
    except KbError:
        return []
    names = [row.split()[0] for row in rows if row.strip()]
    local = [name for name in names if "embed" not in name and not name.endswith("cloud")]
    address = os.environ.get("OLLAMA_HOST") or "localhost"
    if "://" not in address:
        address = f"http://{address}" if ":" in address else f"http://{address}:{OLLAMA_PORT}"
    return [
        Offer(f"Ollama's {name}: goes only to {address}", {"model": name, "base_url": f"{address.rstrip('/')}/v1"})
        for name in local[:MOST_LOCAL_MODELS]
    ]
