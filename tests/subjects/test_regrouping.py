"""A note splits when its claims clearly call for it, and never once the user has touched it."""

import pytest
from conftest import CURATED, edit, said

UPLOADS = [
    f"Photo uploads are {done}."
    for done in (
        "rotated before they are stored",
        "scanned for viruses",
        "resized by a background worker",
        "stripped of location data",
    )
]
DEPLOYS = [
    f"Production deploys {what}."
    for what in (
        "need a green pipeline",
        "are announced in the team channel",
        "start with a canary",
        "roll back on errors",
    )
]


@pytest.mark.parametrize("touched", [False, True])
def test_a_note_of_two_subjects_splits_unless_the_user_has_touched_it(kb, monkeypatch, touched):
    with monkeypatch.context() as lumping:
        lumping.setattr("kb_distill.cluster.togetherness", lambda _: -1.0)
        kb.run(*(said(text, day) for day, text in enumerate(UPLOADS[1:] + DEPLOYS[1:], 1)), options=CURATED)
    assert kb.note("viruses") == kb.note("canary")
    if touched:
        edit(kb.note("viruses"), "\n## ", "\nMy own remark.\n\n## ")
    kb.run(said(UPLOADS[0], 10), said(DEPLOYS[0], 11), options=CURATED)
    assert (kb.note("viruses") == kb.note("canary")) == touched
    assert kb.note("viruses") == kb.note("location data")


@pytest.mark.parametrize("touched", [False, True])
def test_two_notes_of_one_subject_merge_unless_the_user_has_touched_them(kb, monkeypatch, touched):
    twins = ["Photo uploads are scanned for viruses.", "Photo uploads are scanned for malware and viruses by a worker."]
    with monkeypatch.context() as parting:
        parting.setattr("kb_distill.cluster.togetherness", lambda _: 2.0)
        kb.run(*(said(text, day) for day, text in enumerate([*twins, *DEPLOYS], 1)), options=CURATED)
    paths = {kb.note(text) for text in twins}
    assert len(paths) == 2
    for path in paths if touched else ():
        edit(path, "\n## ", "\nMy own remark.\n\n## ")
    kb.run(said(UPLOADS[0], 10), options=CURATED)
    assert len({kb.note(text) for text in twins}) == (2 if touched else 1)
