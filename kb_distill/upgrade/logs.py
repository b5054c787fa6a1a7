"""Indexes what format 1 read, so that reading it again adds nothing, and joins the projects that are certainly one."""

from kb_distill.intake.revisions import row_key
from kb_distill.intake.twins import sightings_of
from kb_distill.ledger import logs, observations, projects, sightings
from kb_distill.logs.directories import is_path, locate, spelled
from kb_distill.logs.projects import NAME, Projects
from kb_distill.workspace import Workspace


def index_observations(workspace: Workspace) -> None:
    db = workspace.db
    for _, _, stored in observations.batches(db):
        sightings.add(db, [sighting for observation in stored for sighting in sightings_of(observation)])
        for row in stored:
            if row.format == "engram" and row.source == "manual" and not row.revised_at:
                logs.save_revision(db, row_key(row), row.id, revised_at=0, path=row.file)


def recognise_projects(workspace: Workspace) -> None:
    """Format 1 knew a project only by its path, and minded its case. The joins take effect later in the run."""
    db = workspace.db
    roots = {root: name for root, name in projects.names(db).items() if is_path(root)}
    projects.drop_keys(db, roots)
    known = Projects(db)
    for root, name in roots.items():
        if same_folder := known.find(spelled(root)):
            known.remember(spelled(root), known.unite(name, same_folder))
        else:
            known.remember(spelled(root), name)
    for root in sorted(roots, key=len):
        if locate(root).repository:
            known.name_for(root)
    for name in projects.with_claims(db):
        if name not in roots.values() and not known.find(NAME + name):
            known.remember(NAME + name, name)
