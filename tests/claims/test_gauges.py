from conftest import said


def test_a_line_that_recurs_with_other_numbers_leaves_the_notes(kb):
    readings = [said(f"The certificate expires in {60 - 7 * week} days.", 1 + week) for week in range(6)]
    kb.run(*readings[:2])
    assert kb.claims()
    for reading in readings[2:]:
        kb.run(reading)
    assert kb.texts() + kb.texts("review") == []
    assert not any(path.startswith("shop") for path in kb.files())


def test_a_setting_that_changes_often_is_no_gauge(kb):
    kb.run(*(said(f"Photo uploads are capped at {10 * day} MB.", day) for day in range(1, 7)))
    assert "Photo uploads are capped at 60 MB." in kb.texts()


def test_a_list_saved_at_one_time_is_no_gauge(kb):
    kb.run(*(said(f"Tier {n} invoices expire after {30 * n} days.") for n in range(1, 7)))
    assert len(kb.claims()) == 6
