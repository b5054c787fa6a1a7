import json
import os
import resource
import shutil
import sqlite3
from pathlib import Path

import pytest
from conftest import BUCKET, CENTS, CURATED, EXIF, FRIDAY, LIMIT, NEW_LIMIT, cut_line, edit, many_facts, said

from benchmarks import kills
from kb_distill import workspace
from kb_distill.ledger import migrations
from kb_distill.models.hub import ONNX_FILES, model_file
from kb_distill.settings import MINILM, Settings
from kb_distill.vault import files

# Root ignores permissions unless it gives up the right to.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
RELEASED = Path(__file__).parents[1] / "fixtures" / "format-1"
FORMAT_2 = RELEASED.with_name("format-2")


def finished(process):
    _, error = process.communicate()
    assert "Traceback" not in error
    return process.returncode, error


def test_a_second_run_exits_75_and_queries_still_answer(shop):
    with workspace.only_run(Settings(out=str(shop.out))):
        assert finished(shop.spawn("run", shop.log))[0] == 75
        assert shop.recall("integer cents") == [CENTS]
    shop.run()


def test_after_a_kill_the_next_run_ends_where_an_undisturbed_one_does(tmp_path, llm):
    llm.answer = kills.answer
    assert kills.divergent_seeds(tmp_path, range(4), llm.options) == []
    assert {"\nConversation of " in material for material in llm.materials} == {True, False}


def test_an_unreadable_subfolder_deletes_nothing(shop):
    (shop.out / "shop").chmod(0)
    code, error = finished(shop.spawn("run", shop.log, prefix=AS_A_USER))
    (shop.out / "shop").chmod(0o755)
    assert (code, str(shop.out / "shop") in error) == (1, True)
    shop.run()
    assert len(shop.claims()) == 4


@pytest.mark.parametrize("locked", ["shop", ".kb-distill"])
def test_a_read_only_folder_loses_nothing(shop, locked):
    shop.add(said(BUCKET, 10))
    (shop.out / locked).chmod(0o500)
    code, error = finished(shop.spawn("run", shop.log, prefix=AS_A_USER))
    (shop.out / locked).chmod(0o700)
    assert (code, error.count("\n")) == (1, 1)
    shop.run()
    assert shop.note("bucket").read_text().count(BUCKET) == 1


def test_a_full_disk_loses_nothing(shop):
    shop.add(*(said(text, 10) for text in many_facts(100)))

    def nearly_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    assert finished(shop.spawn("run", shop.log, *CURATED, preexec_fn=nearly_full))[0] == 1
    assert shop.run(options=CURATED)["read"] == 100
    assert len(shop.rows("observations")) == 104


def test_an_unmounted_folder_is_not_a_fresh_start(kb, monkeypatch):
    mounted = {Path("/"), kb.folder}
    monkeypatch.setattr(os.path, "ismount", lambda path: Path(path) in mounted)
    kb.run(said(CENTS))
    mounted.remove(kb.folder)
    shutil.rmtree(kb.out)
    assert "not mounted" in kb("run", kb.log, code=1).err
    assert not kb.out.exists()


def test_a_save_just_before_the_write_is_not_overwritten(shop, monkeypatch):
    note, write = shop.note("EXIF"), files._write_like

    def save_first(*arguments):
        write(*arguments)
        if "sideways" in note.read_text():
            edit(note, "sideways", "rotated")

    monkeypatch.setattr(files, "_write_like", save_first)
    shop.run(said(BUCKET, 10))
    shop.run()
    assert "come out rotated" in note.read_text()
    assert BUCKET in note.read_text()


def test_a_lost_ledger_is_rebuilt_from_the_notes_and_the_logs(shop):
    shop.run(said(NEW_LIMIT, 10))
    edit(shop.note("Fridays"), FRIDAY, "Releases wait until Monday.")
    cut_line(shop.note("cents"), CENTS)
    shop.run()
    notes = {name: text for name, text in shop.files().items() if "/" in name}
    claims = {(c["id"], c["text"], c["status"], *c["evidence"]) for c in shop.rows("claims")}
    shutil.rmtree(shop.out / ".kb-distill")
    shop.run()
    assert {name: text for name, text in shop.files().items() if "/" in name} == notes
    assert {(c["id"], c["text"], c["status"], *c["evidence"]) for c in shop.rows("claims")} == claims
    assert [claim["text"] for claim in shop.claims() if claim["pinned"]] == ["Releases wait until Monday."]


