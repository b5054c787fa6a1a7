"""Times kb-distill as whole processes, each beside its comparison, and prints a markdown table."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import ignore_own_settings
from benchmarks.speed import commands, runs
from benchmarks.speed.bench import Bench
from benchmarks.speed.timing import HEADER

# Those that load a library into this process come last, where its size cannot pass for a light command's.
ROWS = {
    "transcripts": runs.transcripts,
    "five-conversations": runs.five_conversations,
    "observations": runs.observations,
    "nothing-new": runs.nothing_new,
    "large-log": runs.large_log,
    "hooks": commands.hooks,
    "searches": commands.searches,
    "reports": commands.reports,
    "init": commands.init,
    "filter": commands.pipe,
    "transcripts-llm": runs.transcripts_llm,
    "slow-llm": runs.slow_llm,
    "mcp": commands.mcp,
    "dask": runs.dask,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="rows:\n" + "\n".join(f"  {name:20}{timed.__doc__}" for name, timed in ROWS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help="by default, all")
    parser.add_argument("--transcripts", type=Path, metavar="FOLDER", help="real ones, in place of generated ones")
    parser.add_argument("--conversations", type=int, default=273, metavar="N", help="to generate (%(default)s)")
    parser.add_argument("--log", type=Path, action="append", default=[], help="your own native log; may be repeated")
    parser.add_argument("--lines", type=int, default=1_000_000, metavar="N", help="of the largest log (%(default)s)")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="of each short timing (%(default)s)")
    parser.add_argument("--generator", metavar="PROGRAM", help="another one that prints a log, given LINES and SEED")
    parser.add_argument("--bertopic", metavar="PYTHON", help="one that has both bertopic and kb-distill")
    given = parser.parse_args()
    if unknown := [name for name in given.rows if name not in ROWS]:
        parser.error(f"{unknown[0]} is none of {', '.join(ROWS)}")
    if given.transcripts and not any(given.transcripts.rglob("*.jsonl")):
        parser.error(f"{given.transcripts} holds no .jsonl file")
    return given


def main() -> None:
    given = parse_arguments()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # without bytecode, imports take three times as long
    with tempfile.TemporaryDirectory() as scratch:
        ignore_own_settings(Path(scratch))
        bench = Bench(
            scratch=Path(scratch),
            lines=given.lines,
            conversations=given.conversations,
            rounds=given.rounds,
            own_transcripts=given.transcripts,
            own_logs=given.log,
            generator=given.generator,
            bertopic=given.bertopic,
        )
        bench.make_demo()
        print(HEADER)
        for name, timed in ROWS.items():
            if name in given.rows or not given.rows:
                timed(bench)


if __name__ == "__main__":
    main()
