"""`init` in a terminal: from the logs that were found to a first note."""

from pathlib import Path

import msgspec
import typer

from kb_distill.cli.distilling import Manner, distil
from kb_distill.cli.output import finish, show
from kb_distill.ledger import showcase
from kb_distill.llm import backlog
from kb_distill.llm.keys import has_key_setting
from kb_distill.manage.setup.offers import Offer, accept, offers
from kb_distill.settings import Settings, load_settings
from kb_distill.text.templating import render
from kb_distill.workspace import open_workspace

FIRST_TOKENS = 60_000  # a few minutes' work; the nights do the rest


def welcome(settings: Settings) -> None:
    if not typer.confirm("Read these logs now? Nothing leaves this machine.", default=True):
        show("Later, `kb-distill run` reads them, and `kb-distill init --apply` sets up the nightly run.\n")
        return
    problems = distil(msgspec.structs.replace(settings, model=None, agent=None), [], Manner())
    has_chosen = settings.names_llm or settings.base_url or has_key_setting(settings)
    if not has_chosen and (offer := _choose(settings)):
        accept(offer, settings)
        settings = load_settings(out=settings.out)
        first = msgspec.structs.replace(settings, max_tokens=min(settings.max_tokens, FIRST_TOKENS))
        show("\nSaved in the settings. The LLM now reads the newest conversations.\n")
        problems += distil(first, [], Manner())
    show(render("init-next.txt", note=_note_to_open(settings), folder=settings.folder))
    finish([], list(dict.fromkeys(problems)))


def _choose(settings: Settings) -> Offer | None:
    with open_workspace(settings) as workspace:
        tokens = backlog.backlog_tokens(workspace)
    if not tokens:
        return None
    choices = offers()
    first = min(tokens, settings.max_tokens, FIRST_TOKENS)
    nights = backlog.nights(tokens - first, settings)
    show(render("init-offer.txt", offers=choices, tokens=tokens, first=first, nights=nights, settings=settings))
    if not choices:
        return None
    by_number = {str(number): offer for number, offer in enumerate(choices, 1)}
    answer = ""
    while answer != "0" and answer not in by_number:
        answer = typer.prompt(f"Which (0 to {len(choices)})", default="0").strip()
    return by_number.get(answer)


def _note_to_open(settings: Settings) -> Path | None:
    with open_workspace(settings) as workspace:
        path = showcase.best_note(workspace.db)
    return settings.folder / path if path else None
