"""The nightly checks of claims against each project's files, which would be too slow for the brief itself."""

from pathlib import Path

from kb_distill.claims import status
from kb_distill.claims.repository import checkouts, holding
from kb_distill.claims.repository.rulebook import read_rules
from kb_distill.ledger import claims, upkeep
from kb_distill.ledger.database import transaction
from kb_distill.text.keys import digest
from kb_distill.workspace import Workspace


def keep_up(workspace: Workspace) -> None:
    """The caller is `editing`, and writes the notes afterwards."""
    holding.note_deliveries(workspace.db)
    for project, roots in checkouts.roots(workspace.db).items():
        if folders := checkouts.present(roots):
            _check_departures(workspace, project, [folder for folder in folders if (folder / ".git").exists()])
            _check_rules(workspace, project, folders)


def _check_rules(workspace: Workspace, project: str, folders: list[Path]) -> None:
    db = workspace.db
    rules = {key: rule for folder in folders for key, rule in read_rules(folder).items()}
    seen = digest(sorted(rules), upkeep.claims_state(db, project))
    if not rules or seen == upkeep.last_seen(db, project, "rules"):
        return
    from kb_distill.claims.repository.rule_check import matches

    found = list(matches([*claims.in_project(db, project, "active"), *claims.everywhere(db)], rules))
    with transaction(db):
        upkeep.replace_matches(db, project, found)
        upkeep.save_seen(db, project, "rules", seen)


def _check_departures(workspace: Workspace, project: str, folders: list[Path]) -> None:
    if not folders:
        return
    from kb_distill.claims.repository.departures import History, UnreadableError, departed

    db, histories = workspace.db, [History(folder) for folder in folders]
    try:
        heads = [history.head() for history in histories]
        if digest(heads, upkeep.claims_state(db, project)) == upkeep.last_seen(db, project, "files"):
            return
        active = [c for c in claims.in_project(db, project, "active") if not c.touched and c.scope == "project"]
        leaving = [(claim, name) for claim in active if (name := departed(claim, histories))]
        queued = claims.by_id(db, upkeep.departed(db, project)).values()
        returning = [claim for claim in queued if not departed(claim, histories)]
    except UnreadableError:
        return  # it proves nothing
    with transaction(db):
        for claim, name in leaving:
            upkeep.add_departure(db, claim.id)
            status.change(workspace, claim, "review", f"it may be outdated: `{name}` has left the repository")
        for claim in returning:
            upkeep.drop_departure(db, claim.id)
            status.change(workspace, claim, "active", "what it names is in the repository again")
        upkeep.save_seen(db, project, "files", digest(heads, upkeep.claims_state(db, project)))
