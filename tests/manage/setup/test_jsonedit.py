import json

from hypothesis import given, settings
from hypothesis import strategies as st

from kb_distill.manage.setup import jsonedit

WORDS = st.text('a{}[],:"\\ \né', max_size=4)
VALUES = st.recursive(st.none() | st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dictionaries(WORDS, VALUES, max_size=3), st.sampled_from([None, 0, 2, "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_removing_what_was_appended_restores_every_byte(inner, indent, newline):
    text = json.dumps({"before": 1, "inner": inner, "after": [2]}, indent=indent).replace("\n", newline)
    added = jsonedit.append(text, ["inner"], "ours", {"list": [1]})
    assert json.loads(added)["inner"] == inner | {"ours": {"list": [1]}}
    assert jsonedit.remove(added, ["inner", "ours"]) == text
    for key in inner:
        assert key not in json.loads(jsonedit.remove(text, ["inner", key]))["inner"]
