import subprocess
import sys
import time
from pathlib import Path

from conftest import Kb
from distributed import Client, LocalCluster

from benchmarks import kills, logs
from kb_distill.intake import workers as executors

HOLDING_A_POOL = """
import os, sys
from kb_distill.intake.processes import process_pool
with process_pool(2) as pool:
    print(pool.submit(os.getpid).result(), flush=True)
    sys.stdin.read()
"""


def test_worker_processes_give_the_same_notes_as_threads(tmp_path, monkeypatch):
    folder, alone, pooled = tmp_path / "logs", Kb(tmp_path / "alone"), Kb(tmp_path / "pooled")
    folder.mkdir()
    for seed in range(3):
        logs.write(folder / f"{seed}.jsonl", logs.records(400, seed))
    alone("run", folder)
    monkeypatch.setattr(executors, "WORTH_PROCESSES", 1)
    monkeypatch.setattr(executors, "local_workers", lambda: 2)
    monkeypatch.delattr(executors, "_threads")
    pooled("run", folder)
    assert len(pooled.claims()) > 10
    assert kills.outcome(pooled.out) == kills.outcome(alone.out)


def test_a_killed_run_leaves_no_worker():
    command = [sys.executable, "-c", HOLDING_A_POOL]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        assert int(run.stdout.readline()) != run.pid
        run.kill()
        assert run.communicate(timeout=60)[0] == b""  # the pipe closes only when all who inherited it have ended


def test_a_dask_cluster_gives_the_same_notes_even_if_a_worker_is_killed(tmp_path):
    folder, alone, pooled = tmp_path / "logs", Kb(tmp_path / "alone"), Kb(tmp_path / "pooled")
    folder.mkdir()
    for seed in range(8):
        logs.write(folder / f"{seed}.jsonl", logs.records(1000, seed))
    alone("run", folder)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster) as client,
    ):
        dask, address = Path(sys.executable).with_name("dask"), cluster.scheduler_address
        options = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen([dask, "worker", address, *options], stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=60)
            run = pooled.spawn("run", folder, "--scheduler", address)
            while run.poll() is None and sum(map(bool, client.processing().values())) < 2:
                time.sleep(0.01)
            assert run.poll() is None
            workers[0].kill()
            assert (run.communicate()[1], run.returncode) == ("", 0)
        finally:
            for worker in workers:
                worker.kill()
    assert len(pooled.claims()) > 50
    assert kills.outcome(pooled.out) == kills.outcome(alone.out)
