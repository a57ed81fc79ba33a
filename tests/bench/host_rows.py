"""The host's side of a live program, beside gdb. It needs no GPU."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import Callable

from results import Result, Sample, medians, mismatch
from rig import Rig, Skip, as_options

PROGRAM = "build/standin/busy_host"
THREADS = 2000


def threads(rig: Rig) -> list[Result]:
    if not Path(PROGRAM).exists():
        raise Skip(f"{PROGRAM} is not built")
    work = f"start {THREADS:,} host threads, stop, and show every stack"

    def ours() -> Sample:
        steps = ["break -host arrive", "run", "thread apply all bt"]
        session = rig.gputui([PROGRAM, "threads", str(THREADS)], steps)
        stacks = [each["frames"] for each in session.answers[2].get("threads") or []]
        resting = sum(any(frame["function"] == "rest" for frame in frames) for frames in stacks)
        return Sample(session.job.seconds, mismatch(resting, THREADS))

    def theirs() -> Sample:
        commands = as_options(["break arrive", "run", "thread apply all bt"])
        argv = ["gdb", "-nx", "-q", "-batch", *commands, "--args", PROGRAM, "threads", str(THREADS)]
        job = rig.run(argv, {"DEBUGINFOD_URLS": ""})
        return Sample(job.seconds, mismatch(len(re.findall(r" in rest \(", job.text)), THREADS))

    if not shutil.which("gdb"):
        own = medians(rig.runs, [ours])[0]
        return [Result(work, own, 1.0, "gdb", note="gdb is not on the PATH")]
    own, other = medians(rig.runs, [ours, theirs])
    return [Result(work, own, 1.0, "gdb", other)]


ROWS: dict[str, Callable[[Rig], list[Result]]] = {"threads": threads}
