"""Whether 30 review decisions on the first half of a labelled log improve the second half.

python -m benchmarks.taste FOLDER    with observations.jsonl and labels.jsonl (`id`, `label`)
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.kills import PROGRAM

DECISIONS = 30


def kb(out: str, *arguments: object, stdin: bytes = b"") -> list[dict]:
    printed = subprocess.check_output([PROGRAM, *arguments, "--out", out], input=stdin)
    return [json.loads(line) for line in printed.splitlines() if line.startswith(b"{")]


def second_half(lines: list[bytes], labels: dict[str, str], decisions: int) -> tuple[float, float]:
    """Precision and recall of the fate `signal`, after deciding on the claims that the model was least sure of."""
    with tempfile.TemporaryDirectory() as out:
        kb(out, "run", "-", stdin=b"".join(lines[: len(lines) // 2]))
        first = {row["id"]: labels[row["ref"]] for row in kb(out, "export", "observations")}
        standing = [claim for claim in kb(out, "export", "claims") if claim["status"] in ("active", "review")]
        clear = [claim for claim in standing if first[claim["evidence"][0]] != "unsure"]
        chosen = sorted(clear, key=lambda claim: claim["score"])[:decisions]
        flags = [f"--{'accept' if first[c['evidence'][0]] == 'signal' else 'reject'}={c['id']}" for c in chosen]
        kb(out, "review", *flags)
        kb(out, "run", "-", stdin=b"".join(lines[len(lines) // 2 :]))
        later = [row for row in kb(out, "export", "observations") if row["id"] not in first]
    promoted = [labels[row["ref"]] for row in later if row["fate"] == "signal" and labels[row["ref"]] != "unsure"]
    hits = promoted.count("signal")
    return hits / len(promoted), hits / [labels[row["ref"]] for row in later].count("signal")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    labels = {row["id"]: row["label"] for row in map(json.loads, (folder / "labels.jsonl").open("rb"))}
    for count in (0, DECISIONS):
        precision, recall = second_half((folder / "observations.jsonl").read_bytes().splitlines(True), labels, count)
        print(f"{count} decisions: precision {precision:.3f}, recall {recall:.3f}")
