"""Picks the back end that the settings name. None does anything costly before it is opened."""

from kb_distill.llm.agents.claude import Claude
from kb_distill.llm.agents.codex import Codex
from kb_distill.llm.backend import Backend
from kb_distill.llm.server import Server
from kb_distill.settings import Settings


def backend_for(settings: Settings) -> Backend:
    if settings.agent == "claude":
        return Claude(settings)
    if settings.agent == "codex":
        return Codex(settings)
    return Server(settings)
