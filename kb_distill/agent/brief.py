"""The brief that an agent starts its session with. It runs as a hook, so it loads no model and no template."""

from kb_distill import nights
from kb_distill.agent.checkout import rulebook_at
from kb_distill.agent.lines import PREAMBLE, Lines, newer_first, wrapped
from kb_distill.agent.scope import current_project
from kb_distill.agent.worth import by_worth
from kb_distill.ledger import briefing
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim
from kb_distill.text.markdown import escaped
from kb_distill.workspace import Workspace

SHORTEST_LINE = 25  # characters
MOST_LINES = 10_000  # however large the budget
SPARE_CANDIDATES = 300  # beyond what could fit, for the finer ranking and for what the rules files already say
MOST_SUBJECTS = 12


def brief(workspace: Workspace, named_project: str | None, budget: int, with_trouble: bool = True) -> str:
    """Never longer than the budget, and empty if there is nothing to say."""
    db = workspace.db
    project = current_project(db, named_project)
    could_fit = min(budget // SHORTEST_LINE, MOST_LINES)
    candidates = briefing.likeliest(db, project, could_fit + SPARE_CANDIDATES)
    trouble = nights.trouble(workspace.settings, workspace.clock()) if with_trouble else None
    if not candidates and not trouble:
        return ""
    head = f"{trouble}\n{PREAMBLE}" if trouble else PREAMBLE
    total = briefing.count(db, project)
    room = budget - len(wrapped(head + _more(total)))
    if room < 0:
        return ""
    if rulebook := rulebook_at(db, project, named_project):
        candidates = [claim for claim in candidates if not rulebook.says(claim)]
    shown = _filled(db, project, candidates, room)
    body = "".join(shown.values())
    shown_notes = {claim.note for claim in candidates if claim.id in shown}
    subjects = _other_subjects(db, project, shown_notes, room - len(body))
    return wrapped(head + body + _more(total - len(shown)) + subjects)


def _filled(db: Ledger, project: str | None, candidates: list[Claim], room: int) -> dict[str, str]:
    """The lines that fit, by their claim's id."""
    ranked = newer_first(db, by_worth(db, candidates), {})
    lines = Lines(db, project, ranked)
    shown: dict[str, str] = {}
    for claim in ranked:
        if len(claim.text) < room and len(line := lines.line(claim)) <= room:
            shown[claim.id] = line
            room -= len(line)
    return shown


def _more(claims: int) -> str:
    return f"\nSearch with `kb-distill recall QUERY`. Claims not shown here: {claims}.\n"


def _other_subjects(db: Ledger, project: str | None, shown_notes: set[str | None], room: int) -> str:
    """A line for the room that is left over, with the titles of the largest notes that have no claim in the brief."""
    largest = briefing.largest_notes(db, project, MOST_SUBJECTS + len(shown_notes))
    others = [title for note_id, title in largest if note_id not in shown_notes]
    titles: list[str] = []
    line = ""
    for title in dict.fromkeys(map(escaped, others[:MOST_SUBJECTS])):
        longer = f"Other subjects: {'; '.join([*titles, title])}\n"
        if len(longer) <= room:
            titles.append(title)
            line = longer
    return line
