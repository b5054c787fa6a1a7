"""What the work that awaits the LLM will cost, estimated from the ledger with no prompt built."""

from math import ceil

from kb_distill.ledger import claims, entries
from kb_distill.settings import Settings
from kb_distill.workspace import Workspace

# From runs on real conversations with a strong stand-in model, rounded up. Each covers both request and reply.
BYTE = 0.47  # tokens for a byte of excerpt, in both stages
NOTE = 400  # tokens for a note that awaits the LLM
CALL = 1_000  # tokens for the instructions
TYPICAL_CALL = 10_000  # tokens


def backlog_tokens(workspace: Workspace) -> int:
    unread = [item for item in entries.unread(workspace.db) if workspace.settings.may_send(item.project)]
    projects = {item.project for item in unread}
    reading = BYTE * sum(item.size for item in unread)
    instructions = 2 * CALL * len(projects)  # at least one call in each stage
    writing = NOTE * len(claims.notes_unsynthesized(workspace.db))
    return round(reading + instructions + writing)


def nights(tokens: int, settings: Settings) -> int:
    nightly = min(settings.max_tokens, settings.max_calls * TYPICAL_CALL)
    return ceil(tokens / nightly) if nightly else 0
