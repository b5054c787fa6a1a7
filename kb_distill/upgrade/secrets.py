"""Redacts again what an older release stored, which knew fewer secrets."""

from kb_distill.filters.redact import apart_from_project, fingerprints, secrets_in
from kb_distill.filters.secrets.known import Known
from kb_distill.filters.secrets.spans import Span
from kb_distill.intake.scrubbing import scrub, warn_of_secrets
from kb_distill.ledger import observations, withheld
from kb_distill.workspace import Workspace


def redact_again(workspace: Workspace) -> None:
    """First the values are gathered, so that they are also found where nothing says what they are, as in a title."""
    db = workspace.db
    for _, _, batch in observations.batches(db):
        for observation in batch:
            for text in filter(None, (observation.content, observation.command, observation.topic)):
                if spans := secrets_in(text):
                    withheld.add(db, apart_from_project(fingerprints(text, spans), observation))
    known = Known(withheld.every(db))

    def find(text: str) -> list[Span]:
        is_name = text.split() == [text] and "=" not in text and "://" not in text  # an id or a path may look random
        return known.find(text) + ([] if is_name else secrets_in(text))

    warn_of_secrets(workspace, scrub(workspace, find))
