"""Claims that two machines learned without knowing of each other."""

import pytest
from conftest import CENTS, CURATED, cut_line, edit, said
from machines import Machine, meet

DOCKER, AGAIN = "The tests need Docker.", "The tests require Docker."


@pytest.fixture
def machines(tmp_path):
    laptop = Machine(tmp_path / "laptop")
    laptop.run(said(CENTS))
    desktop = laptop.clone("desktop")
    desktop.run()
    return laptop, desktop


@pytest.mark.parametrize("is_own", [False, True])
def test_what_one_deleted_takes_the_others_wording_along_unless_the_user_wrote_that(machines, is_own):
    laptop, desktop = machines
    laptop.run(said(DOCKER, 5), options=CURATED)
    cut_line(laptop.note(DOCKER), f"- {DOCKER}")
    laptop.run()
    if is_own:
        edit(desktop.note(CENTS), "- Money", f"- {AGAIN}\n- Money")
        desktop.run()
    else:
        desktop.run(said(AGAIN, 6), options=CURATED)
    meet(laptop, desktop)
    assert laptop.texts() == desktop.texts() == ([CENTS, AGAIN] if is_own else [CENTS])


def test_a_deletion_takes_no_other_claim_along(machines):
    laptop, desktop = machines
    laptop.run(said(DOCKER, 5), options=CURATED)
    cut_line(laptop.note(DOCKER), f"- {DOCKER}")
    laptop.run()
    desktop.run(said("The tests never need Docker.", 6), options=CURATED)
    meet(laptop, desktop)
    assert laptop.texts() == desktop.texts() == [CENTS, "The tests never need Docker."]


def test_look_alikes_stay_apart_and_of_two_wordings_the_users_is_kept(machines):
    laptop, desktop = machines
    ports = ["Staging uses the shared bucket.", "Production uses the shared bucket."]
    laptop.run(said(DOCKER, 5), said(ports[0], 5), options=CURATED)
    edit(desktop.note(CENTS), "- Money", f"- {AGAIN}\n- Money")
    desktop.run(said(ports[1], 6), options=CURATED)
    meet(laptop, desktop)
    assert laptop.texts() == desktop.texts() == sorted([CENTS, AGAIN, *ports])