def test_a_damaged_ledger_says_what_to_do(shop):
    (shop.out / ".kb-distill" / "ledger.db").write_bytes(b"not a database" * 99)
    assert "rebuilds it" in shop("run", shop.log, code=1).err


def test_a_migration_is_backed_up_and_atomic_and_a_newer_ledger_is_refused(shop, monkeypatch):
    ledger, version = shop.out / ".kb-distill" / "ledger.db", migrations.FORMAT
    script = shop.folder / str(version + 1) / "later.sql"
    script.parent.mkdir()
    with monkeypatch.context() as later:
        later.setattr(migrations, "SCHEMA", shop.folder)
        later.setattr(migrations, "FORMAT", version + 1)
        script.write_text("DELETE FROM claims;\nnot sql;\n")
        shop.run(code=1)
        script.write_text("CREATE TABLE later (x);\n")
        assert len(shop.claims()) == 4
    assert sqlite3.connect(f"{ledger}.v{version}.bak").execute("PRAGMA user_version").fetchone() == (version,)
    assert "upgrade kb-distill" in shop("run", shop.log, code=1).err


@pytest.mark.parametrize("frozen", [RELEASED, FORMAT_2], ids=lambda path: path.name)
def test_a_folder_of_each_format_opens_whole(kb, frozen):
    shutil.copytree(frozen / "notes", kb.out)
    shutil.copytree(frozen / "private", kb.out / ".kb-distill")
    shutil.copy(frozen / "log.jsonl", kb.log)
    kb.settings("review_days = 100000")
    notes = {name: text for name, text in kb.files().items() if "/" in name}
    assert kb.run()["read"] == 0
    for what in ("claims", "observations"):
        stored = [json.loads(line) for line in (frozen / f"{what}.jsonl").read_text().splitlines()]
        assert [{key: row[key] for key in old} for row, old in zip(kb.rows(what), stored, strict=True)] == stored
    assert notes.items() <= kb.files().items()


def test_a_folder_in_the_second_format_needs_neither_its_ledger_nor_its_logs(kb):
    shutil.copytree(FORMAT_2 / "notes", kb.out)
    stored = [json.loads(line) for line in (FORMAT_2 / "claims.jsonl").read_text().splitlines()]
    shared = [old for old in stored if old["status"] != "review"]
    assert [{key: row[key] for key in old} for row, old in zip(kb.rows("claims"), shared, strict=True)] == shared


def test_notes_in_the_first_format_are_enough_without_their_ledger(kb):
    shutil.copytree(RELEASED / "notes", kb.out)
    shutil.copy(RELEASED / "log.jsonl", kb.log)
    kb.run()
    stored = [json.loads(line) for line in (RELEASED / "claims.jsonl").read_text().splitlines()]
    assert {old["text"] for old in stored if old["status"] == "active"} <= set(kb.texts())
    assert not {old["text"] for old in stored if old["status"] == "rejected"} & set(kb.texts())
    assert not (kb.out / ".kb-distill-marks").exists()


def test_a_new_embedding_model_embeds_again_and_ids_stay(shop):
    """The stand-in is MiniLM with its vocabulary shuffled: the same vector length, another space."""
    other, before = shop.folder / "other-model", shop.rows("claims")
    other.mkdir()
    shutil.copy(model_file(MINILM, *ONNX_FILES), other / "model.onnx")
    tokenizer = json.loads(model_file(MINILM, "tokenizer.json").read_text("utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    vocabulary |= {word: 32_521 - number for word, number in vocabulary.items() if number >= 2000}
    (other / "tokenizer.json").write_text(json.dumps(tokenizer))

    def vectors():
        return {
            v for (v,) in sqlite3.connect(shop.out / ".kb-distill" / "ledger.db").execute("SELECT vector FROM vectors")
        }

    old = vectors()
    shop.settings(f'embedding_model = "{other}"')
    assert shop.run()["llm_calls"] == 0
    assert (len(vectors()), vectors() & old) == (4, set())
    assert shop.rows("claims") == before
    assert shop.recall(EXIF, "-k", 1) == [EXIF]
    assert LIMIT in shop.texts()
