"""Enters a chunk of judged observations in the ledger."""

from msgspec.structs import replace

from kb_distill.filters.redact import blank
from kb_distill.intake import revisions
from kb_distill.intake.twins import Twins
from kb_distill.intake.withholding import withhold
from kb_distill.ledger import entries, fixes, marks, observations, statements
from kb_distill.ledger.database import Ledger
from kb_distill.logs.projects import Projects
from kb_distill.records.claims import Judged, Statement
from kb_distill.records.excerpts import Entry
from kb_distill.workspace import Workspace


def store(workspace: Workspace, judged: list[Judged], projects: Projects) -> list[Judged]:
    """Stores the observations that are new or have changed. Returns those that were not counted before."""
    db = workspace.db
    judged = revisions.new_or_changed(db, judged)
    if not judged:
        return []
    withhold(workspace, judged)
    _name_projects(projects, judged)
    judged, outdated = revisions.follow_rows(db, judged)
    changed = observations.known(db, [item.observation.id for item in judged])
    twins = Twins(db)
    judged = [item for item in judged if item.observation.id in changed or twins.admit(item.observation)]
    replaced = twins.replaced | {id_: id_ for id_ in changed}
    _keep_private(db, judged, replaced)
    drop_forgotten(db, judged)
    still_supported = _make_way(db, judged, outdated, replaced)
    if judged:
        observations.add_batch(db, judged, workspace.settings.keep_all)
        statements.add(db, statements_of(judged))
        still_supported += statements.supported_by(db, [item.observation.id for item in judged])
        entries.add(db, entries_of(judged), workspace.clock())
        fixes.add(db, judged, workspace.clock())
    if still_supported:
        observations.settle_fates(db, still_supported)
    counted = set(replaced.values())
    return [item for item in judged if item.observation.id not in counted]


def _make_way(db: Ledger, judged: list[Judged], outdated: dict[int, int], replaced: dict[int, int]) -> list[str]:
    """Removes the stored observations that new ones succeed, and returns the claims whose evidence passed on.

    Both mappings lead from a stored id to its successor's. An outdated observation stays as noise. A replaced one was
    another record of the same event, and is deleted.
    """
    if not (outdated or replaced):
        return []
    by_id = {item.observation.id: item for item in judged}
    still_supported = revisions.hand_over(db, {old: by_id.get(new) for old, new in (outdated | replaced).items()})
    revisions.withdraw(db, set(outdated))
    observations.delete(db, set(replaced))
    return still_supported


def _keep_private(db: Ledger, judged: list[Judged], replaced: dict[int, int]) -> None:
    """What was forgotten in one log's record of a message does not come back with another's."""
    private = {replaced[old.id] for old in observations.by_id(db, set(replaced)) if old.private}
    for item in judged:
        if item.observation.id in private:
            _forget(item)


def statements_of(judged: list[Judged]) -> list[Statement]:
    return [
        replace(statement, project=item.observation.project, primed=item.observation.primed)
        for item in judged
        for statement in item.statements
    ]


def entries_of(judged: list[Judged]) -> list[Entry]:
    return [replace(entry, project=item.observation.project) for item in judged for entry in item.entries]


def _name_projects(projects: Projects, judged: list[Judged]) -> None:
    given = {(item.observation.project or "", item.observation.remote) for item in judged}
    for project, remote in sorted(given, key=lambda pair: (len(pair[0]), pair[0], pair[1] or "")):
        projects.name_for(project, remote)  # a folder before its subfolders
    for item in judged:
        item.observation.project = projects.name_for(item.observation.project or "", item.observation.remote)


def drop_forgotten(db: Ledger, judged: list[Judged]) -> None:
    if not (forgotten := marks.marked(db, marks.FORGOTTEN)):
        return
    for item in judged:
        kept = [statement for statement in item.statements if statement.key not in forgotten]
        if item.observation.id in forgotten or len(kept) < len(item.statements):
            _forget(item)
            item.statements = kept


def _forget(item: Judged) -> None:
    blank(item.observation)
    item.statements = []
    item.entries = []
    item.reason = marks.FORGOTTEN
