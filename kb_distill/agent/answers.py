"""All that `recall` finds, as the command line and the MCP server print it."""

from collections.abc import Sequence

from kb_distill.agent.lines import challengers_of
from kb_distill.agent.recall import Query, named_project, recall
from kb_distill.claims.export import claim_rows
from kb_distill.workspace import Workspace

MOST_PASSAGES = 3


def as_rows(workspace: Workspace, query: Query) -> list[object]:
    return [*claim_rows(workspace.db, recall(workspace, query)), *_exchanges(workspace, query)]


def as_text(workspace: Workspace, query: Query) -> str:
    from kb_distill.agent.own_notes import search_own_notes
    from kb_distill.text.templating import render

    db = workspace.db
    project = named_project(db, query)
    found = recall(workspace, query)
    return render(
        "recall.txt",
        rows=claim_rows(db, found),
        outdated=challengers_of(db, [claim.id for claim in found]),
        passages=search_own_notes(workspace, query.text, project, query.tag, min(query.most, MOST_PASSAGES)),
        exchanges=_exchanges(workspace, query),
    )


def _exchanges(workspace: Workspace, query: Query) -> Sequence[object]:
    if not query.logs:
        return []
    from kb_distill.agent.log_search import search_logs

    return search_logs(workspace, query.text, named_project(workspace.db, query), query.most)
