from conftest import CURATED, said

from kb_distill.records import claims

DOUBTFUL = [
    "Money is stored as integer cents, never as floats.",
    "Every migration must be reversible, because we roll back often.",
    "Product photos are always resized to 1600 pixels before upload.",
    "Never call the tax service from a request handler.",
]


def test_a_crowded_night_fills_the_queue_and_still_hears_what_bears_on_a_note(kb, monkeypatch):
    monkeypatch.setenv("KB_DISTILL_REVIEW_LIMIT", "1")
    kb.run(said("The session timeout is 30 minutes."), options=CURATED)
    monkeypatch.setattr(claims, "SIGNAL", 2)
    change = said("The session timeout is 45 minutes.", 9, "prompt")
    kb.run(*(said(text, day) for day, text in enumerate(DOUBTFUL, 2)), change)
    by_status = {claim["status"]: claim["text"] for claim in kb.rows("claims")}
    assert "45 minutes" in by_status["active"]
    assert "30 minutes" in by_status["superseded"]
    assert by_status["review"] in DOUBTFUL
