"""Vectors for any texts: from the ledger where it has them, else embedded now and stored."""

from collections.abc import Sequence

from kb_distill.ledger import caches, claims, statements
from kb_distill.ledger.database import unless_busy
from kb_distill.models.embedder import embedder, unpacked
from kb_distill.models.runtime import Floats
from kb_distill.models.threads import in_parallel
from kb_distill.records.claims import Claim, Statement
from kb_distill.text.keys import text_key
from kb_distill.workspace import Workspace


def vectors_for(workspace: Workspace, texts: Sequence[str]) -> Floats:
    model = workspace.settings.embedding_model
    keys = [text_key(text) for text in texts]
    found = caches.vectors(workspace.db, model, keys)
    if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in found}:
        fresh = dict(zip(missing, in_parallel(embedder(model), list(missing.values())), strict=True))
        with unless_busy(workspace.db):
            caches.save_vectors(workspace.db, model, fresh)
        found |= fresh
    return unpacked([found[key] for key in keys])


def wordings(claim: Claim, evidence: list[Statement]) -> list[str]:
    """What stands for a claim's meaning. A quote need not: it may be "yes, that one"."""
    said = [statement.text for statement in evidence if not statement.quoted]
    return said if said and claim.worded_by != "llm" else [claim.text]


def embed_again(workspace: Workspace) -> None:
    """After a change of model."""
    standing = claims.with_status(workspace.db, "active", "review")
    evidence = statements.evidence(workspace.db, [claim.id for claim in standing])
    if standing:
        vectors_for(workspace, [text for claim in standing for text in wordings(claim, evidence[claim.id])])
