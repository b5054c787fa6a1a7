"""What is kept of a value that must stay out."""

from typing import NamedTuple


class Fingerprint(NamedTuple):
    """Enough to know the value in any later text, without holding it."""

    digest: int
    length: int
    anchor: int  # a short checksum of its longest word, by which the places worth hashing are found
    offset: int  # of that word within it
