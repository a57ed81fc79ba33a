"""Scores the locals that gputui infers in optimised code against those of the same kernels built with -G.

Both builds are stopped where one thread first comes to each marked line. docs/measurements.md has the method. The
exit status is 1 if the score is below the standard.
"""

from __future__ import annotations

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict

SETS = ("tuning", "held_out")
BUILDS = {"debug": ["-g", "-G"], "optimised": ["-O3", "-lineinfo"]}
THREAD = "blockIdx.x == 2 && threadIdx.x == 37"
# The two builds fuse different operations, and so round differently.
TOLERANCE = 1e-4
LEAST_SHOWN, LEAST_RIGHT = 0.5, 0.99

# From a marked line to the scalar locals there, and their values.
Stops = Dict[int, Dict[str, str]]


def scalars(reply: dict[str, list[dict[str, str]]]) -> dict[str, str]:
    """Pointers differ from run to run. Of two variables with one name, the inner comes first."""
    return {
        each["name"]: each["value"]
        for each in reversed(reply.get("variables", []))
        if each["value"] is not None and not re.search(r"[*\[]", each["type"])
    }


def visit(gputui: str, source: Path, program: Path, dumps: Path | None) -> Stops:
    lines = [at for at, text in enumerate(source.read_text().splitlines(), 1) if text.endswith("// STOP")]
    commands = [f"tbreak {source.name}:{line} if {THREAD}" for line in lines]
    for number, line in enumerate(lines):
        commands += ["continue" if number else "run", "info locals"]
        commands += [f"generate-core-file {dumps}/{program.name}.{line}.core"] if dumps else []
    argv = [gputui, "--batch", "--json", "--timeout=20", *(word for each in commands for word in ("-ex", each))]
    output = subprocess.run([*argv, str(program)], capture_output=True, text=True, timeout=120, check=False).stdout
    replies = [json.loads(text) for text in output.splitlines()]
    return {
        lines[stop["breakpoint"] - 1]: scalars(found)
        for stop, found in zip(replies, replies[1:])
        if found["command"] == "info locals" and stop.get("breakpoint")
    }


def agree(shown: str, truth: str) -> bool:
    is_real = any(mark in text for text in (shown, truth) for mark in (".", "e+", "e-"))
    return math.isclose(float(shown), float(truth), rel_tol=TOLERANCE) if is_real else shown == truth


@dataclass
class Score:
    kernels: int = 0
    locals: int = 0
    shown: int = 0
    wrong: list[str] = field(default_factory=list)

    def add(self, truth: Stops, inferred: Stops) -> None:
        """Where the optimised build has not stopped, nothing counts as shown."""
        for line, variables in truth.items():
            self.kernels += 1
            self.locals += len(variables)
            for name, value in inferred.get(line, {}).items():
                self.shown += name in variables
                if name in variables and not agree(value, variables[name]):
                    self.wrong.append(f"line {line}: {name} is {variables[name]}, not {value}")

    def passes(self) -> bool:
        is_right = self.shown - len(self.wrong) >= LEAST_RIGHT * self.shown
        return self.locals > 0 and self.shown >= LEAST_SHOWN * self.locals and is_right

    def __str__(self) -> str:
        share = f"{self.shown} of {self.locals} locals ({self.shown / max(self.locals, 1):.0%})"
        return "\n  ".join([f"in {self.kernels} kernels, {share} are shown, and {len(self.wrong)} wrong", *self.wrong])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gputui", required=True)
    parser.add_argument("--dumps", type=Path, help="a folder for a dump of each stop")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="gputui-locals-") as scratch:

        def measure(name: str, build: str) -> Stops:
            source, program = Path(__file__).with_name(f"{name}.cu"), Path(scratch, f"{name}.{build}")
            subprocess.run(["nvcc", "-arch=native", *BUILDS[build], str(source), "-o", str(program)], check=True)
            return visit(options.gputui, source, program, options.dumps)

        with ThreadPoolExecutor() as pool:
            found = {name: [pool.submit(measure, name, build) for build in BUILDS] for name in SETS}
    scores = {name: Score() for name in SETS}
    for name, (truth, inferred) in found.items():
        scores[name].add(truth.result(), inferred.result())
        print(f"{name}: {scores[name]}")
    return 0 if all(score.passes() for score in scores.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
