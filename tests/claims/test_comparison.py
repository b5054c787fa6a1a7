import pytest
from hard_pairs import pairs

from kb_distill.claims.comparing.comparison import contradiction, difference, distortion
from kb_distill.claims.comparing.paraphrase import likeness


@pytest.mark.parametrize(("a", "b"), pairs("contradicting"))
def test_contradictions_are_found_either_way_round(a, b):
    assert contradiction(a, b)
    assert contradiction(b, a)
    assert difference(a, b)


@pytest.mark.parametrize(("a", "b"), pairs("compatible"))
def test_other_words_and_details_are_no_contradiction(a, b):
    assert contradiction(a, b) is None
    assert contradiction(b, a) is None


@pytest.mark.parametrize(("source", "draft"), pairs("distorted"))
def test_a_close_copy_that_says_something_else_is_a_distortion(source, draft):
    assert distortion(source, draft)


@pytest.mark.parametrize(("source", "draft"), pairs("faithful"))
def test_a_rewrite_is_no_distortion(source, draft):
    assert distortion(source, draft) is None


@pytest.mark.parametrize("expected", ["same", "unsure", "other"])
def test_a_text_is_set_beside_what_the_user_deleted(expected):
    assert [pair for pair in pairs(f"deleted-{expected}") if likeness(*pair) != expected] == []


def test_the_reason_names_the_words():
    assert difference("Round weights up.", "Round weights down.").reason == 'one says "up" where the other says "down"'
