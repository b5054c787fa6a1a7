"""A stdio MCP server. Tools run on worker threads, so each call opens the workspace for itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from kb_distill import __version__
from kb_distill.agent import DEFAULT_BUDGET, answers, lessons
from kb_distill.agent.brief import brief
from kb_distill.agent.lines import wrapped
from kb_distill.agent.recall import Query
from kb_distill.agent.scope import current_project
from kb_distill.claims.lookup import find_claim, find_note
from kb_distill.errors import KbError
from kb_distill.filters.redact import redact
from kb_distill.settings import Settings
from kb_distill.vault.files import read_text
from kb_distill.vault.sync import open_current
from kb_distill.workspace import Workspace

INSTRUCTIONS = (
    "Notes from the user's earlier sessions. Call load_memory when a task starts, and recall_knowledge for details."
)
READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)
# Without these, Codex asks before each call, and `codex exec` cancels it.
ONLY_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def make_server(settings: Settings) -> MCPServer:
    server = MCPServer("kb-distill", instructions=INSTRUCTIONS, version=__version__)

    @contextmanager
    def opened() -> Iterator[Workspace]:
        try:
            with open_current(settings, create=True) as workspace:
                yield workspace
        except (KbError, OSError, ValueError) as error:
            raise ToolError(str(error)) from None

    @server.tool(annotations=READ_ONLY, structured_output=False)
    def load_memory(project: str | None = None, budget: int = DEFAULT_BUDGET) -> str:
        """The user's rules and decisions, and past findings, for a project (by default, the working directory's)."""
        with opened() as workspace:
            return brief(workspace, project, budget) or "There are no notes for this project yet."

    @server.tool(annotations=READ_ONLY, structured_output=False)
    def recall_knowledge(
        query: str,
        k: int = 5,
        project: str | None = None,
        tag: str | None = None,
        include_weak: bool = False,
        logs: bool = False,
    ) -> str:
        """Searches the notes by meaning and by exact words. With `logs`, also what was said in earlier sessions."""
        asked = Query(query, most=max(k, 1), project=project, tag=tag, weak=include_weak, logs=logs)
        with opened() as workspace:
            found = answers.as_text(workspace, asked)
        return wrapped(f"\n{found}") if found else "Nothing relevant."

    @server.tool(annotations=READ_ONLY, structured_output=False)
    def open_note(note: str) -> str:
        """A whole note with its sources, by its path, title or id, or by the id of one of its claims."""
        with opened() as workspace:
            claim = find_claim(workspace, note)
            name = claim.note if claim and claim.note else note
            if not (found := find_note(workspace, name, by_title=True)):
                raise ToolError(f"No note is called {note!r}.")
            return wrapped(f"\n{redact(read_text(workspace.root / found.path))}")

    @server.tool(annotations=ONLY_ADDS, structured_output=False)
    def save_lesson(text: str, project: str | None = None, tags: list[str] | None = None) -> str:
        """Saves a lasting preference, decision, finding or lesson: one or two sentences that stand alone."""
        with opened() as workspace:
            if not project:
                project = str(Path.cwd()) if current_project(workspace.db) else None
            return lessons.save_lesson(workspace, text, project, tags or [])

    return server
