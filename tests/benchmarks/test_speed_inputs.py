"""The speed benchmark times real work only while the product takes its inputs as real ones."""

import json

from benchmarks import transcripts
from benchmarks.speed import instant_llm


def test_the_instant_llm_gets_generated_transcripts_through_every_stage(kb, llm):
    llm.answer = instant_llm.answer
    folder = transcripts.write(kb.folder / "logs", 6)
    report = json.loads(kb("run", folder, "--json", *llm.options).out)
    assert report["awaiting_llm"] == 0
    assert len(kb.claims()) >= 12
    assert report["llm_refused"] <= len(kb.claims()) / 5
    assert {quote["speaker"] for claim in kb.claims() for quote in claim["quotes"]} >= {"person", "agent"}
