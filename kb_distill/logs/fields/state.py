"""What a reader remembers from one record of a log to the next.

Many logs do not say whether an agent's text closes its turn or leads to a tool call, so the text is held until
a later record tells. Held text is the only log text in a state, and `release` takes it out.
"""

from typing import Any

from kb_distill.records.observations import Observation

State = dict[str, Any]
REMEMBERED_CALLS = 32


def hold(state: State, turns: list[Observation]) -> None:
    for turn in turns:
        turn.line = state.get("line", 0)
        state.setdefault("held", []).append(turn)


def release(state: State) -> list[Observation]:
    held: list[Observation] = state.pop("held", [])
    return held


def remember_call(state: State, call: str | None) -> None:
    if call:
        state["calls"] = [*state.get("calls", ())[1 - REMEMBERED_CALLS :], call]


def is_recent_call(state: State, call: str | None) -> bool:
    return call in state.get("calls", ())
