"""The rows that work on dumps, in a batch."""

from __future__ import annotations

import random
import re
from typing import Callable

import made_up
from results import Result, Sample, Side, medians, memory_of, mismatch, size
from rig import Rig, Skip, has_cuda_gdb, threads_by_line

FULL_GPU_LINES = {10: 256_064, 9: 14_271, 0: 1}
# Runs of a few milliseconds are noisy and cheap, so there are more of them.
SHORT_RUNS = 5


def warmed(runs: int, sides: list[Side]) -> list[Sample]:
    medians(1, sides)
    return medians(runs, sides)


def core(rig: Rig) -> list[Result]:
    path = str(rig.core("full_gpu"))

    def side(is_ours: bool) -> Sample:
        if is_ours:
            session = rig.gputui([path], ["groups"], weigh=True)
        else:
            session = rig.cuda_gdb([], [f"target cudacore {path}", "info cuda threads"], weigh=True)
        answer = session.answers[-1]
        problem = mismatch(threads_by_line(answer), FULL_GPU_LINES)
        return Sample(answer.at - session.job.start, problem, session.peak_bytes())

    ours, *rest = warmed(rig.runs, [lambda: side(True), lambda: side(False)][: 1 + has_cuda_gdb()])
    theirs, note = (rest[0], "") if rest else (None, "cuda-gdb is not on the PATH")
    return [
        Result("open the `full_gpu` dump and group its threads", ours, 0.1, "cuda-gdb", theirs, note=note),
        Result("its peak memory", memory_of(ours), 0.35, "cuda-gdb", theirs and memory_of(theirs), size, note=note),
    ]


def which(rig: Rig) -> list[Result]:
    path = str(rig.core("full_gpu"))

    def side() -> Sample:
        opened, answer = rig.gputui([path], ["info program", "which cell == 2057"]).answers
        found = [(thread["block"], thread["thread"]) for thread in answer.get("threads") or []]
        return Sample(answer.at - opened.at, mismatch(found, [([8, 0, 0], [9, 0, 0])]))

    return [Result("`which cell == 2057` over that dump's 270,336 threads", warmed(rig.runs, [side])[0], 1.0)]


def stop(rig: Rig) -> list[Result]:
    tool = rig.build / "tests/bench/time_stop"
    if not tool.exists():
        raise Skip(f"{tool} is not built")

    def side() -> Sample:
        job = rig.run([str(tool), str(rig.core("full_gpu"))])
        found = re.search(r"(\d+) threads in ([\d.]+) s", job.text)
        if not found:
            return Sample(job.seconds, "failed")
        return Sample(float(found[2]), mismatch(int(found[1]), sum(FULL_GPU_LINES.values())))

    return [Result("decode, sort and group a report of 8,448 warps", warmed(rig.runs, [side])[0], 0.005)]


def sparse(rig: Rig) -> list[Result]:
    address, mark = 1 << 40, b"\x2a\0\0\0"

    def side_with(hole: int) -> Side:
        path = rig.scratch / f"sparse-{hole}.core"
        try:
            made_up.extend(rig.core("tiled_matmul"), path, [(made_up.CORE_GLOBAL, address, hole, mark)])
        except OSError as error:
            raise Skip(f"cannot make a sparse file: {error.strerror}") from error

        def side() -> Sample:
            session = rig.gputui([str(path)], ["groups", f"print *(@global int *){address + hole:#x}"])
            return Sample(session.job.seconds, mismatch(session.answers[1].get("value"), "42"))

        return side

    large, small = warmed(rig.runs * SHORT_RUNS, [side_with(50 * 10**9), side_with(0)])
    return [Result("open a dump with 50 GB of global memory, and read its end", large, 1.1, "with none", small)]


