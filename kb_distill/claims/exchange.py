"""The entries of a conversation around a piece of evidence."""

from kb_distill.ledger import entries
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Statement
from kb_distill.records.excerpts import Entry


def around(db: Ledger, statement: Statement) -> list[Entry]:
    """Its observation's entries, with the one before and the one after. Empty once the excerpt has expired."""
    own = entries.of_observations(db, [statement.observation])
    if not own or own[0].saved:
        return own
    conversation = entries.of_conversation(db, own[0].project, own[0].conversation)
    first = conversation.index(own[0])
    return conversation[max(0, first - 1) : first + len(own) + 1]
