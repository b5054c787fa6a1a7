import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb_distill.llm.replies import parse_reply

ANSWER = {"claims": [{"text": "Strip </think> from {replies}.", "quotes": ["a", "b"]}, {"text": "Use é."}]}


@pytest.mark.parametrize(
    "wrapping",
    [
        "JSON",
        "Sure!\n```json\nJSON\n```\nBye {x}",
        '<think>Perhaps {"claims": ["' + "a long first thought " * 20 + '"]}</think>JSON',
        '<think></think>In the form {"claims": [...]} or {}: JSON',
    ],
)
def test_the_object_is_found_in_chatter(wrapping):
    assert parse_reply(wrapping.replace("JSON", json.dumps(ANSWER))) == ANSWER


def test_a_quoted_tag_in_a_fenced_answer_is_text():
    assert parse_reply(f"```json\n{json.dumps(ANSWER)}\n```") == ANSWER


@pytest.mark.parametrize("text", ["", "I cannot.", "[1]", '<think>maybe {"claims": []}', '{"a":' * 100_000], ids=len)
def test_a_reply_may_hold_nothing(text):
    assert parse_reply(text) is None


def test_a_reply_cut_anywhere_gives_only_what_arrived_whole():
    text = json.dumps(ANSWER)
    for end in range(len(text)):
        claims = (parse_reply(text[:end]) or {}).get("claims", [])
        for claim, whole in zip(claims, ANSWER["claims"], strict=False):
            assert claim.get("text", whole["text"]) == whole["text"]
        if end > text.index("}, {"):
            assert claims[0] == ANSWER["claims"][0]


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from(['{"a":', "[", "]", "}", '"x"', '"\\ud800"', ",", "1", "\n", "</think>", '"'])))
def test_any_reply_gives_an_object_that_can_be_stored_or_nothing(pieces):
    found = parse_reply("".join(pieces))
    assert found is None or json.dumps(found, ensure_ascii=False).encode().startswith(b"{")
