"""Threads that wait on a busy machine must sleep. Their sleeps are counted, not timed."""

import os
import subprocess
import sys

import pytest

# A thread that spins does so for some milliseconds, far longer than the pause between two sums.
WORK = """
import os, resource, sys
os.sched_setaffinity(0, map(int, sys.argv[1:]))
import torch
import nextword
import nextword.verbs.train
from nextword.cli.main import main

def sums(*_, **__):
    torch.set_num_threads(2)
    numbers = torch.ones(1 << 17)
    for _ in range(5):
        before = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
        for _ in range(200):
            numbers.add_(1)
            sum(range(10_000))
        sleeps = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw - before
    print(sleeps)
    raise KeyboardInterrupt

nextword.verbs.train.train = sums
main(["train", "nplm", "corpus", "-o", "model"])
try:
    nextword.train("nplm", "corpus", "model")
except KeyboardInterrupt:
    pass
"""
RIVAL = "import os, sys\nos.sched_setaffinity(0, [int(sys.argv[1])])\nwhile True: pass"


@pytest.mark.skipif(sys.platform != "linux", reason="GNU OpenMP")
def test_threads_sleep_on_a_busy_machine_in_a_command_and_in_a_call(tmp_path):
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))[:2]]
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("OMP_", "GOMP_"))}
    rivals = [subprocess.Popen([sys.executable, "-c", RIVAL, core]) for core in cores]
    try:
        command = [sys.executable, "-c", WORK, *cores]
        printed = subprocess.check_output(command, env=environment, cwd=tmp_path)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    in_command, in_call = map(int, printed.split())
    assert min(in_command, in_call) >= 150, "of 200 waits"
