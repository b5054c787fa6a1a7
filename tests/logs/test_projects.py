"""Which project a log's lines belong to."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from agent_logs import Claude, Codex, git, repository, run
from conftest import CENTS, EXIF, FRIDAY, cut_line, said

from kb_distill.logs.repositories import remote_mark

REMOTE = "https://example.com/ana/shop.git"
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


def projects(kb):
    return [row["project"] for row in kb.rows("observations")]


def visit(kb, *places):
    kb.run(*(said("ok", project=str(place)) for place in places))
    return projects(kb)


def brief(kb, place):
    return kb("context", "--project", place).out


def test_subfolders_and_worktrees_are_their_repository(kb):
    shop, other = repository(kb.folder / "shop"), repository(kb.folder / "clients" / "shop")
    git("-C", shop, "worktree", "add", worktree := kb.folder / "shop-fix")
    assert visit(kb, other, shop / "web", worktree, shop) == ["clients/shop", "shop", "shop", "shop"]


@pytest.mark.parametrize("remote", [REMOTE, None])
def test_a_clone_and_a_moved_folder_keep_the_notes(kb, remote):
    shop = repository(kb.folder / "shop", remote)
    kb.run(said(CENTS, project=str(shop)))
    git("clone", shop, clone := kb.folder / "second")
    moved = shop.rename(kb.folder / "store")
    assert CENTS in brief(kb, moved)
    assert visit(kb, clone, moved) == ["shop"] * 3
    assert CENTS in brief(kb, clone)


def test_projects_from_one_template_stay_apart_and_a_new_remote_changes_nothing(kb):
    shop = repository(kb.folder / "shop", REMOTE)
    depot = shutil.copytree(shop, kb.folder / "depot")
    git("-C", depot, "remote", "set-url", "origin", "git@example.com:ana/depot")
    assert visit(kb, shop, depot) == ["shop", "depot"]
    git("-C", shop, "remote", "set-url", "origin", "git@example.com:bakers/store")
    kb.run(said("fine", project=str(shop)))
    assert projects(kb)[-1] == "shop"


def test_every_spelling_of_a_remote_is_one():
    spellings = [
        REMOTE,
        "git@example.com:Ana/shop",
        "ssh://git@example.com:22/ana/shop/",
        "https://t:k@example.com/ana/shop",
    ]
    assert len({remote_mark(url) for url in spellings} - {None}) == 1
    assert {remote_mark(folder) for folder in ("../shop", "C:\\code\\shop", "file:///srv/shop", "")} == {None}


@pytest.mark.parametrize("hook", ["capture", "context"])
def test_a_worktree_that_is_gone_by_night(kb, monkeypatch, hook):
    shop = repository(kb.folder / "shop", REMOTE)
    visit(kb, shop)
    git("-C", shop, "worktree", "add", worktree := kb.folder / "hotfix")
    with monkeypatch.context() as inside:
        inside.chdir(worktree)
        payload = {"hook_event_name": "UserPromptSubmit", "cwd": str(worktree), "prompt": CENTS}
        kb(hook, stdin=json.dumps(payload).encode())
    git("-C", shop, "worktree", "remove", worktree)
    assert set(visit(kb, worktree)) == {"shop"}


def test_codex_names_the_remote_of_another_machines_folder(kb):
    visit(kb, repository(kb.folder / "shop", REMOTE))
    elsewhere = Codex("a", "/Users/al/dev/webshop", git={"repository_url": "git@example.com:ana/shop.git"})
    run(kb, elsewhere.user(CENTS), Codex("b", "/Users/al/.codex/worktrees/9f3c/shop").user(FRIDAY))
    assert projects(kb) == ["shop"] * 3


@pytest.mark.parametrize(
    ("command", "name"),
    [("git push -u origin main", "shop"), ("git push backup", "store"), ("cd ../shop && git push", "store")],
)
def test_a_push_tells_the_remote_of_another_machines_folder(kb, command, name):
    visit(kb, repository(kb.folder / "shop", REMOTE))
    log = Claude(cwd="/Users/al/store").user(CENTS)
    run(kb, log)
    run(kb, log.calls("Bash", {"command": command}, "To example.com:ana/shop.git\n   1a..2b  main -> main"))
    assert kb.claim("cents")["project"] == name


def test_on_another_machine_a_folder_of_projects_is_not_one_project(kb):
    places = (f"/Users/al/code{tail}" for tail in ("", "/shop", "/shop/web", "/ledger"))
    assert visit(kb, *places) == ["code", "shop", "shop", "ledger"]


@pytest.mark.parametrize(
    "spellings",
    [
        ("E:\\src\\Shop", "e:/src/shop", "\\\\?\\E:\\src\\Shop", "/mnt/e/src/Shop", "shop"),
        ("/home/al/Shop", "\\\\wsl.localhost\\Debian\\home\\al\\Shop", "\\\\?\\UNC\\wsl$\\Debian\\home\\al\\Shop"),
    ],
)
def test_one_folder_however_windows_spells_it(kb, spellings):
    assert {name.lower() for name in visit(kb, *spellings)} == {"shop"}
    assert len(set(projects(kb))) == 1


@pytest.mark.parametrize("name_first", [True, False])
def test_a_bare_name_joins_the_one_folder_so_called(kb, name_first):
    shop = repository(kb.folder / "Shop")
    records = [said(CENTS, project="shop"), said(FRIDAY, project=str(shop))]
    for record in records if name_first else reversed(records):
        kb.run(record)
    assert len(set(projects(kb))) == 1
    assert CENTS in brief(kb, shop)
    assert FRIDAY in brief(kb, shop)


@pytest.mark.parametrize("order", ["abc", "bac", "bca"])
def test_a_bare_name_joins_neither_of_two_until_a_setting_says_which(kb, order):
    ours, theirs = repository(kb.folder / "ours" / "api"), repository(kb.folder / "theirs" / "api")
    logs = [kb.folder / f"{letter}.jsonl" for letter in "abc"]
    records = {
        "a": said(CENTS, project="api"),
        "b": said(FRIDAY, project=str(ours)),
        "c": said(EXIF, project=str(theirs)),
    }
    for log, letter in zip(logs, order, strict=True):
        kb.add(records[letter], log=log)
    kb("run", *logs)
    assert CENTS not in brief(kb, ours) + brief(kb, theirs)
    kb.settings(f'[projects]\napi = "{kb.claim("EXIF")["project"]}"')
    for _ in range(2):
        kb("run", *logs)
        assert (CENTS in brief(kb, ours), CENTS in brief(kb, theirs), FRIDAY in brief(kb, theirs)) == (
            False,
            True,
            False,
        )


def test_a_setting_joins_projects_and_the_notes_follow(kb):
    kb.run(
        said(CENTS),
        said(CENTS, project="/srv/till"),
        said(FRIDAY, project="/srv/till"),
        said(EXIF, project="/srv/till"),
    )
    cut_line(kb.note("EXIF"), "rotated before")
    kb.settings('[projects]\n"/srv/till" = "shop"\nshop = "bakery"')
    kb.run()
    kb.run(said(EXIF, 9), said("ok", project="/srv/till/web"))
    assert kb.texts() == [CENTS, FRIDAY]
    assert set(projects(kb)) == {claim["note"].partition("/")[0] for claim in kb.claims()} == {"bakery"}
    assert "project: bakery" in kb.note("Fridays").read_text("utf-8")
    before = kb.files()
    kb.run()
    assert kb.files() == before


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('[projects]\nshop = "till"\ntill = "shop"', "circle"),
        ('[projects]\nshop = " "', "a name"),
        ('local_projects = ["shop"]\n[projects]\nshop = "till"', "local_projects"),
    ],
)
def test_a_wrong_setting_is_refused_and_moves_nothing(shop, setting, cause):
    shop.settings(setting)
    shop.run(code=2)
    assert cause in shop.last.err
    shop.settings("")
    assert set(projects(shop)) == {"shop"}


def test_an_upgrade_joins_the_clones_that_format_1_kept_apart(kb):
    shutil.copytree(FORMAT_1 / "notes", kb.out)
    shutil.copytree(FORMAT_1 / "private", kb.out / ".kb-distill")
    site = repository(kb.folder / "bakery-site", REMOTE)
    clone = shutil.copytree(site, kb.folder / "delivery-app")
    with closing(sqlite3.connect(kb.out / ".kb-distill" / "ledger.db")) as db, db:
        db.executemany("REPLACE INTO projects VALUES (?, ?)", [(str(root), root.name) for root in (site, clone)])
    before = kb.texts()
    kb("run")
    assert kb.texts() == before
    assert len({claim["project"] for claim in kb.claims()}) == 1
    assert brief(kb, site) == brief(kb, clone) != ""


@pytest.mark.parametrize(
    "worktree",
    [
        "/Users/al/conductor/workspaces/shop/lisbon",
        "/Users/al/conductor/workspaces/shop/lisbon/web",
        "/Users/al/code/shop/.conductor/lisbon",
        "/Users/al/.cursor/worktrees/shop/k3f",
    ],
)
def test_a_tools_worktree_on_another_machine_is_its_repository(kb, worktree):
    assert set(visit(kb, worktree, "/Users/al/code/shop")) == {"shop"}
