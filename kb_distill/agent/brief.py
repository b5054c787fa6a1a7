"""The brief that an agent starts its session with. It runs as a hook, so it loads no model and no template."""

import re
from itertools import zip_longest

from kb_distill.agent.scope import current_project
from kb_distill.ledger import notes, search
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim
from kb_distill.text.markdown import escaped

DEFAULT_BUDGET = 4_000  # characters
OPENING, CLOSING = "<kb-distill-context>", "</kb-distill-context>"  # the readers drop what lies between
PREAMBLE = "Reference notes from earlier sessions."
SECTIONS = {
    "Preferences": ["preference"],
    "Decisions": ["decision", "workflow"],
    "Recent lessons": ["lesson", "discovery"],
}
GOALS = "Current goals"
GOAL = r"(?i)\b(?:goal|our aim|we aim|objective|priority|milestone|working towards?|focus(?:ing)? (?:is|on))\b"
MAP_SHARE = 0.15  # of the budget
SHORTEST_LINE = 25


def brief(db: Ledger, named_project: str | None, budget: int) -> str:
    """Never longer than the budget, and empty if there is nothing to say."""
    project = current_project(db, named_project)
    reachable = [
        n for n in notes.listing(db) if n.claims and not n.archived and (not project or n.project in (project, None))
    ]
    total = sum(note.claims for note in reachable)
    room = budget - len(f"{OPENING}\n{PREAMBLE}\n\n{_more(total, len(reachable))}\n{CLOSING}\n")
    if not total or room < 0:
        return ""
    subjects = _subjects(
        [note.title for note in sorted(reachable, key=lambda note: -note.claims)[:50]], int(room * MAP_SHARE)
    )
    sections = _filled(db, project, room - len(subjects))
    body = "".join(f"\n## {title}\n{''.join(lines)}" for title, lines in sections.items() if lines)
    more = _more(total - sum(map(len, sections.values())), len(reachable))
    return f"{OPENING}\n{PREAMBLE}\n{body}\n{more}{subjects}\n{CLOSING}\n"


def _more(claims: int, notes: int) -> str:
    return f"Use `kb-distill recall QUERY` to search. Notes: {notes}. Claims not shown here: {max(claims, 0)}."


def _subjects(titles: list[str], room: int) -> str:
    line = ""
    for title in dict.fromkeys(map(escaped, titles)):
        longer = f"{line}; {title}" if line else f"\nSubjects: {title}"
        line = longer if len(longer) <= room else line
    return line


def _filled(db: Ledger, project: str | None, room: int) -> dict[str, list[str]]:
    """The sections take turns, so that none crowds out the others."""
    most = min(room // SHORTEST_LINE, 10_000)
    ranked = [
        [(title, claim) for claim in search.latest(db, project, kinds, most)] for title, kinds in SECTIONS.items()
    ]
    sections: dict[str, list[str]] = {title: [] for title in ("Preferences", "Decisions", GOALS, "Recent lessons")}
    for title, claim in (entry for turn in zip_longest(*ranked) for entry in turn if entry):
        if len(claim.text) < room:
            section, line = GOALS if re.search(GOAL, claim.text) else title, _line(claim, project)
            if (cost := len(line) + (0 if sections[section] else len(section) + 5)) <= room:
                sections[section].append(line)
                room -= cost
    return sections


def _line(claim: Claim, project: str | None) -> str:
    where = f" ({claim.project})" if claim.project and not project else ""
    return f"- {escaped(claim.text + where).replace('kb-distill-context', 'kb-distill context')}\n"
