"""The rows that need a GPU. The right answers follow from the first comment of each program."""

from __future__ import annotations

import importlib.util
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Callable, Mapping, Sequence

import driver_trace
from processes import Job
from results import REPEAT_WITHIN, Result, Sample, Side, medians, middle, mismatch, seconds
from rig import STANDIN_PROGRAM, TIME_LIMIT, Rig, Session, Skip, Steps, has_cuda_gdb
from rig import printed_values, threads_by_line

FROM_LAUNCH = -1
BY_TRAPS = "set gpu-conditions off"


@dataclass
class Script:
    """One debugger's way to do the work. It is timed from the end of one step to the end of another."""

    steps: Steps
    timed: tuple[int, int]
    check: Callable[[Session], str]
    repeats: int = 1  # how many times the timed steps do the work
    passes_traps: bool = False  # whether the GPU stops and goes on many times in them

    def span(self, session: Session) -> tuple[float, float]:
        first, last = self.timed
        return session.job.start if first == FROM_LAUNCH else session.answers[first].at, session.answers[last].at

    def sample(self, session: Session) -> Sample:
        start, end = self.span(session)
        return Sample((end - start) / self.repeats, self.check(session))


def need_gpu(rig: Rig) -> None:
    if not rig.uses_standin and subprocess.run(["tests/has-gpu"], timeout=TIME_LIMIT, check=False).returncode:
        raise Skip("this needs an NVIDIA GPU and nvcc")


def program(name: str) -> list[str]:
    return [sys.executable, "tests/programs/triton_fault.py"] if name == "triton_fault" else [f"build/programs/{name}"]


def run_ours(rig: Rig, name: str, steps: Steps, environment: Mapping[str, str] = {}) -> Session:
    if rig.uses_standin:
        return rig.gputui(STANDIN_PROGRAM, steps, {**rig.standin(name), **environment})
    # The first run of a framework may have to read gigabytes, and compile.
    return rig.gputui(program(name), steps, environment, 2 * TIME_LIMIT if name == "triton_fault" else TIME_LIMIT)


def run_theirs(rig: Rig, name: str, steps: Steps) -> Session:
    if rig.uses_standin:
        return rig.cuda_gdb([], [f"target cudacore {rig.core(name)}" if step == "run" else step for step in steps])
    return rig.cuda_gdb(["--args", *program(name)], steps, TIME_LIMIT if name == "triton_fault" else rig.peer_limit)


def fresh_trace(rig: Rig) -> dict[str, str]:
    trace = rig.scratch / "trace"
    trace.unlink(missing_ok=True)
    return {"GPUTUI_TRACE": str(trace)}


def time_in_driver(rig: Rig, whole: float, calls: list[driver_trace.Call]) -> float:
    print(f"{rig.row}: {seconds(whole)} traced: {driver_trace.costliest(calls)}", file=sys.stderr)
    return driver_trace.total(calls)


def beside_cuda_gdb(rig: Rig, work: str, target: float, ours: Side, theirs: Side | None) -> Result:
    if not theirs or not has_cuda_gdb():
        note = "cuda-gdb is not on the PATH" if theirs else "cuda-gdb was left out"
        return Result(work, medians(rig.runs, [ours])[0], target, "cuda-gdb", note=note)
    own, other = medians(rig.runs, [ours, theirs])
    return Result(work, own, target, "cuda-gdb", other)


def time_stopping(rig: Rig, name: str, calls: list[driver_trace.Call]) -> float:
    """The driver stops the GPU by itself, outside any call. The kernel's own time is that of a run with no trap."""
    run_ours(rig, name, ["run"], fresh_trace(rig))
    own = driver_trace.time_to_stops(driver_trace.calls_between(rig.scratch / "trace", 0, time.monotonic()))
    waits = driver_trace.time_to_stops(calls)
    print(f"{rig.row}: {seconds(waits)} waiting for stops; the kernel alone takes {seconds(own)}", file=sys.stderr)
    return max(0.0, waits - own)


