"""What the recorder costs a program that runs under --on-fault."""

from __future__ import annotations

import os
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Callable

from live_rows import need_gpu, program, time_per_launch
from processes import Job
from results import Result, Sample, medians, size
from rig import Rig, Skip, weighed


def need_real_gpu(rig: Rig) -> None:
    need_gpu(rig)
    if rig.uses_standin:
        raise Skip("the stand-in launches no kernels")


def time_per_step(job: Job) -> Sample:
    found = re.search(r"([\d.]+) ms per step", job.text)
    return Sample(float(found[1]) * 1e-3) if found else Sample(job.seconds, "did not let the program finish")


def train_in_turns(rig: Rig) -> tuple[Sample, Sample]:
    """With gputui and without. A step varies by a quarter from one minute to the next, so the two take turns."""
    argv = ["python3", "tests/programs/training.py", "300"]
    ours, theirs = rig.scratch / "our-turn", rig.scratch / "their-turn"
    for fifo in (ours, theirs):
        fifo.unlink(missing_ok=True)
        os.mkfifo(fifo)
    with open(ours, "r+b", buffering=0) as first_turn, ThreadPoolExecutor() as pool:
        first_turn.write(b".")
        alone = pool.submit(rig.run, argv, {"TURNS": f"{theirs}:{ours}"})
        noted = rig.gputui(["--on-fault", *argv], ["run"], {"TURNS": f"{ours}:{theirs}"})
    return time_per_step(noted.job), time_per_step(alone.result())


def training(rig: Rig) -> list[Result]:
    """Starting PyTorch takes longer than the steps, and so no side stops at the usual ten seconds."""
    need_real_gpu(rig)
    pairs = sorted((train_in_turns(rig) for _ in range(rig.runs)), key=lambda pair: pair[0].value / pair[1].value)
    noted, alone = next((pair for pair in pairs if pair[0].problem or pair[1].problem), pairs[len(pairs) // 2])
    ratios = "ratios " + ", ".join(f"{pair[0].value / pair[1].value:.3f}" for pair in pairs)
    return [Result("a step of `training.py` under `--on-fault`", noted, 1.05, "no debugger", alone, note=ratios)]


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
