"""Takes forgotten and redacted text out of every machine's file, and again whenever a merge brings it back."""

from collections.abc import Callable, Collection, Iterable

from msgspec.structs import replace

from kb_distill.ledger import facts, texts
from kb_distill.ledger.database import Ledger, get_meta, set_meta, transaction
from kb_distill.records.facts import Fact
from kb_distill.vault.sharing import journal
from kb_distill.vault.sharing.parts import ERASED, FORGOTTEN, NOTE_PARTS
from kb_distill.vault.versions import SHOWN
from kb_distill.workspace import Workspace

DUE = "erasing due"  # set until the files have been rewritten without the erased lines
FORGOTTEN_ELSEWHERE = "forgotten elsewhere"  # set until the run has removed its traces from this ledger


class Erased:
    """The lines that must go: all about a forgotten claim, and those of a part that are older than its erasure."""

    def __init__(self, db: Ledger, lines: list[Fact]) -> None:
        self.claims = facts.forgotten(db) | {fact.of for fact in lines if fact.part == FORGOTTEN}
        stored = [fact for known in facts.about(db, {fact.of for fact in lines}).values() for fact in known.values()]
        self.below: dict[tuple[str, str], tuple[int, int]] = {}
        for fact in (*stored, *lines):
            if fact.part.startswith(ERASED):
                key = fact.of, fact.part.removeprefix(ERASED)
                self.below[key] = max((fact.edits, fact.changes), self.below.get(key, (0, 0)))

    def __contains__(self, fact: Fact) -> bool:
        if fact.of in self.claims:
            return fact.part != FORGOTTEN
        supported = fact.value.get("claim") if isinstance(fact.value, dict) else None
        return supported in self.claims or (fact.edits, fact.changes) < self.below.get((fact.of, fact.part), (0, 0))


def erases(fact: Fact) -> bool:
    return fact.part == FORGOTTEN or fact.part.startswith(ERASED)


def forget_claims(db: Ledger, claim_ids: Iterable[str]) -> None:
    for claim_id in claim_ids:
        facts.state(db, claim_id, FORGOTTEN, True)
        set_meta(db, DUE, True)


def erase_text(workspace: Workspace, mask: Callable[[str], str], note_ids: Collection[str]) -> None:
    """Dooms the lines that the mask would change, and the former titles and summaries of these notes.

    They go when notes are next written, by when the ledger has what holds in their place.
    """
    lines = _every_line(workspace)
    of_notes = [fact for fact in lines if fact.of in note_ids and fact.part in NOTE_PARTS]
    doomed = of_notes + [fact for fact in lines if _holds(fact, mask)]
    facts.add_erasures(workspace.db, doomed)
    facts.mark_unshared(workspace.db, {fact.of for fact in doomed})


def holds_text(workspace: Workspace, mask: Callable[[str], str]) -> bool:
    return any(_holds(fact, mask) for fact in _every_line(workspace))


def _every_line(workspace: Workspace) -> list[Fact]:
    written = [fact for _, lines in journal.read_all(workspace) for fact in lines]
    return written + facts.where_sent(workspace.db, sent=False)


def _holds(fact: Fact, mask: Callable[[str], str]) -> bool:
    """Not in the program's own words, or `forget active` would find something in every claim."""
    fields = fact.value if isinstance(fact.value, dict) and fact.part != SHOWN else {}
    said = [value for name, value in fields.items() if name not in texts.OWN_COLUMNS and name != "row"]
    return texts.changed_value(said, mask) != said


def announce_erasures(db: Ledger) -> None:
    """Each fact that holds is written again with a higher rank, so that all its earlier lines can be erased."""
    for fact in facts.take_erasures(db):
        again = replace(fact, changes=fact.changes + 1)
        erasure = Fact(of=fact.of, part=ERASED + fact.part, value=True, edits=again.edits, changes=again.changes)
        facts.save(db, [again, erasure], sent=False)
        set_meta(db, DUE, True)


def drop_erased_facts(db: Ledger) -> None:
    if get_meta(db, DUE):
        stored = facts.where_sent(db, sent=True) + facts.where_sent(db, sent=False)
        erased = Erased(db, stored)
        facts.delete(db, [fact for fact in stored if fact in erased])


def rewrite_files(workspace: Workspace) -> None:
    if not get_meta(workspace.db, DUE):
        return
    for name, lines in journal.read_all(workspace):
        erased = Erased(workspace.db, lines)
        kept = [fact for fact in lines if fact not in erased]
        if len(kept) < len(lines):
            journal.rewrite(workspace, name, kept)
    with transaction(workspace.db):
        set_meta(workspace.db, DUE, False)