def compare(rig: Rig, work: str, name: str, target: float, ours: Script, theirs: Script | None) -> Result:
    """A first run warms the caches and is traced; the timed ones are not, since tracing takes time."""
    need_gpu(rig)
    traced = run_ours(rig, name, ours.steps, fresh_trace(rig))
    if traced.job.was_cut_off:
        return Result(work, Sample(traced.job.seconds, "did not finish"), target, "cuda-gdb")
    start, end = ours.span(traced)
    calls = driver_trace.calls_between(rig.scratch / "trace", start, end)
    in_driver = time_in_driver(rig, end - start, calls) / ours.repeats
    if ours.passes_traps:
        in_driver += time_stopping(rig, name, calls)

    def their_side() -> Sample:
        assert theirs
        session = run_theirs(rig, name, theirs.steps)
        still_worked = session.job.was_cut_off and theirs.timed[0] == FROM_LAUNCH and theirs.check(session)
        return Sample(session.job.seconds, was_cut_off=True) if still_worked else theirs.sample(session)

    # A long run that owes little to the caches is not made twice.
    keeps_traced = name != "triton_fault" and traced.job.seconds > REPEAT_WITHIN

    def our_side() -> Sample:
        return ours.sample(traced if keeps_traced else run_ours(rig, name, ours.steps))

    result = beside_cuda_gdb(rig, work, target, our_side, their_side if theirs else None)
    result.in_driver = in_driver
    result.note = result.note or ("one run, traced" if keeps_traced else "")
    return result


def ours_printed(value: str) -> Callable[[Session], str]:
    return lambda session: mismatch(session.answers[-1].get("value"), value)


def theirs_printed(value: str) -> Callable[[Session], str]:
    return lambda session: mismatch(printed_values(session.answers[-1]), [value])


def launch(rig: Rig) -> list[Result]:
    steps = ["break partial_warp.cu:8", "run", "cuda thread 3", "print before"]
    ours, theirs = (Script(steps, (FROM_LAUNCH, 1), check("40")) for check in (ours_printed, theirs_printed))
    return [compare(rig, "launch to the first stop, `partial_warp`", "partial_warp", 1.0, ours, theirs)]


def triton(rig: Rig) -> list[Result]:
    need_gpu(rig)
    if not rig.uses_standin and not all(importlib.util.find_spec(name) for name in ("torch", "triton")):
        raise Skip("this needs PyTorch and Triton")

    def check_ours(session: Session) -> str:
        return mismatch([session.answers[0].get(name) for name in ("reason", "line")], ["fault", 12])

    def check_theirs(session: Session) -> str:
        signs = ("CUDA.Exception", r"triton_fault\.py:1[23]\b")
        return "" if all(re.search(sign, session.job.text, re.IGNORECASE) for sign in signs) else "showed no fault"

    ours, theirs = (Script(["run"], (FROM_LAUNCH, 0), check) for check in (check_ours, check_theirs))
    return [compare(rig, "`triton_fault.py` to its fault", "triton_fault", 0.45, ours, theirs)]


def condition(rig: Rig, text: str, target: float, runs_cuda_gdb: bool) -> list[Result]:
    place = f"break full_gpu.cu:10 if {text}"
    ours = Script([place, "run", "print cell"], (FROM_LAUNCH, 1), ours_printed("1024007"))
    # cuda-gdb knows the names only once it is in the kernel.
    steps = ["tbreak relax", "run", place, "continue", "print cell"]
    theirs = Script(steps, (FROM_LAUNCH, 3), theirs_printed("1024007"))
    return [compare(rig, f"`full_gpu`, break if `{text}`", "full_gpu", target, ours, theirs if runs_cuda_gdb else None)]


def coordinates(rig: Rig) -> list[Result]:
    return condition(rig, "blockIdx.x == 4000 && threadIdx.x == 7", 0.25, True)


def cell(rig: Rig) -> list[Result]:
    return condition(rig, "cell == 1024007", 0.33, rig.wants_long)


def staggered(rig: Rig) -> list[Result]:
    """gputui tests the condition itself. The warps come to the line at different times, so the GPU stops often."""
    text = "blockIdx.x == 2500 && threadIdx.x == 9"
    place = f"break staggered.cu:8 if {text}"
    ours = Script([BY_TRAPS, place, "run", "print cell"], (FROM_LAUNCH, 2), ours_printed("640009"), passes_traps=True)
    theirs = Script(["tbreak decay", "run", place, "continue", "print cell"], (FROM_LAUNCH, 3), theirs_printed("640009"))
    if rig.uses_standin:
        raise Skip("no dump has this kernel")
    return [compare(rig, f"`staggered`, gputui tests `{text}`", "staggered", 1.0, ours, theirs if rig.wants_long else None)]


