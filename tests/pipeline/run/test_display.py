"""What a run shows."""

import os
import pty
import re
import time
from contextlib import suppress
from pathlib import Path

import pytest

from nextword.base.progress import PROGRESS_FILE, progress
from nextword.pipeline.layout import progress_file
from nextword.pipeline.run.display.jobs import Forecast, Job
from nextword.pipeline.run.job import saved_plan


def test_without_a_terminal_each_step_is_a_line_and_the_scoreboard_comes_last(project):
    output = (project / "first-run.txt").read_text()
    steps = re.findall(r"^(\d)/6 +\d:\d\d  (.*)", output, re.MULTILINE)
    assert [number for number, _ in steps] == list("123456")
    assert steps[0][1] == "Building the corpus" and "Select jobs" not in output
    assert "[train trigram] The counts of" in output  # a job's warning
    table = output.partition("On corpus")[2].partition("Open reports/index.html")[0]
    scores = sorted((own["perplexity"], name) for name, own in project.metrics.items())
    shown = [line.split()[:2] for line in table.strip().splitlines()[1:]]
    assert shown == [[name, f"{perplexity:.1f}"] for perplexity, name in scores]
    (log,) = (project / ".snakemake/log").iterdir()
    assert "Select jobs" in log.read_text()


def test_a_terminal_shows_what_is_running_and_snakemakes_flags_still_work(project):
    ours, theirs = pty.openpty()
    command = "TERM=xterm snakemake --printshellcmds --forcerun corpus --until corpus"
    process = project.start(command, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # which is how Linux says that its program has ended
        while chunk := os.read(ours, 4096):
            shown += chunk
    assert process.wait() == 0
    assert b"0 of 1 steps" in shown and b"1/1" in shown and b"nextword step corpus" in shown


def test_the_time_left_counts_a_jobs_own_progress_and_the_steps_that_wait(inside, monkeypatch):
    training, *waiting = [s for s in saved_plan().steps.values() if s.rule == "train"]
    monkeypatch.setenv(PROGRESS_FILE, str(progress_file(training.receipt)))
    job = Job("Training", training, Path("absent.log"), time.time() - 30)
    Path("data/timings").rename("elsewhere")
    forecast = Forecast(waiting)
    assert forecast.seconds_left([job]) is None
    with progress("ngram", 100, " steps") as bar:
        later = time.monotonic() + 30
        monkeypatch.setattr(time, "monotonic", lambda: later)
        bar.update(25)
        job.news()
    assert job.progress.left == pytest.approx(90, rel=0.1)
    assert forecast.seconds_left([job]) == pytest.approx(90 + 120, rel=0.1)
