"""Plants bugs in kernels, and scores gputui's `explain` against them. docs/measurements.md has the method.

The exit status is 1 if a program does not compile or the score is below the standard, and 2 for bad usage.
"""

from __future__ import annotations

import argparse
import fnmatch
import secrets
import shutil
import sys
import tempfile
import time
from pathlib import Path

import building
import generating
import packing
import scoring
from mutant import Mutant, Problem, load_manifest
from running import Runner


def positive(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    phases = parser.add_subparsers(dest="phase", required=True)

    def phase(name: str, summary: str, can_choose: bool = False) -> argparse.ArgumentParser:
        own = phases.add_parser(name, help=summary, description=summary)
        own.add_argument("folder", type=Path, help="holds all that belongs to one run")
        if can_choose:
            own.add_argument("--only", default="*", metavar="PATTERN", help="the mutants whose names match")
        return own

    generate = phase("generate", "write the mutants of a seed, and the right answers")
    generate.add_argument("--seed", type=int, default=secrets.randbelow(10**9), help="a fresh one by default")
    generate.add_argument("--count", type=positive, default=150)
    generate.add_argument("--cutlass", type=Path, help="the folder of CUTLASS's headers; without it, it is left out")
    generate.add_argument("--silent", action="store_true", help="plant NaNs and overruns, for `catch` to find")
    phase("build", "compile those that are not built", can_choose=True)
    run = phase("run", "run those that have not run, on the GPU", can_choose=True)
    run.add_argument("--gputui", required=True)
    run.add_argument("--jobs", type=positive, default=4, help="debuggers at a time")
    run.add_argument("--seconds", type=positive, default=300, help="start no mutant after so long")
    phase("score", "judge the saved replies")
    phase("pack", "archive what a GPU server needs").add_argument("into", type=Path)
    phase("collect", "archive the replies and the dumps of the misses").add_argument("into", type=Path)
    return parser.parse_args()


def choose(mutants: list[Mutant], pattern: str) -> list[Mutant]:
    chosen = [mutant for mutant in mutants if fnmatch.fnmatch(mutant.name, pattern)]
    if not chosen:
        raise Problem(f"No mutant's name matches {pattern}.")
    return chosen


def run(folder: Path, mutants: list[Mutant], options: argparse.Namespace) -> None:
    if not shutil.which(options.gputui):
        raise Problem(f"{options.gputui} is not a program.")
    with tempfile.TemporaryDirectory(prefix="gputui-mutation-") as scratch:
        homes = dict.fromkeys(["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "TRITON_CACHE_DIR"], scratch)
        Runner(folder, options.gputui, homes, time.monotonic() + options.seconds).run(mutants, options.jobs)


def do_phase(options: argparse.Namespace) -> bool:
    folder = options.folder.resolve()
    if options.phase == "generate":
        generating.generate(folder, options.seed, options.count, options.cutlass, options.silent)
        print(f"Seed {options.seed}: {options.count} mutants{'' if options.cutlass else ', none with CUTLASS'}.")
        return True
    mutants = load_manifest(folder).mutants
    if options.phase == "build":
        return building.build(folder, choose(mutants, options.only))
    if options.phase == "score":
        report, passes = scoring.score(folder)
        print(report)
        return passes
    if options.phase == "run":
        run(folder, choose(mutants, options.only), options)
    elif options.phase == "pack":
        packing.pack_run(folder, mutants, options.into)
    else:
        packing.pack_results(folder, mutants, options.into)
    return True


def main() -> int:
    try:
        return 0 if do_phase(parse_options()) else 1
    except (Problem, OSError) as problem:
        print(problem, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
