"""Runs mutants under gputui, and keeps each reply, and a dump of each miss."""

from __future__ import annotations

import contextlib
import gzip
import json
import re
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from building import BUILT_IN, PROGRAM, is_built
from mutant import Mutant
from outcome import DUMP, Outcome, load_outcome
from verdict import SCORED, Grade, judge

sys.path.append(str(Path(__file__).parents[1] / "bench"))
from processes import Job  # noqa: E402

# What the subjects' harness prints.
STILL_RUNNING, GAVE_UP, FINISHED = "subject: still running", "subject: gave up", "subject: finished"
GPU_ERROR = re.compile(
    r"cudaError(Illegal|Misaligned|Assert|LaunchFailure|InvalidAddressSpace|InvalidPc|HardwareStack)"
    r"|illegal memory access|misaligned address|device-side assert|unspecified launch failure"
)
# For one mutant, most of which is for PyTorch to start on a busy machine.
RUN_SECONDS = 60
TIME_LIMIT = RUN_SECONDS + 20.0
# No subject's kernel takes a tenth of this.
HANG_SECONDS = 2.0
# So many runs in a row with no reply mean that something is wrong with the machine.
MOST_SILENT_RUNS = 6


def wait_until(job: Job, has_come: Callable[[], bool], seconds: float) -> bool:
    """Gives up when the job ends."""
    deadline = time.monotonic() + seconds
    while not has_come() and job.process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.02)
    return has_come()


def time_left(job: Job) -> float:
    return max(0.0, job.start + TIME_LIMIT - time.monotonic())


def replies_of(job: Job) -> list[dict[str, Any]]:
    replies = []
    for line in job.out:
        # The last line of one that was cut off may be a part.
        with contextlib.suppress(json.JSONDecodeError):
            replies.append(json.loads(line.text))
    return replies


def keep_dump(dump: Path) -> None:
    with dump.open("rb") as plain, gzip.open(dump.with_name(DUMP), "wb", compresslevel=6) as packed:
        shutil.copyfileobj(plain, packed)


@dataclass
class Runner:
    folder: Path
    gputui: str
    environment: dict[str, str]
    deadline: float  # on the monotonic clock; no mutant starts after it
    silent_runs: int = 0

    def command(self, mutant: Mutant) -> list[str]:
        home = self.folder / mutant.name
        return [sys.executable, "-B", str(home / mutant.source)] if mutant.build == "jit" else [str(home / PROGRAM)]

    def source_map(self, mutant: Mutant) -> list[str]:
        built_in = str(self.folder) if mutant.build == "jit" else (self.folder / mutant.name / BUILT_IN).read_text()
        return [] if built_in == str(self.folder) else [f"--source-map={built_in}={self.folder}"]

    def debug(self, mutant: Mutant, dump: Path) -> Outcome:
        """A miss is known only once the batch has ended, so a dump is always asked for."""
        commands = ["run", "explain"]
        if not mutant.is_huge and not mutant.is_control:
            commands.append(f"generate-core-file {dump}")
        if mutant.is_checked:
            commands = ["catch nan", "catch overrun", *commands, "info checks"]
        options = [word for command in commands for word in ("-ex", command)]
        options += [f"--timeout={RUN_SECONDS}", *self.source_map(mutant)]
        job = Job([self.gputui, "--batch", "--json", *options, "--", *self.command(mutant)], self.environment)
        try:
            # Programs differ too much in how long they take to start for `--timeout` to find the moment.
            if mutant.truth.kind == "hang":
                wait_until(job, lambda: bool(job.out) or STILL_RUNNING in job.text, TIME_LIMIT)
                if not job.out:
                    job.process.send_signal(signal.SIGINT)
        finally:
            job.finish(time_left(job))
        output = [line.text[:400] for line in job.err[-60:]]
        output.append("cut off" if job.was_cut_off else f"status {job.process.returncode}")
        return Outcome(replies_of(job), "\n".join(output), round(job.seconds, 2))

    def behaviour_alone(self, mutant: Mutant) -> str:
        job = Job(self.command(mutant), self.environment)
        is_slow = wait_until(job, lambda: STILL_RUNNING in job.text, TIME_LIMIT)
        job.finish(HANG_SECONDS if is_slow else time_left(job))
        if FINISHED in job.text:
            return "none"
        if GPU_ERROR.search(job.text):
            return "fault"
        return "hang" if is_slow else "broken"

    def has_same_bits(self, mutant: Mutant, outcome: Outcome) -> bool:
        job = Job(self.command(mutant), self.environment)
        job.finish(time_left(job))
        digest = re.search(rf"{FINISHED} with \w+", job.text)
        return digest is not None and digest[0] in outcome.output

    def run_one(self, mutant: Mutant) -> None:
        if time.monotonic() > self.deadline or self.silent_runs >= MOST_SILENT_RUNS:
            return
        dump = self.folder / mutant.name / "stop.core"
        for stale in (dump, dump.with_name(DUMP)):
            stale.unlink(missing_ok=True)
        outcome = self.debug(mutant, dump)
        self.silent_runs = 0 if any(reply.get("ok") for reply in outcome.replies) else self.silent_runs + 1
        kind = outcome.explanation["kind"] if outcome.explanation else "none"
        is_as_planted = FINISHED in outcome.output if mutant.is_control else GAVE_UP not in outcome.output
        if mutant.is_checked and mutant.is_control:
            outcome.has_same_bits = self.has_same_bits(mutant, outcome)
        elif not mutant.is_checked and (kind != mutant.truth.kind or not is_as_planted):
            outcome.alone = self.behaviour_alone(mutant)
        grade = judge(mutant.truth, outcome).grade
        if grade in SCORED and grade != Grade.RIGHT and dump.exists():
            keep_dump(dump)
        dump.unlink(missing_ok=True)
        outcome.save(self.folder, mutant)
        print(f"{mutant.name}: {grade.value}, {outcome.seconds:.1f} s\n", end="", flush=True)

    def has_run(self, mutant: Mutant) -> bool:
        """One that could not even start, as with no PyTorch, is tried again."""
        outcome = load_outcome(self.folder, mutant)
        return outcome is not None and outcome.alone != "broken"

    def run(self, mutants: list[Mutant], jobs: int) -> None:
        """Leaves out those that have run, so a run that was cut short can be taken up again."""
        wanted = [mutant for mutant in mutants if is_built(self.folder, mutant) and not self.has_run(mutant)]
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(self.run_one, wanted))
        if self.silent_runs >= MOST_SILENT_RUNS:
            print(f"Stopped: gputui failed in {MOST_SILENT_RUNS} runs in a row. Try `gputui doctor`.", flush=True)
