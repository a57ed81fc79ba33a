"""What every row shares: the settings, the files, and batch sessions of the two debuggers."""

from __future__ import annotations

import json
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Mapping, Sequence

from processes import Job

TIME_LIMIT = 60.0
PEAK = "build/dist/peak"
STANDIN_PROGRAM = ["build/standin/program", "build/standin/libcuda.so.1"]
GDB_SETTINGS = ["breakpoint pending on", "confirm off", "pagination off", "width 0"]
END_OF_STEP = "@@end-of-step"

# The commands of one step are timed together. A lone command is a step too.
Steps = Sequence["str | list[str]"]


class Skip(Exception):
    """The row cannot be measured here; the text says why."""


@dataclass
class Answer:
    """What a debugger said to one step. One that never came is empty, and ends with the debugger."""

    at: float
    text: str = ""
    objects: list[dict[str, Any]] = field(default_factory=list)

    def get(self, name: str) -> Any:
        return self.objects[-1].get(name) if self.objects else None


@dataclass
class Session:
    job: Job
    answers: list[Answer]

    def peak_bytes(self) -> float:
        found = re.search(r"^peak (\d+) KiB$", self.job.text, re.MULTILINE)
        return 1024.0 * int(found[1]) if found else float("nan")


def commands_of(step: str | list[str]) -> list[str]:
    return [step] if isinstance(step, str) else step


def as_options(commands: Sequence[str]) -> list[str]:
    return [word for command in commands for word in ("-ex", command)]


def weighed(argv: Sequence[str]) -> list[str]:
    if not Path(PEAK).exists():
        raise Skip(f"{PEAK} is not built")
    return [PEAK, *argv]


@dataclass
class Rig:
    binary: str
    build: Path
    scratch: Path
    logs: Path
    runs: int
    wants_long: bool
    uses_standin: bool
    row: str = ""
    peer_limit: float = TIME_LIMIT  # for cuda-gdb, where it tests a condition

    def run(self, argv: Sequence[str], environment: Mapping[str, str] = {}, limit: float = TIME_LIMIT) -> Job:
        job = Job(argv, environment).finish(limit)
        with (self.logs / f"{self.row}.log").open("a") as log:
            log.write(job.transcript())
        return job

    def core(self, name: str) -> Path:
        """A bundled dump, unpacked."""
        path = self.scratch / f"{name}.core"
        if not path.exists():
            if not shutil.which("zstd"):
                raise Skip("this needs zstd, to unpack a dump")
            self.run(["zstd", "-qd", f"tests/fixtures/cores/{name}.core.zst", "-o", str(path)])
        return path

    def standin(self, core: str, **settings: str) -> dict[str, str]:
        """The environment in which the stand-in driver serves a dump, from the start."""
        if not all(Path(path).exists() for path in STANDIN_PROGRAM):
            raise Skip("the stand-in driver is not built")
        folder = self.scratch / "standin"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        paths = {"STANDIN_FOLDER": folder, "STANDIN_CORE": self.core(core), "GPUTUI_TURNS": folder / "turns"}
        return {**{name: str(path) for name, path in paths.items()}, **settings}

    def gputui(
        self,
        target: Sequence[str],
        steps: Steps,
        environment: Mapping[str, str] = {},
        limit: float = TIME_LIMIT,
        weigh: bool = False,
    ) -> Session:
        options = as_options([command for step in steps for command in commands_of(step)])
        argv = [self.binary, "--batch", "--json", *options, *target]
        job = self.run(weighed(argv) if weigh else argv, environment, limit)
        lines = [line for line in job.out if line.text.startswith("{") and line.text.endswith("}")]
        answers = []
        for step in steps:
            count = len(commands_of(step))
            own, lines = lines[:count], lines[count:]
            objects = [json.loads(line.text) for line in own]
            answers.append(Answer(own[-1].at, "", objects) if len(own) == count else Answer(job.end))
        return Session(job, answers)

    def cuda_gdb(
        self, target: Sequence[str], steps: Steps, limit: float = TIME_LIMIT, weigh: bool = False
    ) -> Session:
        # `echo` flushes, so its line arrives when the step before it has ended.
        commands = [f"set {setting}" for setting in GDB_SETTINGS]
        for step in steps:
            commands += [*commands_of(step), f"echo \\n{END_OF_STEP}\\n"]
        argv = ["cuda-gdb", "-nx", "-q", "-batch", *as_options(commands), *target]
        job = self.run(weighed(argv) if weigh else argv, {"DEBUGINFOD_URLS": ""}, limit)
        answers = []
        said: list[str] = []
        for line in job.out:
            if line.text == END_OF_STEP:
                answers.append(Answer(line.at, "\n".join(said)))
                said = []
            else:
                said.append(line.text)
        return Session(job, answers + [Answer(job.end) for _ in steps[len(answers) :]])


def has_cuda_gdb() -> bool:
    return shutil.which("cuda-gdb") is not None


def printed_values(answer: Answer) -> list[str]:
    """What cuda-gdb's `print` commands gave."""
    return re.findall(r"^\$\d+ = (.*)$", answer.text, re.MULTILINE)


def threads_by_line(answer: Answer) -> dict[int, int]:
    """From `groups` or `info cuda threads`; 0 stands for no line."""
    counts = [(group["line"] or 0, group["threads"]) for group in answer.get("groups") or []]
    rows = re.findall(r"\)\s+(\d+)\s+0x[0-9a-f]+\s.*?(\d+)\s*$", answer.text, re.MULTILINE)
    totals: dict[int, int] = {}
    for line, threads in counts + [(int(line), int(threads)) for threads, line in rows]:
        totals[line] = totals.get(line, 0) + threads
    return totals
