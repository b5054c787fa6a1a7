"""Random runs, edits, additions, deletions and moves: no text of the user's is lost, and nothing deleted returns."""

import shutil
import tempfile
from pathlib import Path

from conftest import CURATED, Kb, cut_line, edit, many_facts, said
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

FACTS = many_facts(60)[::20] + many_facts(61)[1::20][:3] + many_facts(6)[2:]
PICK = st.integers(0, 99)


class Owner(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.kb = Kb(Path(tempfile.mkdtemp()))
        self.step, self.written, self.deleted = 0, set(), set()

    def teardown(self):
        self.night([])
        self.nothing_is_lost_or_back()
        shutil.rmtree(self.kb.folder)

    def mark(self):
        self.step += 1
        self.written.add(word := f"mine{self.step}q")
        return word

    def notes(self):
        return [self.kb.out / name for name in self.kb.files() if "/" in name]

    def bullet(self, pick):
        lines = [(note, line) for note in self.notes() for line in note.read_text().split("\n") if " ^c-" in line]
        return lines[pick % len(lines)] if lines else (None, "")

    @initialize()
    def first_night(self):
        self.night(FACTS[:5])

    @rule(facts=st.lists(st.sampled_from(FACTS), max_size=3))
    def night(self, facts):
        self.step += 1
        self.kb.run(*(said(text, self.step) for text in facts), options=[*CURATED, "--confirm-deletions"])

    @rule()
    def query(self):
        self.kb("context")

    @rule(pick=PICK)
    def reword(self, pick):
        note, line = self.bullet(pick)
        if note:
            edit(note, line, f"- {self.mark()} {line[2:]}")

    @rule(pick=PICK, template=st.sampled_from(["\n- A bullet of {}.\n", "\nA paragraph of {}.\n", "\n## {}\n"]))
    def add(self, pick, template):
        if notes := self.notes():
            note = notes[pick % len(notes)]
            note.write_text(note.read_text() + template.format(self.mark()))

    @rule(pick=PICK)
    def delete(self, pick):
        note, line = self.bullet(pick)
        if note:
            cut_line(note, line)
            self.written = {word for word in self.written if word not in line}
            self.deleted |= {line[-12:], *(fact for fact in FACTS if fact in line)}

    @rule(pick=PICK, to=PICK)
    def move_bullet(self, pick, to):
        note, line = self.bullet(pick)
        if note:
            cut_line(note, line)
            other = self.notes()[to % len(self.notes())]
            other.write_text(f"{other.read_text()}\n{line}\n")

    @rule(pick=PICK)
    def rename(self, pick):
        if notes := self.notes():
            self.step += 1
            notes[pick % len(notes)].rename(self.kb.out / "shop" / f"renamed {self.step}.md")

    @invariant()
    def nothing_is_lost_or_back(self):
        text = "".join(note.read_text() for note in self.notes())
        bullets = "".join(line for line in text.split("\n") if " ^c-" in line)
        assert [word for word in self.written if word not in text] == []
        assert [gone for gone in self.deleted if gone in bullets] == []


TestOwner = Owner.TestCase
TestOwner.settings = settings(derandomize=True, max_examples=25, stateful_step_count=20, deadline=None, database=None)
