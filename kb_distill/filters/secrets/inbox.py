"""The fingerprints of what a hook redacted. A hook never opens the ledger, so they wait in a file beside it."""

import os
import re
from collections.abc import Collection

from kb_distill.records.secrets import Fingerprint
from kb_distill.settings import Settings

FILE_NAME = "withheld"
LINE = re.compile(rb"^(\d{1,19}) (\d{1,9}) (\d{1,9}) (\d{1,9})\r?\n", re.MULTILINE)


def leave_fingerprints(settings: Settings, fingerprints: Collection[Fingerprint]) -> None:
    if fingerprints and (new := set(fingerprints) - left_fingerprints(settings)):
        path = settings.private_folder / FILE_NAME
        with open(path, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.writelines(" ".join(map(str, fingerprint)) + "\n" for fingerprint in new)


def left_fingerprints(settings: Settings) -> set[Fingerprint]:
    path = settings.private_folder / FILE_NAME
    lines = LINE.findall(path.read_bytes()) if path.exists() else []
    return {Fingerprint._make(map(int, line)) for line in lines}
