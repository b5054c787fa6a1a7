"""Enters a chunk of judged observations in the ledger."""

from msgspec.structs import replace

from kb_distill import load
from kb_distill.filters.redact import blank
from kb_distill.ledger import entries, fixes, logs, marks, observations, statements
from kb_distill.ledger.database import Ledger
from kb_distill.logs.projects import project_name
from kb_distill.records.claims import Judged, Statement
from kb_distill.records.excerpts import Entry
from kb_distill.workspace import Workspace


def store(workspace: Workspace, judged: list[Judged]) -> list[Judged]:
    """Stores the observations that are new, and returns them."""
    db = workspace.db
    judged = load.without_twins(db, load.unseen(db, judged))
    if judged:
        _name_projects(db, judged)
        drop_forgotten(db, judged)
        observations.add_batch(db, judged, workspace.settings.keep_all)
        statements.save(db, statements_of(judged))
        entries.add(db, entries_of(judged), workspace.clock())
        fixes.add(db, judged, workspace.clock())
    return judged


def statements_of(judged: list[Judged]) -> list[Statement]:
    return [replace(s, project=item.observation.project) for item in judged for s in item.statements]


def entries_of(judged: list[Judged]) -> list[Entry]:
    return [replace(entry, project=item.observation.project) for item in judged for entry in item.entries]


def _name_projects(db: Ledger, judged: list[Judged]) -> None:
    roots, given = logs.project_names(db), {item.observation.project or "" for item in judged}
    names = {project: project_name(project, roots) for project in sorted(given, key=lambda text: (len(text), text))}
    for item in judged:
        item.observation.project = names[item.observation.project or ""]
    logs.save_project_names(db, roots)


def drop_forgotten(db: Ledger, judged: list[Judged]) -> None:
    if not (forgotten := marks.marked(db, marks.FORGOTTEN)):
        return
    for item in judged:
        kept = [statement for statement in item.statements if statement.key not in forgotten]
        if item.observation.id in forgotten or len(kept) < len(item.statements):
            blank(item.observation)
            item.statements, item.entries, item.reason = kept, [], marks.FORGOTTEN