def arrays(rig: Rig) -> list[Result]:
    """Sums up a gigabyte of random bits. Of those, one float in 256 and one half in 32 is not finite."""
    address, total = 1 << 40, 1 << 30
    contents = random.Random(1).getrandbits(8 << 20).to_bytes(1 << 20, "little") * (total >> 20)
    path = made_up.extend(rig.core("tiled_matmul"), rig.scratch / "big.core", [(made_up.CORE_GLOBAL, address, 0, contents)])
    saved = rig.scratch / "big.npy"

    def side_for(command: str, element: str, count: int) -> Side:
        def side() -> Sample:
            saved.unlink(missing_ok=True)
            session = rig.gputui([str(path)], [f"{command} *(@global {element} *){address:#x}@{count}"])
            return Sample(session.job.seconds, mismatch(session.answers[0].get("shape"), [count]))

        return side

    works = {
        "`stats` on a gigabyte of floats in a dump": side_for("stats", "float", total // 4),
        "the same of halves": side_for("stats", "half", total // 2),
        "`dump npy` of those floats": side_for(f"dump npy {saved}", "float", total // 4),
    }
    return [Result(work, sample, 2) for work, sample in zip(works, warmed(rig.runs, list(works.values())))]


def grown(rig: Rig, modules: int, functions: int, lines_each: int) -> Side:
    """Opens a dump with this much code, and finds its last function and its last line."""
    name, lines = f"{modules}-{functions}-{lines_each}", functions * lines_each
    source = rig.scratch / f"{name}.cu"
    source.write_text("".join(f"total += {line};\n" for line in range(1, lines + 1)))
    images = ((made_up.CORE_IMAGE, 0, 0, made_up.cubin(at, functions, lines_each, source)) for at in range(modules))
    path = made_up.extend(rig.core("fault_address.lite"), rig.scratch / f"{name}.core", images)
    steps = [f"list kernel_{modules - 1}_{functions - 1}", f"list {source.name}:{lines}"]

    def side() -> Sample:
        session = rig.gputui([str(path)], steps, weigh=True)
        problem = mismatch([answer.get("line") for answer in session.answers], [lines - lines_each + 1, lines])
        return Sample(session.job.seconds, problem, session.peak_bytes())

    return side


def growth(rig: Rig) -> list[Result]:
    results = []
    for what, small, large in (
        ("10,000 modules", (1000, 10, 10), (10_000, 10, 10)),
        ("50,000 functions", (1, 5000, 10), (1, 50_000, 10)),
        ("1,000,000 source lines", (1, 10, 10_000), (1, 10, 100_000)),
    ):
        after, before = warmed(rig.runs * SHORT_RUNS, [grown(rig, *large), grown(rig, *small)])
        results.append(Result(f"find a function and a line among {what}", after, 10, "a tenth as many", before))
        results.append(Result("its peak memory", memory_of(after), 10, "a tenth as many", memory_of(before), size))
    return results


def unrelated(rig: Rig) -> list[Result]:
    """A line past the end is looked for: in a file that none of the modules has, and in one that they all have."""
    dump = rig.core("partial_warp")
    rig.run(["zstd", "-qdf", "tests/fixtures/cubins/typed_values.sm_90.cubin.zst", "-o", str(rig.scratch / "cubin")])
    images = [(made_up.CORE_IMAGE, 0, 0, (rig.scratch / "cubin").read_bytes())] * 1000
    path = made_up.extend(dump, rig.scratch / "unrelated.core", images)

    def side_for(file: str) -> Side:
        def side() -> Sample:
            opened, answer = rig.gputui([str(path)], ["info program", f"disassemble {file}:1000"]).answers
            return Sample(answer.at - opened.at, mismatch(answer.get("ok"), False))

        return side

    absent, present = warmed(rig.runs, [side_for("absent.cu"), side_for("typed_values.cu")])
    return [Result("search 1,000 `-G` modules for a file that none has", absent, 0.1, "that all have", present)]


ROWS: dict[str, Callable[[Rig], list[Result]]] = {
    "core": core,
    "which": which,
    "stop": stop,
    "sparse": sparse,
    "arrays": arrays,
    "growth": growth,
    "unrelated": unrelated,
}
