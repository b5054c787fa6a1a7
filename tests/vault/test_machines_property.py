"""Runs, edits, deletions, forgets, stale saves, old checkouts and pulls, on two clones and in any order.

Both end with the same claims, no edit is lost, and nothing deleted, forgotten or superseded returns.
For a longer search: KB_TEST_SEEDS=100 pytest tests/vault/test_machines_property.py
"""

import os
import random
import re

import pytest
from conftest import CURATED, cut_line, edit, many_facts, said
from machines import Machine

SEEDS = range(int(os.environ.get("KB_TEST_SEEDS", 3)))
STEPS = 30
FACTS = many_facts(60)[::20] + many_facts(61)[1::20][:3] + many_facts(12)[2:]
LIMIT = "Photo uploads are capped at {} MB."


class Person:
    def __init__(self, folder, seed):
        self.random, self.day = random.Random(seed), 1
        self.typed = {}  # a word of the person's: the id of the bullet that it was typed in, if any
        self.deleted, self.forgotten, self.superseded = set(), set(), set()
        self.buffers = []
        laptop = Machine(folder / "laptop")
        laptop.run(*map(said, [*FACTS[:6], LIMIT.format(1)]), options=CURATED)
        self.machines = [laptop, laptop.clone("desktop")]

    def step(self):
        self.day += 1
        acts = [self.night] * 3 + [self.pull] * 3 + [self.reword, self.add, self.delete, self.forget, self.query]
        acts += [self.reverse, self.open_buffer, self.save_buffer, self.look_back, self.rename]
        act, kb = self.random.choice(acts), self.random.choice(self.machines)
        print(self.day, kb.folder.name, act.__name__, act(kb))

    def word(self, claim_id=None):
        self.typed[word := f"mine{self.day}q"] = claim_id
        return word

    def notes(self, kb):
        return [kb.out / name for name in kb.files() if "/" in name]

    def bullet(self, kb):
        lines = [(note, line) for note in self.notes(kb) for line in note.read_text().split("\n") if " ^c-" in line]
        once = [(note, line) for note, line in lines if sum(other[-12:] == line[-12:] for _, other in lines) == 1]
        return self.random.choice(once) if once else (None, "")

    def run(self, kb, *texts):
        kb.run(*(said(text, self.day) for text in texts), options=[*CURATED, "--confirm-deletions"])
        self.superseded |= {claim["id"] for claim in kb.claims("superseded")}

    def night(self, kb):
        self.run(kb, *(texts := self.random.sample(FACTS, self.random.randint(0, 3))))
        return texts

    def reverse(self, kb):
        self.run(kb, LIMIT.format(self.day))

    def query(self, kb):
        kb("context")

    def pull(self, kb):
        """Git still asks about a file that one machine removed or renamed and the other changed."""
        (other,) = [machine for machine in self.machines if machine is not kb]
        if not kb.pull(other, check=False):
            assert not re.search("(?m)^(UU|AA) .*(INDEX|jsonl)", kb.git("status", "--porcelain").stdout)
            self.run(kb)  # rather than commit conflict markers
            kb.commit()
            return "conflict"
        return None

    def reword(self, kb):
        note, line = self.bullet(kb)
        if note:
            edit(note, line, f"- {self.word(line[-12:])} {line[2:]}")
        return line

    def add(self, kb):
        note = self.random.choice(self.notes(kb))
        note.write_text(f"{note.read_text()}\n- A bullet of {self.word()}.\n")
        return note.name

    def delete(self, kb):
        note, line = self.bullet(kb)
        if note and not self.was_edited(line):
            cut_line(note, line)
            kb("context")  # before a pull, in which git's union could put the line back unseen
            self.deleted.add(line[-12:])
        return line

    def was_edited(self, line):
        """If one machine edits what the other deletes, either may prevail."""
        return "mine" in line or line[-12:] in self.typed.values()

    def forget(self, kb):
        if found := re.search(r"K\d+x", self.bullet(kb)[1]):
            kb("forget", found[0], "--yes")
            self.forgotten.add(found[0])
        return found

    def rename(self, kb):
        self.run(kb)  # which removes a copy that git has left; one that is renamed would be the person's own
        note = self.random.choice(self.notes(kb))
        self.buffers = [buffer for buffer in self.buffers if buffer[1].name != note.name]
        note.rename(note.with_name(f"renamed {self.day}.md"))
        self.run(kb)  # else git asks which name to keep, if the other machine has renamed it too
        return note.name

    def open_buffer(self, kb):
        note, line = self.bullet(kb)
        if note:
            self.buffers.append((kb, note, note.read_text(), line))
        return line

    def save_buffer(self, _):
        if not self.buffers:
            return None
        kb, note, text, line = self.buffers.pop(0)
        self.run(kb)  # or the editor itself would overwrite what was typed since
        if note.exists():
            note.write_text(text.replace(line, f"- {self.word(line[-12:])} {line[2:]}"))
        return kb.folder.name, line

    def look_back(self, kb):
        self.run(kb)
        kb.commit()
        kb.git("checkout", self.random.choice(kb.git("rev-list", "HEAD").stdout.split()))
        kb("context")
        kb.git("checkout", "main")

    def finish(self):
        for kb in self.machines * 3:
            self.pull(kb)
            self.run(kb)


@pytest.mark.parametrize("seed", SEEDS)
def test_two_clones_end_alike_with_nothing_lost_and_nothing_back(tmp_path, seed):
    person = Person(tmp_path, seed)
    for _ in range(STEPS):
        person.step()
    person.finish()
    laptop, desktop = person.machines
    assert laptop.knowledge() == desktop.knowledge() == desktop.clone("third").knowledge()
    assert desktop.is_clean()
    assert not [word for word in person.forgotten for kb in person.machines if word in kb.shared()]

    claims = {claim["id"]: claim for claim in laptop.rows("claims")}
    active = {claim_id for claim_id, claim in claims.items() if claim["status"] == "active"}
    assert not (person.deleted | person.superseded).difference(person.typed.values()) & active
    assert not [claim for claim in claims.values() if claim["pinned"] and "mine" not in claim["text"]]
    text = "".join(note.read_text() for note in person.notes(laptop))
    assert sorted(re.findall(r"(?m)\^(c-\w+)$", text)) == sorted(active)
    overtaken = person.deleted | {None}
    for word, claim_id in person.typed.items():
        rivals = [other for other, same in person.typed.items() if same == claim_id and other != word]
        may_be_gone = claim_id and (claim_id in overtaken or claim_id not in claims or rivals)
        assert may_be_gone or any(word in claims[id_]["text"] for id_ in active), word
