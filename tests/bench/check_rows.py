"""What `catch` and `watch -l` cost a program that they never stop."""

from __future__ import annotations

import re
import shutil
from typing import Callable

from processes import Job
from recorder_rows import need_real_gpu, time_per_step
from results import Result, Sample, mismatch
from rig import Rig, Session

# PyTorch's kernels are all read once, before the steps that count.
LONG_LIMIT = 400.0
BUSY_STEPS = 60


def busy_training(steps: int) -> list[str]:
    return ["python3", "tests/programs/training.py", str(steps), "512"]


def if_unstopped(session: Session, sample: Sample) -> Sample:
    ending, checks = session.answers[-2:]
    sample.problem = mismatch([ending.get("reason"), checks.get("slow_because")], ["exit", None]) or sample.problem
    return sample


def checked_step(rig: Rig, kind: str) -> Sample:
    target = ["--on-fault", "--catch", kind, *busy_training(BUSY_STEPS)]
    session = rig.gputui(target, ["run", "info checks"], limit=LONG_LIMIT)
    return if_unstopped(session, time_per_step(session.job))


def nan(rig: Rig) -> list[Result]:
    need_real_gpu(rig)
    alone = time_per_step(rig.run(busy_training(BUSY_STEPS)))
    return [Result("a busy step under `--on-fault --catch nan`", checked_step(rig, "nan"), 2.5, "no debugger", alone)]


def overrun(rig: Rig) -> list[Result]:
    need_real_gpu(rig)
    work, checked = "a busy step under `--on-fault --catch overrun`", checked_step(rig, "overrun")
    alone = time_per_step(rig.run(busy_training(BUSY_STEPS)))
    has_peer = rig.wants_long and shutil.which("compute-sanitizer")
    peer = time_per_step(rig.run(["compute-sanitizer", *busy_training(3)], limit=LONG_LIMIT)) if has_peer else None
    return [Result(work, checked, 3.0, "no debugger", alone), Result("the same", checked, 0.1, "memcheck", peer)]


def time_of_launches(job: Job) -> Sample:
    laps = re.findall(r"^([\d.]+) ms$", job.text, re.MULTILINE)
    return Sample(float(laps[-1]) * 1e-3) if laps else Sample(job.seconds, "did not let the program finish")


def watch(rig: Rig) -> list[Result]:
    need_real_gpu(rig)
    cubin = str(rig.scratch / "kernels.cubin")
    rig.run(["nvcc", "-w", "-O3", "-cubin", "-arch=native", "-o", cubin, "tests/checks/kernels.cu"])
    launch = "run scale 262144 256 b a 2f"
    script = ["new a 67108864", "new b 67108864", "new c 1", "pause", launch, launch, "lap", *[launch] * 100, "lap"]
    argv = ["build/dist/launches", cubin, *script]
    session = rig.gputui(argv, ["break pause_here", "run", "watch -l buffers[2][0]", "continue", "info checks"])
    watched = if_unstopped(session, time_of_launches(session.job))
    work = "100 passes over 256 MB under `watch -l`"
    return [Result(work, watched, 2.0, "no debugger", time_of_launches(rig.run(argv)))]


ROWS: dict[str, Callable[[Rig], list[Result]]] = {"nan": nan, "overrun": overrun, "watch": watch}
