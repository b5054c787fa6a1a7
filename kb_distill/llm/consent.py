"""The first release promised that the LLM never sees the logs. Its folders keep that until the user agrees."""

from kb_distill.ledger.database import get_meta, set_meta
from kb_distill.workspace import Workspace

NEEDS_CONSENT = "needs_consent"


def has_consent(workspace: Workspace) -> bool:
    chosen = workspace.settings.send_excerpts
    return not get_meta(workspace.db, NEEDS_CONSENT) if chosen is None else chosen


def give_consent(workspace: Workspace) -> None:
    set_meta(workspace.db, NEEDS_CONSENT, False)
