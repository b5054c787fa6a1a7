"""Picks the back end that the settings name. None does anything costly before it is opened."""

from kb_distill.llm.backend import Backend
from kb_distill.llm.server import Server
from kb_distill.settings import Settings


def backend_for(settings: Settings) -> Backend:
    return Server(settings)
