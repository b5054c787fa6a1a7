"""What machines that share a notes folder tell each other."""

from typing import Any

from msgspec import Struct


class Fact(Struct, kw_only=True, omit_defaults=True):
    """One line of the shared log: the value of one part of a claim, a note or a piece of evidence.

    Of all the lines about one part, the one with the most edits holds, and then the one with the most changes. So a
    change prevails over all that its machine knew, the user's over a model's, and no clock has to be right.
    """

    of: str  # an id
    part: str
    value: Any = None  # None once it no longer holds
    edits: int = 0  # how many of its changes were the user's
    changes: int = 0
    earlier: list[int] = []  # of a wording: the keys of those that it came after