def sieved(rig: Rig) -> list[Result]:
    """The same line, with the GPU testing the condition."""
    if rig.uses_standin:
        raise Skip("no dump has this kernel")

    def row(text: str, cell: str) -> Result:
        place = f"break staggered.cu:8 if {text}"
        ours = Script([place, "run", "print cell"], (FROM_LAUNCH, 1), ours_printed(cell))
        theirs = Script(["tbreak decay", "run", place, "continue", "print cell"], (FROM_LAUNCH, 3), theirs_printed(cell))
        work = f"`staggered`, the GPU tests `{text}`"
        return compare(rig, work, "staggered", 0.1, ours, theirs if rig.wants_long else None)

    return [row("level < 0", "768265"), row("blockIdx.x == 2500 && threadIdx.x == 9", "640009")]


def everywhere(rig: Rig) -> list[Result]:
    """The fault counts as made when its kernel is loaded, just before the launch. No SASS is cached."""
    need_gpu(rig)
    if rig.uses_standin:
        raise Skip("no dump has this kernel")
    stops, explanations = [], []
    for run in range(rig.runs):
        environment = {**fresh_trace(rig), "XDG_CACHE_HOME": str(rig.scratch / f"cache-{run}")}
        session = rig.gputui([*program("failures.opt"), "everywhere", "4096"], ["run", "explain"], environment)
        stop, explanation = session.answers
        calls = driver_trace.calls_between(rig.scratch / "trace", 0, stop.at)
        loaded = max(call.end for call in calls if call.name == "loaded_functions")
        stops.append(Sample(stop.at - loaded, mismatch(stop.get("reason"), "fault")))
        explanations.append(Sample(explanation.at - stop.at, mismatch(explanation.get("count_is_partial"), False)))
    stopped = Result("from a fault in a full GPU's threads to the stop", middle(stops), 1.0)
    stopped.in_driver = driver_trace.time_to_stops(calls)
    return [stopped, Result("from there to the full count", middle(explanations), 1.0)]


def visit_job(rig: Rig, visit: Callable[[list[str], dict[str, str]], Sample]) -> Sample:
    """Lets a debugger attach to a fresh job, which must then finish with the right result."""
    environment = rig.standin("partial_warp", STANDIN_QUIRK="gated") if rig.uses_standin else {}
    finish = rig.scratch / ("standin/go" if rig.uses_standin else "finish")
    finish.unlink(missing_ok=True)
    job = Job(STANDIN_PROGRAM if rig.uses_standin else [*program("steady"), str(finish)], environment, True)
    try:
        deadline = time.monotonic() + (0.3 if rig.uses_standin else 20)
        while "started" not in job.text and job.process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.01)
        sample = visit(["-p", str(job.process.pid)], environment)
    finally:
        finish.touch()
        job.finish(5)
    sample.problem = sample.problem or ("left the job broken" if job.process.returncode else "")
    return sample


def attach(rig: Rig) -> list[Result]:
    need_gpu(rig)
    steps = ["info cuda kernels", "detach"]
    kernel = "bump" if rig.uses_standin else "accumulate"

    # The job launches short kernels, so a debugger may rightly find none.
    def ours(target: list[str], environment: dict[str, str]) -> Sample:
        session = rig.gputui(target, steps, environment, 20)
        kernels = session.answers[0].get("kernels")
        is_right = kernels is not None and all(each["function"] == kernel for each in kernels)
        return Sample(session.job.seconds, "" if is_right and session.answers[1].get("ok") else "listed no kernels")

    def theirs(target: list[str], _: dict[str, str]) -> Sample:
        job = rig.cuda_gdb(target, steps, 20).job
        is_right = re.search(f"{kernel}|No CUDA kernels", job.text) and "detached" in job.text
        return Sample(job.seconds, "" if is_right else "listed no kernels")

    start = time.monotonic()
    traced = visit_job(rig, lambda target, environment: ours(target, {**environment, **fresh_trace(rig)}))
    calls = driver_trace.calls_between(rig.scratch / "trace", start, time.monotonic())
    in_driver = time_in_driver(rig, traced.value, calls)
    # cuda-gdb cannot attach through the stand-in.
    their_side = None if rig.uses_standin else lambda: visit_job(rig, theirs)
    result = beside_cuda_gdb(rig, "attach, list kernels, detach", 0.35, lambda: visit_job(rig, ours), their_side)
    result.in_driver = in_driver
    return [result]


def next_line(rig: Rig) -> list[Result]:
    lines = [11, 12, 13, 14, 15]
    steps = ["break tiled_matmul.cu:10", "run", "delete", *["next"] * len(lines)]

    def check_ours(session: Session) -> str:
        return mismatch([answer.get("line") for answer in session.answers[3:]], lines)

    def check_theirs(session: Session) -> str:
        shown = [re.findall(r"^(?:0x\w+\s+)?(\d+)\t", answer.text, re.MULTILINE) for answer in session.answers[3:]]
        return mismatch([int(numbers[-1]) for numbers in shown if numbers], lines)

    ours, theirs = (Script(steps, (2, len(steps) - 1), check, len(lines)) for check in (check_ours, check_theirs))
    return [compare(rig, "one `next` in `tiled_matmul`, the mean of five", "tiled_matmul", 0.5, ours, theirs)]


