"""`leaky/` was written by the first release, which kept the made-up passwords below."""

import shutil
from pathlib import Path

import pytest
from conftest import CENTS, CURATED, said
from traces import traces

LEAKY = Path(__file__).with_name("leaky")
PASSWORDS = ["Quince4471", "Porcupine", "Fen_nel*88", "Turnip6161"]


@pytest.fixture
def leaky(kb):
    shutil.copytree(LEAKY / "notes", kb.out)
    shutil.copytree(LEAKY / "private", kb.out / ".kb-distill")
    assert all(traces(kb.out, password) for password in PASSWORDS)
    return kb


def test_an_upgrade_redacts_all_that_was_stored_and_names_the_notes(leaky):
    leaky.run()
    assert [trace for password in PASSWORDS for trace in traces(leaky.out, password)] == []
    warned = [line for line in leaky.last.err.splitlines() if "rotate" in line]
    assert len(warned) == 3
    assert "shop/vault-password.md" in leaky.last.err
    assert "quince" not in leaky.last.err.lower()
    importer = "Always run the importer with IMPORT_PW=[redacted] and a batch of 50, or it times out."
    assert {CENTS, importer} <= set(leaky.texts())
    assert not leaky.claim("importer")["pinned"]
    assert not (leaky.out / "shop" / "vault-password.md").exists()
    assert list((leaky.out / ".kb-distill").glob("*.bak"))
    leaky.run(said("Quince4471 must always be typed twice on the keypad.", 9), options=CURATED)
    assert "rotate" not in leaky.last.err
    assert not traces(leaky.out, "Quince4471")


def test_the_users_own_text_stays_as_they_wrote_it(leaky):
    note = leaky.out / "shop" / "vault-password.md"
    note.write_text(note.read_text() + "\n```\nask Dana first\n```\n")
    leaky.run()
    assert "ask Dana first" in "".join(leaky.files().values())
    assert not traces(leaky.out, "Porcupine")


def test_a_dry_run_changes_no_file(leaky):
    before = leaky.files()
    leaky.run(options=["--dry-run"])
    assert leaky.files() == before
    assert "Turnip6161" in (leaky.out / ".kb-distill" / "captured.jsonl").read_text()
