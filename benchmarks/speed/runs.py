"""The rows that time `kb-distill run`."""

import logging
import os
import shutil
import statistics
from functools import partial
from pathlib import Path

from benchmarks import PROGRAM
from benchmarks.speed import instant_llm
from benchmarks.speed.bench import REFERENCE, Bench
from benchmarks.speed.timing import Timing, once, row, side_by_side, times

NIGHT = 500  # lines
LONG_LOG = 10_000  # lines, from which one timing is steady enough
NO_CAPS = ("--max-calls", 10**6, "--max-tokens", 10**9)
LLM_DELAY = 1  # seconds
SLOW_CALLS = 16


def transcripts(bench: Bench) -> None:
    """A first run on transcripts, against parsing them."""
    _against_parsing(bench, "no LLM", "of-transcripts")


def transcripts_llm(bench: Bench) -> None:
    """The same with an LLM that answers at once, and no cap on its calls."""
    from tests.llm_server import LlmServer

    with LlmServer(instant_llm.answer) as server:
        _against_parsing(bench, "an LLM that answers at once", "with-llm", *server.options, *NO_CAPS)
        server.shutdown()


def _against_parsing(bench: Bench, remark: str, name: str, *options: object) -> None:
    sizes = [path.stat().st_size for path in bench.transcripts.rglob("*.jsonl")]
    ours = bench.first_run(name, bench.transcripts, *options)
    (parsing,) = side_by_side(partial(once, *REFERENCE, "parse", bench.transcripts), rounds=bench.rounds)
    work = f"first run, {len(sizes)} transcripts ({sum(sizes) / 1e6:.0f} MB), {remark}"
    row(work, ours, times(ours, parsing, "`json.loads` of each line"))


def five_conversations(bench: Bench) -> None:
    """A night that finds five transcripts of middling size, after all the others and alone."""
    old = Path(shutil.copytree(bench.transcripts, bench.scratch / "old"))
    new = bench.scratch / "new"
    new.mkdir()
    by_size = sorted(old.rglob("*.jsonl"), key=lambda path: path.stat().st_size)
    for path in by_size[len(by_size) // 2 :][:5]:
        path.rename(new / path.name)
    notes = bench.notes("nightly", old)
    yesterday = shutil.copytree(notes, bench.scratch / "yesterday")

    def night() -> Timing:
        shutil.rmtree(notes)
        shutil.copytree(yesterday, notes)
        return bench.run(notes.name, old, new)

    ours, alone = side_by_side(night, partial(bench.first_run, "empty", new), rounds=bench.rounds)
    row("a night of five more conversations", ours, times(ours, alone, "on an empty folder"))


def observations(bench: Bench) -> None:
    """First runs on logs of observations, against the reference."""
    for log in bench.logs:
        rounds = bench.rounds if _lines_of(log) < LONG_LOG else 1
        ours, reference = side_by_side(
            partial(bench.first_run, "of-log", log), partial(once, *REFERENCE, "embed", log), rounds=rounds
        )
        ratios = [times(ours, reference, "the reference")]
        if bench.bertopic:
            peer = once(bench.bertopic, "-m", "benchmarks.reference", "bertopic", log)
            ratios.append(times(ours, peer, "BERTopic"))
        row(f"first run, {_lines_of(log):,} lines", ours, *ratios)


def nothing_new(bench: Bench) -> None:
    """A night that finds nothing, against the reference on the first log."""
    log = bench.logs[0]
    bench.run("idle", log)
    ours, reference = side_by_side(
        partial(bench.run, "idle", log), partial(once, *REFERENCE, "embed", log), rounds=bench.rounds
    )
    row("a night with nothing new", ours, times(ours, reference, f"the reference on {_lines_of(log):,} lines"))


def large_log(bench: Bench) -> None:
    """A first run on the largest log, against a tenth of it; then a night on its ledger."""
    log = bench.log(bench.lines)
    ours = bench.first_run("large", log)
    tenth = bench.first_run("tenth", bench.log(bench.lines // 10))
    size = (bench.large / ".kb-distill" / "ledger.db").stat().st_size / log.stat().st_size
    ratios = times(ours, tenth, "a tenth of the lines"), f"its ledger is {size:.2f} × the log's size"
    row(f"first run, {bench.lines:,} lines", ours, *ratios)

    nights = [bench.log(NIGHT, seed) for seed in range(1, bench.rounds + 1)]
    on_large = statistics.median_low(bench.run("large", log, night) for night in nights)
    on_empty = statistics.median_low(bench.first_run("empty", night) for night in nights)
    row(f"a night of {NIGHT} lines on that ledger", on_large, times(on_large, on_empty, "on an empty one"))


def dask(bench: Bench) -> None:
    """The last log on a local Dask cluster, which must give the same notes."""
    from distributed import LocalCluster

    log = bench.logs[-1]
    alone = bench.first_run("without-dask", log)
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=logging.CRITICAL,  # its workers log a lost heartbeat when it closes
    ) as cluster:
        seconds = bench.first_run("with-dask", log, "--scheduler", cluster.scheduler_address).seconds
    if _notes_in(bench.scratch / "with-dask") != _notes_in(bench.scratch / "without-dask"):
        raise SystemExit("Dask gave other notes.")
    ours = Timing(seconds)  # the cluster's processor time and memory are not seen from here
    row(f"{_lines_of(log):,} lines on two Dask workers", ours, times(ours, alone, "without"), "the same notes")


def slow_llm(bench: Bench) -> None:
    """Calls to a slow LLM, several at once against one at a time."""
    from tests.llm_server import LlmServer

    timings = []
    for concurrency in (8, 1):
        out = shutil.copytree(bench.notes("of-transcripts", bench.transcripts), bench.scratch / f"slow-{concurrency}")
        with LlmServer(instant_llm.answer) as server:
            server.delay = LLM_DELAY
            options = [*server.options, "--max-calls", SLOW_CALLS, "--max-tokens", 10**9, "--quiet", "--out", out]
            environment = os.environ | {"KB_DISTILL_CONCURRENCY": str(concurrency)}
            timings.append(once(PROGRAM, "run", bench.transcripts, *options, environment=environment))
            server.shutdown()
    together, in_turn = timings
    work = f"{len(server.requests)} LLM calls of {LLM_DELAY} s, 8 at once"
    row(work, together, times(together, in_turn, "one at a time"))


def _lines_of(log: Path) -> int:
    with log.open("rb") as lines:
        return sum(1 for _ in lines)


def _notes_in(folder: Path) -> dict[Path, str]:
    return {path.relative_to(folder): path.read_text("utf-8") for path in folder.glob("[!.]*/*.md")}
