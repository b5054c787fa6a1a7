"""Joins and renames projects: where that has become certain, and as the `[projects]` setting says."""

from kb_distill.claims import decisions
from kb_distill.errors import UsageError
from kb_distill.ledger import claims, projects
from kb_distill.logs.directories import is_path, locate
from kb_distill.logs.projects import NAME, UNPLACED, Projects, final_names
from kb_distill.records.claims import Claim
from kb_distill.text.keys import text_key
from kb_distill.vault.projects import move_notes
from kb_distill.workspace import Workspace


def join_projects(workspace: Workspace) -> None:
    """The caller is `editing`, in a transaction."""
    known = Projects(workspace.db)
    for key, name in final_names(workspace.settings.projects).items():
        if is_path(key):
            _name_folder(known, key, name)
        else:
            _rename(known, key, name)
    known.join_by_name()
    new_names: dict[str, str] = {}
    for old, new in projects.planned_joins(workspace.db):
        _move(workspace, old, new)
        new_names = {first: new if latest == old else latest for first, latest in new_names.items()}
        new_names.setdefault(old, new)
    if new_names:
        projects.rename_observations(workspace.db, new_names)


def _name_folder(known: Projects, path: str, name: str) -> None:
    root = locate(path).root
    if present := known.find(root):
        known.join(present, name)
    else:
        known.remember(root, name)
        if locate(path).repository:  # it may be a clone of a project that is known
            known.join(known.name_for(path) or name, name)


def _rename(known: Projects, old: str, new: str) -> None:
    by_name = known.find(NAME + old)
    called = known.called(old)
    if by_name and by_name.removesuffix(UNPLACED).casefold() == old.casefold() and not known.is_placed(by_name):
        known.join(by_name, new)
    if by_name and len(called) > 1 and new in called:
        return  # it only says which of the folders the logs mean
    present = known.taken.get(old.casefold(), old)
    if known.keys[present] or projects.has_claims(known.db, present):
        known.join(present, new)


def _move(workspace: Workspace, old: str, new: str) -> None:
    db = workspace.db
    local = workspace.settings.local_projects
    if old in local and new not in local:
        raise UsageError(f"The project {old!r} is to become {new!r}: add that name to `local_projects` first.")
    staying = {text_key(claim.text): claim for claim in claims.in_project(db, new, "active", "review")}
    moving = [claim.id for claim in claims.in_project(db, old, "active", "review")]
    projects.rename(db, old, new)
    move_notes(workspace, old, new)
    for claim in claims.by_id(db, moving).values():
        if twin := staying.get(text_key(claim.text)):
            duplicate, kept = sorted((claim, twin), key=_standing)
            if not duplicate.touched:
                decisions.merge(workspace, duplicate, kept, "the same words, in projects that were joined")


def _standing(claim: Claim) -> tuple[bool, bool]:
    """Of two claims with the same words, the one that the user has touched stays, or else the active one."""
    return claim.touched, claim.status == "active"
