"""Runs kb-distill on a labelled set, and prints as JSON how good its notes are."""

import argparse
import json
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import PROGRAM, ignore_own_settings
from benchmarks.quality import conversations, observations
from benchmarks.quality.notes import installed
from benchmarks.replies import Replay
from tests.llm_server import LlmServer


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("set", type=Path, help="a labelled folder, such as benchmarks/sets/conversations")
    parser.add_argument("options", nargs="*", help="after `--`: options for `kb-distill run`")
    parser.add_argument("--only", action="append", default=[], metavar="AUTHOR", help="one folder of conversations")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder for the notes, to read them")
    parser.add_argument("--replay", action="store_true", help="the set's replies.json answers as the LLM")
    parser.add_argument("--program", default=PROGRAM, help="another installation's kb-distill")
    given = parser.parse_intermixed_args()
    is_log = (given.set / "labels.jsonl").exists()
    if not is_log and not (given.set / "facts.jsonl").exists():
        parser.error(f"{given.set} holds neither labels.jsonl nor facts.jsonl")
    if given.replay and not (given.set / "replies.json").exists():
        parser.error(f"{given.set} holds no replies.json")
    if given.keep and given.keep.exists():
        parser.error(f"{given.keep} exists, and notes from before would count")

    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        if given.replay:
            server = stack.enter_context(LlmServer(Replay(given.set / "replies.json").answer))
            stack.callback(server.shutdown)
            given.options += server.options
        ignore_own_settings(Path(scratch))
        program = installed(given.program)
        out = given.keep or Path(scratch, "notes")
        if is_log:
            figures = observations.score(given.set, program, out, given.options)
        else:
            figures = conversations.score(given.set, program, out, given.options, given.only)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