def groups(rig: Rig) -> list[Result]:
    # How many threads are resident depends on the GPU, but they come in whole warps, and many are at the trap.
    def check(session: Session) -> str:
        threads = threads_by_line(session.answers[2])
        return "" if sum(threads.values()) % 32 == 0 and threads.get(10, 0) >= 1024 else f"counted {threads}"

    start = ["break full_gpu.cu:10", "run"]
    ours, theirs = (Script([*start, last], (1, 2), check) for last in ("groups", "info cuda threads"))
    result = compare(rig, "all threads of a full GPU, grouped, after a stop", "full_gpu", 0.25, ours, theirs)
    calls = driver_trace.calls_between(rig.scratch / "trace", 0, time.monotonic())
    reports = [call for call in calls if call.name == "report"]
    result.note = result.note or f"at the stop, the driver's report took {seconds(driver_trace.total(reports))}"
    return [result]


def check_totals(values: Sequence[str | None]) -> str:
    """Whichever block stops first, all its threads have left the loop."""
    for block in range(16):
        rows, columns = range(block // 4 * 16, block // 4 * 16 + 16), range(block % 4 * 16, block % 4 * 16 + 16)
        if list(values) == [str(2 * (100 * row + column)) for row in rows for column in columns]:
            return ""
    return f"gave {len(values)} values that are not one block's"


def variable(rig: Rig) -> list[Result]:
    start = ["break tiled_matmul.cu:21", "run"]
    by_thread = [command for at in range(256) for command in (f"cuda thread {at % 16},{at // 16},0", "print total")]

    def check_ours(session: Session) -> str:
        return check_totals([value for warp in session.answers[2].get("warps") or [] for value in warp["values"]])

    ours = Script([*start, "warps total"], (1, 2), check_ours)
    theirs = Script([*start, by_thread], (1, 2), lambda session: check_totals(printed_values(session.answers[2])))
    return [compare(rig, "one variable in 256 threads", "tiled_matmul", 0.2, ours, theirs)]


def time_per_launch(job: Job) -> Sample:
    found = re.search(r"([\d.]+) us per launch", job.text)
    return Sample(float(found[1]) * 1e-6) if found else Sample(job.seconds, "did not let the program finish")


def sleeps_through_launches(rig: Rig, argv: list[str]) -> bool:
    """If gputui makes no call for as long as the launches take, what they cost is the driver's doing."""
    spent = int(argv[-1]) * time_per_launch(rig.gputui(argv, ["run"], fresh_trace(rig)).job).value
    rest = driver_trace.longest_rest(driver_trace.calls_between(rig.scratch / "trace", 0, time.monotonic()))
    print(f"{rig.row}: the launches took {seconds(spent)}; gputui rested for {seconds(rest)}", file=sys.stderr)
    return rest + driver_trace.TICK >= spent


def launches(rig: Rig) -> list[Result]:
    need_gpu(rig)
    if rig.uses_standin:
        raise Skip("the stand-in launches no kernels")
    few, many = ([*program("many_launches"), number] for number in ("5000", "100000"))
    rig.run(few)
    debugged = beside_cuda_gdb(
        rig,
        "a kernel launch, `many_launches`",
        1.0,
        lambda: time_per_launch(rig.gputui(few, ["run"]).job),
        lambda: time_per_launch(rig.cuda_gdb(["--args", *few], ["run"]).job),
    )
    if sleeps_through_launches(rig, few):
        debugged.in_driver = debugged.ours.value
    waiting, alone = medians(
        rig.runs,
        [
            lambda: time_per_launch(rig.gputui(["--on-fault", *many], ["run"]).job),
            lambda: time_per_launch(rig.run(many)),
        ],
    )
    return [debugged, Result("the same under `--on-fault`", waiting, 1.25, "no debugger", alone)]


ROWS: dict[str, Callable[[Rig], list[Result]]] = {
    "launch": launch,
    "next": next_line,
    "groups": groups,
    "variable": variable,
    "attach": attach,
    "launches": launches,
    "coordinates": coordinates,
    "triton": triton,
    "cell": cell,
    "staggered": staggered,
    "sieved": sieved,
    "everywhere": everywhere,
}
