"""What the recorder costs a program that runs under --on-fault."""

from __future__ import annotations

import re
from typing import Callable

from live_rows import need_gpu, program, time_per_launch
from processes import Job
from results import Result, Sample, medians, middle, size
from rig import Rig, Skip, weighed


def need_real_gpu(rig: Rig) -> None:
    need_gpu(rig)
    if rig.uses_standin:
        raise Skip("the stand-in launches no kernels")


def time_per_step(job: Job) -> Sample:
    found = re.search(r"([\d.]+) ms per step", job.text)
    return Sample(float(found[1]) * 1e-3) if found else Sample(job.seconds, "did not let the program finish")


def training(rig: Rig) -> list[Result]:
    """Starting PyTorch takes longer than the steps, and so no side stops at the usual ten seconds."""
    need_real_gpu(rig)
    argv = ["python3", "tests/programs/training.py", "200"]
    pairs = [(rig.gputui(["--on-fault", *argv], ["run"]).job, rig.run(argv)) for _ in range(rig.runs)]
    noted, alone = (middle([time_per_step(pair[side]) for pair in pairs]) for side in (0, 1))
    return [Result("a step of `training.py` under `--on-fault`", noted, 1.05, "no debugger", alone)]


def endurance(rig: Rig) -> list[Result]:
    need_real_gpu(rig)
    if not rig.wants_long:
        raise Skip("this takes a minute")

    def noted(launches: int) -> Sample:
        session = rig.gputui(["--on-fault", *weighed([*program("many_launches"), str(launches)])], ["run"], limit=120)
        sample = time_per_launch(session.job)
        sample.memory = session.peak_bytes()
        return sample

    alone = medians(rig.runs, [lambda: time_per_launch(rig.run([*program("many_launches"), "100000"]))])[0]
    few, many = noted(100_000), noted(10_000_000)
    memory = [Sample(each.memory, each.problem) for each in (many, few)]
    return [
        Result("a launch under `--on-fault`, the mean of ten million", many, 1.25, "no debugger", alone),
        Result("the program's peak memory then", memory[0], 1.01, "after 100,000", memory[1], size),
    ]


ROWS: dict[str, Callable[[Rig], list[Result]]] = {"training": training, "endurance": endurance}
