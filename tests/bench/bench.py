"""Times gputui beside cuda-gdb, and prints a Markdown table. Run it through `make bench`.

The exit status is 1 if an answer was wrong. A missed target is only reported.
"""

from __future__ import annotations

import argparse
import os
import platform
import re
import shutil
import sys
import tempfile
import time
import traceback
from pathlib import Path

import check_rows
import dump_rows
import host_rows
import live_rows
import recorder_rows
import screen_rows
from results import HEADING, table_row
from rig import TIME_LIMIT, Rig, Skip, has_cuda_gdb

GPU_ROWS = {**live_rows.ROWS, **recorder_rows.ROWS, **check_rows.ROWS}
ROWS = {**GPU_ROWS, **dump_rows.ROWS, **host_rows.ROWS, **screen_rows.ROWS}
SETS = {"all": list(ROWS), "gpu": list(GPU_ROWS), "cpu": [*dump_rows.ROWS, *host_rows.ROWS, *screen_rows.ROWS]}


def describe_machine(rig: Rig) -> str:
    """Asking cuda-gdb for its version also brings it into the page cache."""
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    parts = [f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores"]
    if shutil.which("nvidia-smi"):
        gpus = rig.run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]).out
        parts += [line.text.replace(", ", ", driver ") for line in gpus[:1]]
    if has_cuda_gdb():
        parts += [line.text for line in rig.cuda_gdb([], ["show version"]).job.out[:1]]
    return "; ".join(parts) + f". Medians of up to {rig.runs} runs."


def measure(rig: Rig, name: str) -> list[list[str]]:
    """The cells of the row's lines. A row that breaks does not cost the others."""
    rig.row = name
    (rig.logs / f"{name}.log").unlink(missing_ok=True)
    try:
        return [result.cells() for result in ROWS[name](rig)]
    except Skip as why:
        return [[""] * 6 + [f"skipped: {why}"]]
    except Exception as error:
        traceback.print_exc()
        return [[""] * 6 + [f"WRONG: {error}"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="+", choices=[*SETS, *ROWS])
    parser.add_argument("--gputui", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--logs", type=Path, required=True, help="a folder for every run's output")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--no-long", action="store_true", help="leave out cuda-gdb's run of a minute")
    parser.add_argument("--cut-off", type=float, default=TIME_LIMIT, help="seconds for cuda-gdb to test a condition")
    parser.add_argument("--cache", type=Path, help="gputui's cache; a fresh one by default")
    parser.add_argument("--standin", action="store_true", help="rehearse the live rows with no GPU")
    options = parser.parse_args()
    options.logs.mkdir(parents=True, exist_ok=True)
    table = []
    with tempfile.TemporaryDirectory(prefix="gputui-bench-") as scratch:
        os.environ.update(XDG_CACHE_HOME=scratch, XDG_CONFIG_HOME=scratch, XDG_STATE_HOME=scratch, GPUTUI_NO_RESTORE="1")
        if options.cache:
            os.environ["XDG_CACHE_HOME"] = str(options.cache.resolve())
        # Beside a dump, this spares nvdisasm.
        Path(scratch, "sass").symlink_to(Path("tests/fixtures/cores/sass").resolve())
        rig = Rig(
            options.gputui, options.build, Path(scratch), options.logs, max(options.runs, 1),
            wants_long=not options.no_long, uses_standin=options.standin, row="machine", peer_limit=options.cut_off,
        )
        machine = describe_machine(rig)
        for name in dict.fromkeys(name for chosen in options.rows for name in SETS.get(chosen, [chosen])):
            start = time.monotonic()
            lines = [table_row(name, cells) for cells in measure(rig, name)]
            # Shown as they come, so that a run that is cut short still tells something.
            print(*lines, f"{name}: done in {time.monotonic() - start:.0f} s", sep="\n", file=sys.stderr, flush=True)
            table += lines
    print("", machine, "", HEADING, *table, sep="\n")
    return int(any("| WRONG" in line for line in table))


if __name__ == "__main__":
    sys.exit(main())
